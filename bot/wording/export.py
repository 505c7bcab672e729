"""What !export says, and the headings in its file."""

from bot.domain.conversation import Kind
from bot.wording import Sentence

EXPORT_HELP = Sentence("Get the whole conversation as a Markdown file", "把整个对话导出为 Markdown 文件")
NOTHING_TO_EXPORT = Sentence("There is nothing to export yet.", "还没有可导出的内容。")
EXPORTED = Sentence("Exported the whole conversation.", "已导出整个对话。")
EXPORTED_IN_PARTS = Sentence(
    "Exported the whole conversation, in {count:,} files.", "已导出整个对话，共 {count:,} 个文件。"
)
CHECKPOINT = Sentence("Checkpoint", "检查点")
AFRESH = Sentence("A new conversation starts here.", "新对话从这里开始。")
KINDS = {
    Kind.ATTACHMENT: Sentence("attachment", "附件"),
    Kind.IMAGE: Sentence("image", "图片"),
    Kind.QUOTE: Sentence("quoted message", "引用的消息"),
    Kind.COPY: Sentence("copied", "复制"),
    Kind.SKILL: Sentence("skill", "技能"),
    Kind.PIN: Sentence("pin", "置顶"),
    Kind.TOOL: Sentence("tool output", "工具输出"),
    Kind.SUBAGENT: Sentence("sub-agent output", "子代理输出"),
    Kind.ASIDE: Sentence("a sub-agent's tool output", "子代理的工具输出"),
}
