"""What !fork says."""

from bot.wording import Sentence

FORK_HELP = Sentence("Carry on from here in a new thread", "从这里分出一个新消息列继续")
NOTHING_TO_FORK = Sentence(
    "There is nothing to fork yet. Type !fork in a conversation that is under way.",
    "还没有可以分叉的内容。请在进行中的对话里输入 !fork。",
)
SUMMARISING = Sentence("Writing the fork's summary… {done:.0%}", "正在为分叉写摘要… {done:.0%}")
NOT_FORKED = Sentence("No fork was made. {reason}", "未能分叉。{reason}")
NOT_POSTED = Sentence("I could not post a new message here.", "我无法在这里发布新消息。")
ROOT = Sentence(
    "{name} forked a conversation. Reply in this message's thread to carry on.",
    "{name} 分叉了一段对话。在这条消息的消息列中回复即可继续。",
)
FOCUS = Sentence("It starts from a summary about", "起点摘要的重点")
PARENT = Sentence("Where it was forked from", "分叉自这里")
FORKED = Sentence(
    "Forked. From here on, the two conversations go their own ways.", "已分叉。从现在起，两段对话各自进行。"
)
THE_FORK = Sentence("Open the fork", "打开分叉")
