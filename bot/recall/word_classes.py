"""A quick look at a message's words, and at which classes of word it has, in English and Chinese."""

import re
from itertools import pairwise

# Unlike phrases, these classes are small and seldom grow. Each has English words, and a pattern for Chinese.
_CLASSES = {
    "choice": (
        "let ll will gonna going so then but though instead rather better prefer use try go do doing",
        "[吧改换換就用走得]|还是|還是|但|可是",
    ),
    "number": (
        "two three four five six seven eight nine ten eleven twelve twenty thirty fifty hundred thousand "
        "half double twice",
        "[二两兩三四五六七八九十百千万萬半倍]",
    ),
    "day": (
        "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thurs fri tomorrow "
        "tonight day days week weeks weekend month months year noon "
        "january february march april june july august september october november december",
        r"(?:周|週|星期|礼拜)[一二三四五六日天末]|[明后後一两]天|[下一][周週]|月|\d[号日]",
    ),
}
_CLASS_OF = {word: name for name, (words, _) in _CLASSES.items() for word in words.split()}
_CHINESE_CLASSES = {name: re.compile(pattern) for name, (_, pattern) in _CLASSES.items()}
VALUES = frozenset({"number", "day", "name"})  # a value is mostly corrected with another of its class
_NAME = re.compile(r"[a-z,] [A-Z][A-Za-z]")
_CHINESE_NAME = re.compile(r"[老小阿][^\W是的了时]|[总姐哥]\b|[A-Za-z]{2}")
_CLAUSES = re.compile(r"[,.;:!] +\w")  # a reason, and what follows from it
_CHINESE_CLAUSES = re.compile(r"[，。；：！,]\w")
# Not "how about the annex?", "why not Friday?" or "附楼怎么样？", which propose something.
_ASKS = re.compile(
    r"^(?:who|what|where|when|why|which|how)\b(?! (?:about|if|not|do(?:n['’]t)? (?:we|you)))"
    r"|.*?(?:什么(?!不)|怎么(?![样不])|哪|谁|多少)",
    re.IGNORECASE,
)
_DIGIT = re.compile("[0-9]")
_ONLY_LETTERS = "".join(each if each.isalpha() else " " for each in map(chr, range(128))).lower()
_HAN = re.compile("[\u3400-\u9fff]+")
_LETTERS = re.compile(r"[^\W\d_\u3400-\u9fff]+")


def words_in(text: str) -> set[str]:
    """Words, and pairs of Chinese characters, without numbers. Rougher than `terms`, and far quicker."""
    if text.isascii():
        return set(text.translate(_ONLY_LETTERS).split())
    pairs = (a + b for run in _HAN.findall(text) for a, b in pairwise(run))
    return {*_LETTERS.findall(text.lower()), *pairs}


def asks_for_information(text: str) -> bool:
    return text.endswith(("?", "？")) and bool(_ASKS.match(text))


def classes_in(text: str, words: set[str]) -> set[str]:
    """The classes of its words, with "name" if it names something, and "clauses" if it has several."""
    found = {_CLASS_OF[word] for word in _CLASS_OF.keys() & words}
    is_chinese = not text.isascii() and _HAN.search(text)
    if is_chinese:
        found.update(name for name, pattern in _CHINESE_CLASSES.items() if pattern.search(text))
    if _DIGIT.search(text):
        found.add("number")
    if _CHINESE_NAME.search(text) if is_chinese else not text[1:].islower() and _NAME.search(text):
        found.add("name")
    if (_CHINESE_CLAUSES if is_chinese else _CLAUSES).search(text):
        found.add("clauses")
    return found
