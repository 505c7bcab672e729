"""What !remember, !memory and !forget say."""

from bot.wording import Sentence

REMEMBER_HELP = Sentence(
    "Keep a note for every conversation of this channel or DM", "为本频道或私信的所有对话保存一条笔记"
)
MEMORY_HELP = Sentence("List the notes", "列出笔记")
FORGET_HELP = Sentence("Remove a note", "删除一条笔记")
NOTES = Sentence("Notes", "笔记")
REMEMBER_WHAT = Sentence(
    "Type the text after the command: !remember We release on Tuesdays.",
    "请在命令后写上文字，例如：!remember 我们每周二发布。",
)
REMEMBERED = Sentence(
    "Kept as note {number}. Every conversation of this channel or DM gets it, and no other.",
    "已保存为第 {number} 条笔记。本频道或私信的所有对话都会看到它，其他地方不会。",
)
PROPOSAL = Sentence(
    "Keep this note for every conversation of this channel or DM?",
    "要为本频道或私信的所有对话保存这条笔记吗？",
)
TOO_LARGE = Sentence(
    "That note is {size:,} tokens, and notes and pins have room for {room:,} more. "
    "Shorten it, or !forget or !unpin another.",
    "这条笔记有 {size:,} 个 token，而笔记和置顶的剩余空间只有 {room:,} 个。"
    "请缩短它，或用 !forget、!unpin 移除其他内容。",
)
NO_NOTES = Sentence(
    "There are no notes here. Add one with !remember TEXT.", "这里没有笔记。可以用 !remember 添加。"
)
NO_SUCH_NOTE = Sentence("There is no note {number}.", "没有第 {number} 条笔记。")
FORGET_WHICH = Sentence("Give the note's number: !forget 1", "请给出笔记的编号，例如：!forget 1")
FORGOTTEN = Sentence("Forgotten: {text}", "已删除笔记：{text}")
REMOVED = Sentence("The note that was edited is removed.", "被编辑的那条笔记已删除。")
LEFT_OUT = Sentence(
    "Notes that {model} has no room for, and does not get: {count:,}. See !memory.",
    "{model} 放不下、因而看不到的笔记：{count:,} 条。参见 !memory。",
)
