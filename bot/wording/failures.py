"""Why a model gave no answer, and what was done to get one."""

from bot.domain.conversation import Kind
from bot.domain.errors import Cause
from bot.wording import Sentence

BY_CAUSE = {
    Cause.KEY: Sentence(
        "The provider of {model} refused the API key. An admin needs to check api_key.",
        "{model} 的服务商拒绝了 API 密钥。请管理员检查 api_key。",
    ),
    Cause.BUSY: Sentence(
        "The provider of {model} is limiting our requests, or our quota is used up.",
        "{model} 的服务商正在限流，或者额度已用完。",
    ),
    Cause.SERVER: Sentence("The server of {model} reported an error.", "{model} 的服务器报告了错误。"),
    Cause.UNREACHABLE: Sentence("I could not reach the server of {model}.", "无法连接 {model} 的服务器。"),
    Cause.TIMEOUT: Sentence("{model} took too long to answer.", "{model} 回答超时。"),
    Cause.NOT_AN_API: Sentence(
        "The server of {model} sent something that is not an answer. An admin needs to check base_url.",
        "{model} 的服务器返回的内容不是回答。请管理员检查 base_url。",
    ),
    Cause.INTERRUPTED: Sentence(
        "{model} broke off in the middle of its answer.", "{model} 的回答中途断开了。"
    ),
    Cause.EFFORT: Sentence(
        "{model} rejects the effort level “{effort}”. Choose another with !effort.",
        "{model} 不接受思考强度“{effort}”。请用 !effort 另选一个。",
    ),
    Cause.REJECTED: Sentence("The provider of {model} rejected the request.", "{model} 的服务商拒绝了请求。"),
    Cause.RUNAWAY: Sentence(
        "{model} went past the size limit for one answer, so I stopped it.",
        "{model} 的输出超过了单次回答的大小上限，已将其停止。",
    ),
    Cause.QUESTION: Sentence(
        "The provider of {model} refused this message, so I have left it out of what {model} gets. "
        "Put it in other words, or use !retry with another model's name.",
        "{model} 的服务商拒绝了这条消息，因此我不再把它发给 {model}。"
        "请换一种说法，或用 !retry 加上另一个模型的名字。",
    ),
    Cause.EMPTY: Sentence("{model} returned no text.", "{model} 没有返回任何文字。"),
}
DETAIL = Sentence("({detail})", "（{detail}）")

OMITTED_ONE = Sentence(
    "The provider of {model} refused the conversation with this in it, so I have left it out of what {model} "
    "gets. It is still stored.",
    "对话中含有以下内容时，{model} 的服务商会拒绝请求，因此我不再把它发给 {model}。它仍然保存着。",
)
OMITTED_SEVERAL = Sentence(
    "The provider of {model} refused the conversation with these in it, so I have left them out of what "
    "{model} gets. Perhaps only one is the cause. They are still stored.",
    "对话中含有以下内容时，{model} 的服务商会拒绝请求，因此我不再把它们发给 {model}。"
    "原因可能只是其中一项。它们仍然保存着。",
)
A_MESSAGE = Sentence("A message from {speaker}", "{speaker} 的一条消息")
A_SLICE = Sentence("A part of a long message", "一条长消息的一部分")
_TOOL_OUTPUT = Sentence("Output of the tool {speaker}", "工具 {speaker} 的输出")
OMITTED_KINDS = {
    Kind.IMAGE: Sentence("The image {name}, from {speaker}", "{speaker} 发的图片 {name}"),
    Kind.ATTACHMENT: Sentence("The file {name}, from {speaker}", "{speaker} 发的文件 {name}"),
    Kind.QUOTE: Sentence("A message that {speaker} quoted", "{speaker} 引用的一条消息"),
    Kind.SKILL: Sentence("The skill {name}", "技能 {name}"),
    Kind.NOTE: Sentence("A note by {speaker}, in !memory", "!memory 中 {speaker} 的一条笔记"),
    Kind.PIN: Sentence("A pin from {speaker}", "{speaker} 的一条置顶"),
    Kind.ASSISTANT: Sentence("An answer from {speaker}", "{speaker} 的一个回答"),
    Kind.TOOL: _TOOL_OUTPUT,
    Kind.SUBAGENT: _TOOL_OUTPUT,
    Kind.ASIDE: _TOOL_OUTPUT,
}
THE_SUMMARY = Sentence("The summary of the older messages", "较早消息的摘要")
AND_MORE = Sentence("And {count:,} more", "另有 {count:,} 项")

STOOD_IN = Sentence(
    "{model} is not available, so {fallback} answered.", "{model} 暂时不可用，本次由 {fallback} 回答。"
)
ALSO_DOWN = Sentence(
    "{model} is not available, so I tried its fallback, {fallback}.",
    "{model} 暂时不可用，因此我尝试了备用模型 {fallback}。",
)
TOO_LARGE_FOR = Sentence("The message is too large for {model}.", "这条消息对 {model} 来说太大了。")
