"""What !recall says."""

from bot.wording import Sentence

RECALL_HELP = Sentence("Search everything that was said here", "搜索这里说过的所有内容")
RECALL_WHAT = Sentence(
    "Type what to look for: !recall launch date", "请写上要找的内容，例如：!recall 发布日期"
)
HITS = Sentence("Found for “{query}”", "“{query}”的搜索结果")
NO_HITS = Sentence("Nothing in this conversation matches “{query}”.", "此对话中没有与“{query}”匹配的内容。")
NO_HITS_IN_CHANNEL = Sentence(
    "Nothing in this channel's conversations matches “{query}”.", "此频道的对话中没有与“{query}”匹配的内容。"
)
OTHER_THREAD = Sentence("another thread", "其他消息列")
STILL_INDEXING = Sentence(
    "I am still indexing this channel's other conversations, so I may have missed something there.",
    "我仍在为此频道的其他对话建立索引，可能会有遗漏。",
)
CHANNEL_NOT_SEARCHED = Sentence(
    "This channel's other conversations were left out. {reason}", "未使用此频道的其他对话。{reason}"
)
