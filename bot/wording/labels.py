"""Labels that several cards share."""

from bot.wording import Sentence

RETRY = Sentence("Retry", "重试")
COMPACT = Sentence("Compact context", "压缩上下文")
NEW = Sentence("New conversation", "新对话")
CANCEL = Sentence("Cancel", "取消")
