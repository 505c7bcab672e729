"""Telling an asker that a message which they point at has not reached the model."""

from bot.domain.events import LeftOut
from bot.wording import Sentence

REASONS: dict[LeftOut, Sentence] = {
    "not_allowed": Sentence(
        "I left out a message whose author may not use me. An admin can add them to {platform}.allow.",
        "有一条消息我没有读取，因为其作者无权使用我。管理员可以把对方加入 {platform}.allow。",
    ),
    "unlisted_bot": Sentence(
        "I left out a notice from a sender that my config does not list. "
        "An admin can let it in with {platform}.bots.",
        "有一条通知我没有读取，因为其发送者不在我的配置中。管理员可以用 {platform}.bots 允许它。",
    ),
    "ignored": Sentence(
        "I left out a message whose sender is in {platform}.ignore. An admin can take them off that list.",
        "有一条消息我没有读取，因为其发送者在 {platform}.ignore 中。管理员可以将其移出该列表。",
    ),
    "unreadable": Sentence(
        "I could not read a message that you point at. It may be deleted, hidden, encrypted without a key "
        "for me, or of a kind that I do not read. Or the chat server did not give it to me in time.",
        "你指向的一条消息我无法读取。它可能已被删除、不可见、已加密而我没有密钥，或者属于我不读取的类型。"
        "也可能是聊天服务器没有及时返回它。",
    ),
}
