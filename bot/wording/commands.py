"""Help, buttons and cleanup."""

from bot.wording import Sentence

COMMANDS = Sentence("Commands", "命令")
HELP_HELP = Sentence("List the commands, or explain some", "列出命令，或查看其说明")
GROUPS = (
    (Sentence("Answers", "回答"), "stop retry yes no"),
    (Sentence("Models", "模型"), "model effort skill"),
    (Sentence("Context", "上下文"), "context compact summary restore"),
    (Sentence("Start over", "重新开始"), "new fork clear"),
    (Sentence("Pins", "置顶"), "pin pins unpin"),
    (Sentence("Notes", "笔记"), "remember memory forget"),
    (Sentence("Look back", "回顾"), "recall catchup export"),
    (Sentence("Later", "定时"), "schedule schedules unschedule"),
    (Sentence("More", "其他"), "usage help"),
    (Sentence("Admins", "管理员"), "report cleanup"),
)
MORE_HELP = Sentence(
    "For details, type !help fork, for example, or !help all.",
    "查看详细用法：例如 !help fork，或 !help all。",
)
PREFIXES = Sentence(
    "The ! works everywhere. A / works too, after a space or a mention of me.",
    "! 在任何地方都可用。在空格之后或提及我之后，也可以用 /。",
)
DID_YOU_MEAN = Sentence(
    "Did you mean !{name}? If so, send that. If it was a message for me, send it without the ! or /.",
    "你是想输入 !{name} 吗？如果是，请重新发送。如果这是给我的消息，请去掉开头的 ! 或 / 再发送。",
)
CHINESE_NAMES = {  # what people may try in place of a command's name
    "帮助": "help",
    "模型": "model",
    "上下文": "context",
    "用量": "usage",
    "压缩": "compact",
    "摘要": "summary",
    "恢复": "restore",
    "还原": "restore",
    "分叉": "fork",
    "回顾": "catchup",
    "笔记": "memory",
    "置顶": "pin",
    "记住": "remember",
    "记忆": "memory",
    "忘记": "forget",
    "定时": "schedule",
    "搜索": "recall",
    "技能": "skill",
    "新对话": "new",
    "清空": "clear",
    "停止": "stop",
    "重试": "retry",
    "导出": "export",
}
ADMINS_ONLY = Sentence("Only admins can do that.", "只有管理员可以这样做。")

YES = Sentence("Say yes to the open question", "对当前的问题回答“是”")
NO = Sentence("Say no to the open question", "对当前的问题回答“否”")
NO_QUESTION = Sentence("There is no open question here.", "这里没有待回答的问题。")
ANSWERED_EARLY = Sentence(
    "That came before my latest question, so it does not answer it.",
    "这条回复早于我最新的问题，因此不算对它的回答。",
)
OUT_OF_DATE = Sentence(
    "That button is out of date: it has been used, or the conversation has moved on.",
    "该按钮已过期：它已被使用，或对话已有变化。",
)
NOT_YOURS = Sentence(
    "Only the person who asked, or an admin, can answer that.", "只有提问者本人或管理员可以回答这个问题。"
)
NOT_AN_APPROVER = Sentence(
    "Only a listed approver can approve that, and never the person who asked.",
    "只有列出的批准人可以批准，且不能是提问者本人。",
)
CANCELLED = Sentence("Cancelled. Nothing has changed.", "已取消，没有任何改动。")

CLEANUP_HELP = Sentence("Delete idle conversations, after asking", "确认后删除闲置的对话")
CLEANUP = Sentence("Cleanup", "清理")
KEEPS_EVERYTHING = Sentence(
    "idle_days is 0, so every conversation is kept.", "idle_days 为 0，所有对话都会保留。"
)
NONE_IDLE = Sentence("No conversation has been idle for {days:g} days.", "没有闲置超过 {days:g} 天的对话。")
NONE_PAST_LIMIT = Sentence(
    "No conversation has been idle for longer than its channel keeps it.",
    "没有闲置时间超过所在频道保留期限的对话。",
)
WOULD_DELETE_PAST_LIMIT = Sentence(
    "Conversations idle for longer than their channel keeps them: {count:,}. "
    "Delete them, with their messages, files and summaries? Usage totals are kept.",
    "闲置时间超过所在频道保留期限的对话：{count:,} 个。要删除它们及其消息、文件和摘要吗？用量统计会保留。",
)
WOULD_DELETE = Sentence(
    "Conversations idle for {days:g} days: {count:,}. Delete them, with their messages, files and summaries? "
    "Usage totals are kept.",
    "闲置超过 {days:g} 天的对话：{count:,} 个。要删除它们及其消息、文件和摘要吗？用量统计会保留。",
)
DELETE = Sentence("Delete", "删除")
DELETED = Sentence("Conversations deleted: {count:,}.", "已删除 {count:,} 个对话。")
