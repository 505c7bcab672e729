"""How likely each of people's later remarks is to change a fact. No one signal is needed, or is enough."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from bot.domain.excerpts import Excerpt
from bot.recall.cues import Cue, cue_in
from bot.recall.vocabulary import STOP_WORDS
from bot.recall.weights import CORRECTION
from bot.recall.word_classes import VALUES, asks_for_information, classes_in, words_in

REACH = 60  # people's messages after a fact. A later one is found only by a word of the fact.
REACH_IN_ENTRIES = 4 * REACH  # with the bot's answers and tool calls between
_LEAST_IF_NOVEL, _LEAST_IF_USUAL, _NOVEL = 0.0005, 0.01, 0.5
_USUAL_BYTES = 60
# Not fitted: the talk that the weights are fitted on has few questions, and talk with a bot has little else.
_FOR_ASKING = -3.0
_RARE = 3  # remarks that have a word


class Remark:
    """A message, with what its wording shows."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        words = words_in(excerpt.text)
        self.classes = classes_in(excerpt.text, words)
        self.words = words - STOP_WORDS


class Talk:
    """Remarks that are judged against each other: a correction is unlike the chatter around it."""

    def __init__(self, excerpts: Iterable[Excerpt]) -> None:
        self.remarks = [Remark(excerpt) for excerpt in excerpts]
        self._counts = Counter(chain.from_iterable(remark.words for remark in self.remarks))
        self._once = {word for word, count in self._counts.items() if count == 1}
        kinds = Counter(chain.from_iterable(remark.classes for remark in self.remarks))
        self._rarities = {kind: 1 - (count - 1) / len(self.remarks) for kind, count in kinds.items()}
        self._scores: dict[Remark, float] = {}

    def novelty(self, remark: Remark) -> float:
        """The share of its words that no other remark has."""
        return (len(remark.words & self._once) + 0.5) / (len(remark.words) + 1)

    def chance(self, fact: Remark, remark: Remark, distance: int) -> float:
        """That the remark, so many of people's messages after the fact, corrects it, if any does."""
        if remark not in self._scores:
            only_asks = "clauses" not in remark.classes and asks_for_information(remark.excerpt.text)
            self._scores[remark] = _score(self.own_signals(remark)) + _FOR_ASKING * only_asks
        return 1 / (1 + math.exp(-self._scores[remark] - _score(self.pair_signals(fact, remark, distance))))

    def is_worth_quoting(self, remark: Remark, chance: float) -> bool:
        """Even if there is room, since every token is paid for."""
        return chance >= (_LEAST_IF_NOVEL if self.novelty(remark) >= _NOVEL else _LEAST_IF_USUAL)

    def own_signals(self, remark: Remark) -> dict[str, float]:
        text, classes = remark.excerpt.text, remark.classes
        cue = cue_in(text)
        return {
            "base": 1,
            "long": math.log(max(1, len(text.encode()) / _USUAL_BYTES)),
            "novelty": self.novelty(remark),
            "retraction": cue is Cue.RETRACTION,
            "choice": "choice" in classes or cue is Cue.CHANGE,
            "clauses": "clauses" in classes,
        }

    def pair_signals(self, fact: Remark, remark: Remark, distance: int) -> dict[str, float]:
        kinds = VALUES & fact.classes & remark.classes
        return {
            "distance": math.log(min(distance, REACH)),
            "same_speaker": fact.excerpt.speaker == remark.excerpt.speaker,
            "same_kind": max(map(self._rarities.__getitem__, kinds)) if kinds else 0,
            "shared_word": any(self._counts[word] < _RARE for word in fact.words & remark.words),
        }


def _score(signals: dict[str, float]) -> float:
    return sum([CORRECTION[name] * value for name, value in signals.items() if value])
