"""The card of !context."""

from typing import NamedTuple

from bot.wording import Sentence

HELP = Sentence("Show what fills the context", "显示上下文由什么构成")
TITLE = Sentence("Context {size:,} / {window:,} tokens", "上下文 {size:,} / {window:,} token")
BELOW_LINE = Sentence(
    "{distance:,} tokens to go until I compact, at {line:,}.",
    "距离 {line:,} 的压缩线还有 {distance:,} 个 token。",
)
OVER_LINE = Sentence(
    "{distance:,} tokens over the line of {line:,}: I will compact before my next answer.",
    "已超出 {line:,} 的压缩线 {distance:,} 个 token：下次回答前我会先压缩。",
)
HELD = Sentence(
    "{distance:,} tokens over the line of {line:,}. I will not compact while it fits.",
    "已超出 {line:,} 的压缩线 {distance:,} 个 token。只要放得下，我就不会压缩。",
)
ESTIMATES = Sentence(
    "{model} · Rows are estimates, counted by {counter} and scaled to the total.",
    "{model} · 各行均为估计值，按 {counter} 计数后缩放至总数。",
)
NOT_LOADED = Sentence(
    "⚠️ These servers' tools are not loaded: {servers}.", "⚠️ 这些服务器的工具尚未加载：{servers}。"
)
TOO_MANY_TOOLS = Sentence(
    "⚠️ Tools left out because of limits.offered_tools: {count:,}, from {first} on.",
    "⚠️ 因 limits.offered_tools 的限制，从 {first} 起的 {count:,} 个工具未提供给模型。",
)
SIZE = Sentence("{tokens:,} tokens · {percent:.1f}%", "{tokens:,} token · {percent:.1f}%")
LARGEST = Sentence("Largest is “{row}”: {advice}", "最大的是“{row}”：{advice}")
ADVICE = Sentence("{row}: {advice}", "{row}：{advice}")
DETAIL = Sentence("Detail", "详情")
MORE = Sentence("{count:,} more", "另外 {count:,} 项")


class RowWords(NamedTuple):
    name: Sentence
    advice: Sentence


ROWS = {
    "system": RowWords(
        Sentence("System prompt", "系统提示词"),
        Sentence("an admin can shorten it with system_prompt.", "管理员可以通过 system_prompt 缩短它。"),
    ),
    "environment": RowWords(
        Sentence("Environment notes", "环境说明"),
        Sentence(
            "the time zone, platform and channel; there is nothing to save.", "时区、平台和频道；无需精简。"
        ),
    ),
    "skills": RowWords(
        Sentence("Skills", "技能"),
        Sentence(
            "shorten their descriptions; !compact folds in loaded ones.",
            "请缩短其描述；!compact 会压缩已加载的技能。",
        ),
    ),
    "tools": RowWords(
        Sentence("Tool schemas", "工具定义"),
        Sentence(
            "each is in every request, so remove MCP servers that nobody uses.",
            "每次请求都会携带，请移除没人用的 MCP 服务器。",
        ),
    ),
    "workspace": RowWords(
        Sentence("Workspace files", "工作区文件"),
        Sentence("move what is rarely needed into a skill.", "把很少用到的内容移入技能。"),
    ),
    "notes": RowWords(
        Sentence("Notes", "笔记"),
        Sentence("!memory lists them, and !forget removes one.", "用 !memory 查看，用 !forget 删除。"),
    ),
    "pins": RowWords(
        Sentence("Pins", "置顶"),
        Sentence("!pins lists them, and !unpin removes one.", "用 !pins 查看，用 !unpin 移除。"),
    ),
    "summary": RowWords(
        Sentence("Summary", "摘要"),
        Sentence(
            "if the subject has changed, !new starts without it.", "如果话题已经变了，可以用 !new 重新开始。"
        ),
    ),
    "recalled": RowWords(
        Sentence("Recalled excerpts", "召回的摘录"),
        Sentence(
            "they are chosen anew for each question; recall_tokens caps them.",
            "每个问题都会重新挑选；上限由 recall_tokens 决定。",
        ),
    ),
    "user": RowWords(
        Sentence("User messages", "用户消息"),
        Sentence("!compact folds the older ones into a summary.", "!compact 会把较早的消息压缩成摘要。"),
    ),
    "attachments": RowWords(
        Sentence("Attachments and images", "附件和图片"),
        Sentence(
            "after !compact, their text can still be found.", "执行 !compact 之后，其中的文字仍然可以找到。"
        ),
    ),
    "assistant": RowWords(
        Sentence("Assistant messages", "助手消息"),
        Sentence("ask for shorter answers, or use !compact.", "可以要求更简短的回答，或使用 !compact。"),
    ),
    "tool_output": RowWords(
        Sentence("Tool output", "工具输出"),
        Sentence("old output is set aside at the line, at no cost.", "到达压缩线时，旧的输出会被免费移出。"),
    ),
    "subagent_output": RowWords(
        Sentence("Sub-agent output", "子代理输出"),
        Sentence(
            "ask for shorter reports; old ones are set aside at the line.",
            "可以要求更简短的报告；旧报告会在到达压缩线时移出。",
        ),
    ),
}
