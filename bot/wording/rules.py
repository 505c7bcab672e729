"""The admin's rules for a channel, and for who may use a model."""

from bot.wording import Sentence

NOT_HERE = Sentence("The rules of this channel do not allow {model}.", "此频道的规则不允许使用 {model}。")
NOT_FOR_YOU = Sentence("{model} is kept to certain people.", "{model} 仅限特定人员使用。")
NO_MODEL_FOR_YOU = Sentence(
    "Every model here is kept to certain people. An admin can add you to a model's allow.",
    "这里的所有模型都仅限特定人员使用。管理员可以把你加入某个模型的 allow。",
)
ANSWERED_BY_ANOTHER = Sentence(
    "{own} is kept to certain people, so {model} answered.", "{own} 仅限特定人员使用，因此由 {model} 回答。"
)
MOVED = Sentence(
    "The rules of this channel do not allow {former}, so this conversation now uses {model}.",
    "此频道的规则不允许使用 {former}，因此此对话现已改用 {model}。",
)
WITHHELD = Sentence(
    "{model} was not given text from another channel, whose rules keep it to other models.",
    "来自另一个频道的内容没有提供给 {model}，因为该频道的规则只允许其他模型读取。",
)
INHERITS = Sentence(
    "This answer draws on a channel that is kept to certain models. Until !new, it and the answers after it "
    "are kept from other models and out of summaries. Recall still finds them.",
    "此回答用到了一个仅限特定模型读取的频道。在 !new 之前，此回答及之后的回答不会提供给其他模型，"
    "也不会写入摘要，但仍可通过召回找到。",
)
UNRESOLVED = Sentence(
    "The config has rules for {address}, and that room has not been found yet. "
    "An admin can check the address, or use the room's id.",
    "配置中有针对 {address} 的规则，但尚未找到该房间。管理员可以检查该地址，或改用房间 ID。",
)
AMBIGUOUS = Sentence(
    "The config has different rules for {names}, which are the same room. An admin can merge them.",
    "配置中为 {names} 设置了不同的规则，但它们是同一个房间。管理员可以将其合并。",
)
NO_ANSWER_IN_DOUBT = Sentence(
    "I cannot tell which rules apply here, so I call no model. {reason}",
    "我无法确定这里适用哪些规则，因此不会调用任何模型。{reason}",
)
NO_CLEANUP_IN_DOUBT = Sentence("Cleanup has deleted nothing. {reason}", "清理没有删除任何内容。{reason}")

HEADING = Sentence("Rules here:", "这里的规则：")
NONE = Sentence("none", "无")
INSTRUCTIONS = Sentence("Instructions: {value}", "指令：{value}")
MODELS = Sentence("Models: {value}", "模型：{value}")
DEFAULT_MODEL = Sentence("Default model: {value}", "默认模型：{value}")
BY_WORDS = Sentence("Recall goes by words, without embeddings.", "召回只按词语检索，不使用嵌入。")
TOOLS = Sentence("Tools: {value}", "工具：{value}")
APPROVERS = Sentence("Approvers of tool calls: {value}", "工具调用的批准人：{value}")
LEAD_IN = Sentence("Earlier messages that a mention brings: {value}", "提及时附带的先前消息数：{value}")
IDLE_DAYS = Sentence(
    "Conversations are deleted after {days:g} idle days.", "对话闲置 {days:g} 天后会被删除。"
)
KEPT = Sentence("Conversations are kept for ever.", "对话会永久保留。")
REPLY = {
    "auto": Sentence(
        "In a thread, I answer without a mention while one person talks to me.",
        "在消息列中只有一个人和我对话时，无需提及我也会回答。",
    ),
    "mention": Sentence("I answer only when mentioned.", "我只在被提及时回答。"),
    "always": Sentence("In my threads, I answer every message.", "在我参与的消息列中，我会回答每条消息。"),
}
MEMORY = {
    "thread": Sentence("Recall searches only this conversation.", "召回只检索此对话。"),
    "channel": Sentence(
        "Recall also searches this channel's other threads.", "召回也会检索此频道的其他消息列。"
    ),
}
