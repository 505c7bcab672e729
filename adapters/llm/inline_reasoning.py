"""Separating an answer from the reasoning that a server without a reasoning parser leaves before it."""

import re
from io import StringIO

_NAMES = ("think", "thinking", "thought", "thoughts", "reason", "reasoning", "reflection", "scratchpad")
_BLOCKS = {f"<{name}>": f"</{name}>" for name in (*_NAMES, "seed:think", "mm:think")} | {
    "◁think▷": "◁/think▷",  # Kimi
    "[think]": "[/think]",  # Mistral
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",  # Cohere
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|end|>",  # gpt-oss
}
# What some models put around the answer itself. Plain tags count only after reasoning.
_TOKEN_WRAPPERS = {
    "<|start|>assistant": (),
    "<|channel|>final<|message|>": ("<|return|>", "<|end|>"),
    "<|channel|>commentary<|message|>": ("<|end|>",),
    "<|begin_of_solution|>": ("<|end_of_solution|>",),
    "<|start_response|>": ("<|end_response|>",),
}
_WRAPPERS = _TOKEN_WRAPPERS | {f"<{name}>": (f"</{name}>",) for name in ("answer", "output")}
_OPENING_OF = {closing: opening for opening, closing in _BLOCKS.items()}
_LONGEST_TAG = 40
_ANY_CASE = re.IGNORECASE | re.ASCII

_CLOSING = re.compile(f"({'|'.join(map(re.escape, _OPENING_OF))}|assistantfinal)(?=[\\s\\S])", _ANY_CASE)
_MOST_CLOSINGS = 8  # each costs a look at all the text before it
_FENCE = re.compile(r"^ *(?:```|~~~)", re.MULTILINE)
_BETWEEN_NAMED_TAGS = re.compile(r" ?(?:and|or|/|\.\.\.|…|和|与) ?")
_AFTER_NAMED_TAG = re.compile(r" (?:tags?|is|and|blocks?|marks|opens|starts)\b| ?(?:标签|是)")


class AnswerText:
    """Collects streamed text, less its leading reasoning. Tags that the answer only mentions stay.

    A chat template may write the opening tag itself, so that only the closing one shows what went
    before to be reasoning. With `expect_unopened`, text is held back until that tag or the end.
    """

    def __init__(self, *, expect_unopened: bool = False) -> None:
        self.reasoned = False
        self.unopened = False  # reasoning ended that had no opening tag
        self._expect_unopened = expect_unopened
        self._answer = StringIO()
        self._blank = StringIO()  # white space before it is known what follows
        self._start = ""  # what may yet become a tag
        self._opening = ""  # of the block that is being read, as it was written
        self._thoughts = StringIO()
        self._tail = ""  # in which a closing tag may have begun
        self._closings = 0
        self._endings: tuple[str, ...] = ()

    def __len__(self) -> int:
        """The length of what people may see so far."""
        return 0 if self._expect_unopened and not self.reasoned else self._answer.tell()

    def so_far(self) -> str:
        return self._answer.getvalue() if len(self) else ""

    def write(self, piece: str) -> None:
        for start in range(0, len(piece), 1024):  # each tag copies the rest of what is being read
            rest = piece[start : start + 1024]
            while rest:
                if self._opening:
                    rest = self._read_thoughts(rest)
                else:
                    rest = self._read_answer(rest) if self._answer.tell() else self._read_start(rest)

    def whole(self, *, cut_off: bool) -> str:
        if self._opening:
            thoughts = self._thoughts.getvalue()
            return self._opening + thoughts if _AFTER_NAMED_TAG.match(thoughts) and not cut_off else ""
        text = self._answer.getvalue() or self._start
        self._read_answer("\n")  # for a closing tag at the very end
        if not self._answer.tell() or (cut_off and not len(self)):
            return ""
        for ending in self._endings:
            if text.rstrip()[-len(ending) :].lower() == ending:
                return text.rstrip()[: -len(ending)].rstrip()
        return text

    def _read_start(self, piece: str) -> str:
        text = (self._start + piece).lstrip()
        self._blank.write((self._start + piece).removesuffix(text))
        self._start, head = "", text[:_LONGEST_TAG].lower()
        tags = (*_BLOCKS, *(_WRAPPERS if self.reasoned else _TOKEN_WRAPPERS))
        if tag := next((tag for tag in tags if head.startswith(tag)), None):
            if tag in _BLOCKS:
                self._opening, self._thoughts, self._tail = text[: len(tag)], StringIO(), ""
            else:
                self._endings = _WRAPPERS[tag]
            self.reasoned = True
            return text[len(tag) :]
        if any(tag.startswith(head) for tag in tags):
            self._start = text
            return ""
        self._tail = text[0]
        self._answer.write(("" if self.reasoned else self._blank.getvalue()) + text[0])
        return text[1:]

    def _read_thoughts(self, piece: str) -> str:
        text = self._tail + piece
        closing = re.search(re.escape(_BLOCKS[self._opening.lower()]), text, _ANY_CASE)
        if not closing:
            self._thoughts.write(piece)
            self._tail = text[-_LONGEST_TAG:]
            return ""
        block = self._thoughts.getvalue() + text[len(self._tail) : closing.end()]
        if _BETWEEN_NAMED_TAGS.fullmatch(block[: -len(closing[0])]) and block.startswith(" "):
            self._answer.write(self._opening + block)
        self._opening = ""
        return text[closing.end() :]

    def _read_answer(self, piece: str) -> str:
        self._answer.write(piece)
        if self.reasoned:
            return ""
        text, seen = self._tail + piece, len(self._tail)
        self._tail = text[-_LONGEST_TAG:]
        for closing in _CLOSING.finditer(text):
            if closing.end() < seen or self._closings >= _MOST_CLOSINGS:
                continue
            self._closings += 1
            before = self._answer.getvalue()[: closing.start() - len(text)]
            if _ends_reasoning(before, closing[0].lower(), text[closing.end()]):
                self._answer, self.reasoned, self.unopened = StringIO(), True, True
                return text[closing.end() :]
        return ""


def _ends_reasoning(before: str, closing: str, following: str) -> bool:
    """Whether a closing tag is used, and not talked about or shown in code."""
    if closing == "assistantfinal":  # gpt-oss, from a server that drops special tokens
        return before.startswith("analysis")
    line = before.rpartition("\n")[2]
    in_code = len(_FENCE.findall(before)) % 2 or line.count("`") % 2 or (line.isspace() and len(line) > 3)
    if in_code or _OPENING_OF[closing] in before.lower() or before.rstrip().endswith((":", "：")):
        return False
    if not line.strip():
        return following != " "
    ends_sentence = line.rstrip()[-1] in ".!?。！？"
    if line[-1] == " ":
        return ends_sentence and following == "\n"
    return ends_sentence or (following in "\n<" and line[-1].isascii())
