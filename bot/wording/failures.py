"""Why a model gave no answer."""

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
    Cause.EMPTY: Sentence("{model} returned no text.", "{model} 没有返回任何文字。"),
}
DETAIL = Sentence("({detail})", "（{detail}）")
