"""Compacting, checkpoints, and starting afresh."""

from bot.wording import Sentence

COMPACT_HELP = Sentence(
    "Fold older messages into a summary; FOCUS says what to keep",
    "把较早的消息压缩成摘要；FOCUS 指明要保留什么",
)
COMPACTING = Sentence("Compacting", "正在压缩")
FOLDING = Sentence(
    "Summarising the older part of {size:,} tokens.", "正在为 {size:,} 个 token 中较早的部分写摘要。"
)
NOTHING_NEW = Sentence("There is nothing new to compact.", "没有可以压缩的新内容。")
FOCUS_TOO_LONG = Sentence(
    "That focus has {size:,} characters, and the limit is {limit:,}. To keep text word for word, use !pin.",
    "这段重点说明有 {size:,} 个字符，上限是 {limit:,}。要逐字保留文本，请用 !pin。",
)

CHECKPOINT = Sentence("Conversation checkpoint", "对话检查点")
TOKENS = Sentence("Tokens", "Token 数")
FREED = Sentence("Tokens freed", "释放的 token")
WINDOW = Sentence("Window", "窗口占用")
PUT_BACK = Sentence("Exact strings put back", "补回的原文字符串")
NOTHING_DELETED = Sentence(
    "Nothing was deleted: I can still find what was said.", "没有删除任何内容：说过的话仍然可以找到。"
)
VIEW_SUMMARY = Sentence("View summary", "查看摘要")

FAILED = Sentence("Compaction failed", "压缩失败")
RETRY_COMPACTION = Sentence("Retry compaction", "重试压缩")
HISTORY_WHOLE = Sentence("The history is whole.", "历史记录完好无损。")
STILL_FITS = Sentence("It still fits, so I will answer all the same.", "它仍然放得下，所以我会照常回答。")
NOT_ANSWERED = Sentence(
    "It no longer fits, so your message waits for a retry.", "它已经放不下了，你的消息要等重试后才能回答。"
)
WITHOUT_OLDEST = Sentence(
    "The conversation no longer fits, so I go on without the oldest part, and with no summary of it.",
    "对话已经放不下了，因此我略去最早的部分继续，这部分没有摘要。",
)
ONLY_A_TOOL_CALL = Sentence(
    "The model wrote a tool call instead of a summary.", "模型写的是工具调用，而不是摘要。"
)
EMPTY = Sentence("The summary came back empty, so I dropped it.", "返回的摘要是空的，已丢弃。")
CUT_OFF = Sentence("The summary was cut off, so I dropped it.", "摘要被截断了，已丢弃。")
NOT_SHORTER = Sentence(
    "The summary was not shorter than what it replaces, so I dropped it.",
    "摘要并不比它要替换的内容更短，已丢弃。",
)
TOO_LONG = Sentence(
    "The summary was too long for its share of the window, so I dropped it.",
    "摘要超出了它在窗口中的份额，已丢弃。",
)
NO_ROOM = Sentence(
    "{model} has too small a window to write this summary.", "{model} 的窗口太小，无法写这份摘要。"
)

SUMMARY_HELP = Sentence("Show the current summary", "显示当前的摘要")
SUMMARY = Sentence("Summary", "摘要")
NO_SUMMARY = Sentence(
    "There is no summary: the model gets this conversation whole.", "还没有摘要：模型看到的是完整的对话。"
)

RESTORE_HELP = Sentence("Take back the latest compaction or !new", "撤销最近一次压缩或 !new")
NOTHING_TO_RESTORE = Sentence(
    "There is nothing to restore: no compaction is in effect, and no !new that I can take back.",
    "没有可还原的内容：当前没有生效的压缩，也没有可以撤销的 !new。",
)
RESTORED = Sentence(
    "Restored: {size:,} tokens, {share:.0%} of the window. I will not compact again while it fits.",
    "已还原。上下文为 {size:,} 个 token，占窗口的 {share:.0%}。只要放得下，我就不会自动压缩。",
)
NEW_TAKEN_BACK = Sentence(
    "Restored: {size:,} tokens, {share:.0%} of the window. !new is taken back; what was said since stays.",
    "已还原。上下文为 {size:,} 个 token，占窗口的 {share:.0%}。!new 已撤销，此后说过的话仍然保留。",
)
NO_FIT = Sentence(
    "Restored, the context would be {size:,} tokens, and {model} takes at most {most:,}.",
    "还原后上下文将有 {size:,} 个 token，而 {model} 最多容纳 {most:,} 个。",
)
WOULD_FIT = Sentence("It would fit: {models}.", "这些模型放得下：{models}。")
WOULD_FIT_NONE = Sentence(
    "It would fit no model here; !recall still finds the originals.",
    "这里没有模型放得下；!recall 仍能找到原文。",
)
WOULD_FIT_NONE_BEHIND_NEW = Sentence(
    "It would fit no model here; !export still has it all.", "这里没有模型放得下；!export 仍能导出全部内容。"
)

NEW_HELP = Sentence("Start from an empty context, with the same model", "清空上下文重新开始，模型不变")
NEW_TAKES_NOTHING = Sentence(
    "Nothing has changed. To start afresh, send !new alone, and then your message.",
    "没有任何改动。要重新开始，请单独发送 !new，然后再发消息。",
)
STARTED_AFRESH = Sentence(
    "New conversation, with {model}. The context is empty.", "新对话已开始，使用 {model}。上下文已清空。"
)
CLEAR_HELP = Sentence("Changes nothing; see !new", "不做任何改动；参见 !new")
NO_SCREEN = Sentence(
    "A chat has no screen to clear, so nothing has changed. "
    "!new starts from an empty context, and keeps the model.",
    "聊天中没有可以清除的屏幕，所以没有任何改动。!new 会清空上下文重新开始，并保留模型。",
)
