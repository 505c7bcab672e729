"""What !pin, !pins and !unpin say."""

from bot.wording import Sentence

PIN_HELP = Sentence("Keep text in every request, word for word", "让一段文字逐字保留在每次请求中")
PINS_HELP = Sentence("List the pins", "列出置顶内容")
UNPIN_HELP = Sentence("Remove a pin", "移除一条置顶")
PINS = Sentence("Pins", "置顶")
PIN_WHAT = Sentence(
    "Type the text after the command: !pin We release on Tuesdays.",
    "请在命令后写上文字，例如：!pin 我们每周二发布。",
)
PINNED = Sentence(
    "Pinned as number {number}. It stays through any compaction.",
    "已置顶为第 {number} 条。任何压缩都不会影响它。",
)
PIN_TOO_LARGE = Sentence(
    "That pin is {size:,} tokens, and pins have room for {room:,} more. "
    "Shorten it, or !unpin another. They share that room with the notes of !memory.",
    "这条置顶有 {size:,} 个 token，而置顶的剩余空间只有 {room:,} 个。请缩短它，或用 !unpin 移除其他置顶。"
    "置顶与 !memory 中的笔记共用这一空间。",
)
NO_PINS = Sentence("There are no pins here. Add one with !pin TEXT.", "这里没有置顶内容。可以用 !pin 添加。")
NO_SUCH_PIN = Sentence("There is no pin {number}.", "没有第 {number} 条置顶。")
UNPIN_WHICH = Sentence("Give the pin's number: !unpin 1", "请给出置顶的编号，例如：!unpin 1")
UNPINNED = Sentence("Unpinned: {text}", "已取消置顶：{text}")
PIN_REMOVED = Sentence("The pin that was edited is removed.", "被编辑的那条置顶内容已移除。")
