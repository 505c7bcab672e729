"""What is said about the lead-in, links and !catchup."""

from bot.domain.events import LeftOut
from bot.wording import Sentence

SOURCE = Sentence("source", "原文")
LINK_NOT_READ = Sentence("I did not read {url}: {reason}", "我没有读取 {url} ：{reason}")
LINK_IN_PART = Sentence(
    "I read only a part of the thread at {url}: {reason}", "{url} 的消息列我只读了一部分：{reason}"
)
REPLY_NOT_READ = Sentence(
    "I did not read the message that you reply to: {reason}", "我没有读取你所回复的消息：{reason}"
)
LEAD_IN_NOT_READ = Sentence(
    "I could not read the messages before yours: {reason}", "我没能读取你之前的消息：{reason}"
)
LEAD_IN_IN_PART = Sentence(
    "I did not get all the messages before yours: {reason}", "你之前的消息我没有读全：{reason}"
)

TURNED_OFF = Sentence(
    "My config keeps me to this conversation (beyond_thread).",
    "我的配置只允许我读取当前对话（beyond_thread）。",
)
NOT_READABLE = Sentence(
    "It is in a place that you cannot read, or that I do not work in.",
    "它所在的地方你无权阅读，或者我不在那里工作。",
)
NOT_FOR_ALL = Sentence(
    "Not everyone who can read my answer here may read it. Ask me in a direct message.",
    "能看到这里回答的人，并非都有权阅读它。请私信问我。",
)
WAS_ERASED = Sentence("An admin has erased it from my records.", "管理员已将它从我的记录中清除。")
BEFORE_JOINING = Sentence(
    "It is from before you, or someone else who can read my answer, could read that room.",
    "它发出时，你或其他能看到我回答的人还不能阅读那个房间。",
)
NOT_FOUND = Sentence("It is deleted, or hidden from me.", "它已被删除，或者我看不到它。")
TOO_MANY_LINKS = Sentence("I follow {limit} links in one message.", "一条消息里我最多读取 {limit} 个链接。")
TOO_SLOW = Sentence("The chat server did not answer in time.", "聊天服务器没有及时响应。")
RATE_LIMITED = Sentence(
    "The chat server limits how often I may read. Try again in {seconds:.0f} seconds.",
    "聊天服务器限制了我的读取频率，请在 {seconds:.0f} 秒后重试。",
)
SERVER_SAID = Sentence("The chat server refused ({code}).", "聊天服务器拒绝了请求（{code}）。")
MISSING_SCOPE = Sentence(
    "My Slack app lacks a scope for that. `longthread doctor` names it.",
    "我的 Slack 应用缺少所需的权限，longthread doctor 会指出是哪一项。",
)

SKIPPED: dict[LeftOut, Sentence] = {
    "not_allowed": Sentence(
        "Left out, because their authors are not in {platform}.allow: {count:,}.",
        "有 {count:,} 条消息因作者不在 {platform}.allow 中而略去。",
    ),
    "unlisted_bot": Sentence(
        "Notices left out, because their senders are not in {platform}.bots: {count:,}.",
        "有 {count:,} 条通知因发送者不在 {platform}.bots 中而略去。",
    ),
    "ignored": Sentence(
        "Left out, because their senders are in {platform}.ignore: {count:,}.",
        "有 {count:,} 条消息因发送者在 {platform}.ignore 中而略去。",
    ),
    "unreadable": Sentence(
        "Left out, because I have no key for them or do not read their kind: {count:,}.",
        "有 {count:,} 条消息因没有密钥或类型不受支持而略去。",
    ),
}
ERASED = Sentence(
    "Left out, because an admin has erased them from my records: {count:,}.",
    "有 {count:,} 条消息已被管理员从我的记录中清除，因此略去。",
)
WITHHELD = Sentence(
    "Left out, because they are from before someone here could read them: {count:,}.",
    "有 {count:,} 条消息发出时这里有人还无权阅读，因此略去。",
)
NO_ROOM = Sentence("Left out for lack of room: {count:,}.", "有 {count:,} 条消息因空间不足而略去。")
PARTIAL = Sentence(
    "Some messages may be missing: there were too many, or the chat server was too slow.",
    "可能缺少部分消息：消息太多，或聊天服务器太慢。",
)

COPIES_ERASED = Sentence(
    "I have erased what I had copied into this thread, since I can no longer confirm that everyone here may "
    "read it. You can give me a link again in a direct message.",
    "我已清除之前复制到此消息列的内容，因为无法再确认这里的每个人都有权阅读。你可以在私信中重新发送链接。",
)

CATCHUP_HELP = Sentence("Sum up this channel and its threads", "总结此频道及其消息列")
CATCHUP_WHEN = Sentence(
    "I cannot tell since when. After !catchup, try 3h, 2 days, since Monday or {today} 9:00.",
    "我不明白从何时开始。!catchup 后面可以写：3小时、2天、周一以来、{today} 9:00。",
)
CATCHUP_WHERE = Sentence(
    "Type !catchup in the channel that you want summed up.", "请在想要总结的频道里输入 !catchup。"
)
CATCHUP_FAILED = Sentence("I could not read this channel: {reason}", "我没能读取此频道：{reason}")
CATCHUP_EMPTY = Sentence("I found no messages here since {since}.", "自 {since} 以来，这里没有消息。")
TOO_MANY = Sentence("I read only the newest {limit:,} messages.", "我只读取了最新的 {limit:,} 条消息。")
CATCHING_UP = Sentence("Catching up", "正在回顾")
READ_SO_FAR = Sentence(
    "Messages read so far: {count:,}. !stop ends this.", "已读取 {count:,} 条消息。输入 !stop 可停止。"
)
WAITING = Sentence(
    "The chat server makes me wait {seconds:.0f} seconds. After {minutes} minutes I sum up what I have.",
    "聊天服务器要求我等待 {seconds:.0f} 秒。{minutes} 分钟后，我会总结已读到的内容。",
)
READ = Sentence("Messages read since {since}: {count:,}.", "已读取自 {since} 以来的 {count:,} 条消息。")
FIRST_MESSAGE = Sentence("The first message", "第一条消息")
BUSY_THREAD = Sentence(
    "A thread of {count:,} messages, from {since}", "{since} 起的消息列，共 {count:,} 条消息"
)
CATCHUP_REQUEST = Sentence(
    "Catch me up on this channel since {since}, from the copied messages and any summary of them. Give the "
    "decisions, the open questions, and who is waiting on whom. After each point, cite its message's mark.",
    "请根据复制来的消息及其摘要，帮我回顾此频道自 {since} 以来的内容：做了哪些决定，还有哪些问题未解决，"
    "谁在等谁。每一点之后注明对应消息的标记。",
)

ANYONE_ELSE = Sentence("anyone but the asker", "提问者以外的任何人")
