"""What !recall says."""

from bot.wording import Sentence

RECALL_HELP = Sentence("Search everything that was said here", "搜索这里说过的所有内容")
RECALL_WHAT = Sentence(
    "Type what to look for: !recall launch date", "请写上要找的内容，例如：!recall 发布日期"
)
HITS = Sentence("Found for “{query}”", "“{query}”的搜索结果")
NO_HITS = Sentence("Nothing in this conversation matches “{query}”.", "此对话中没有与“{query}”匹配的内容。")
