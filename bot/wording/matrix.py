"""What only Matrix has to say."""

from bot.wording import Sentence

UNDECRYPTABLE = Sentence(
    "I could not decrypt your message: its key never reached me. Please send it again. If that fails too, "
    "send /discardsession, and check that your app may send to unverified sessions.",
    "我无法解密你的消息：没有收到它的密钥。请再发一次。如果仍然不行，请发送 /discardsession，"
    "并确认你的应用允许向未验证的会话发送消息。",
)
ROOM_NOT_LISTED = Sentence(
    "This room is not among the rooms in my config.", "这个房间不在我的配置的 rooms 列表中。"
)
BUTTON_LEGEND = Sentence("React, or type the command:", "点击表情回应，或输入命令：")
NOT_ON_MATRIX = Sentence("it is not stored on a homeserver", "它没有存放在主服务器上")
DAMAGED = Sentence("it does not match its encryption key", "它与加密密钥不匹配")
SERVER_AWAY = Sentence("the homeserver did not answer", "主服务器没有响应")
SERVER_REFUSED = Sentence("the homeserver answered {answer}", "主服务器返回了 {answer}")
OVER_UPLOAD_LIMIT = Sentence(
    "the homeserver takes at most {limit:,} bytes", "主服务器最多接受 {limit:,} 字节"
)
