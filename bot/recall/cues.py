"""Set phrases by which a message changes something said before it, in English and Chinese."""

import re
import string
from enum import IntEnum
from itertools import chain, pairwise


class Cue(IntEnum):
    NONE = 0
    CHANGE = 1  # something has changed, which may be anything: "moved", "instead"
    RETRACTION = 2  # something that was said is taken back: "scratch that", "I meant"


# English cues are single words, or two joined by _. An apostrophe splits a word, and ^ is the start.
_RETRACTIONS = """
correction corrected disregard typo oops whoops nvm misspoke misread mistyped misremembered retract erratum
scratch_that scrap_that strike_that forget_that forget_what forget_about forget_it forget_my forget_the
ignore_that ignore_what ignore_my ignore_the ignore_this cancel_that belay_that never_mind nevermind
i_meant meant_to make_that make_it that_back it_back my_bad my_mistake was_wrong s_wrong is_wrong it_wrong
that_wrong not_right not_correct not_true incorrect mixed_up second_thought second_thoughts my_mind our_minds
of_plan of_plans plans_changed plans_have plan_changed after_all no_wait wait_no no_longer spoke_too
^_actually ^_update ^_edit ^_wait ^_no ^_nope ^_wrong hold_on hang_on
"""
_CHANGES = """
actually instead rather now anymore sorry apologies wrong mistake outdated obsolete superseded revised amended
moved moving relocated migrated changed changing change switched switching switch swapped replaced replaces
replacing renamed reassigned rescheduled postponed delayed pushed slipped shifted brought_forward cancelled
canceled called_off is_off s_off is_out dropped dropping ditched scrapped reverted rolled_back withdrawn
updated extended extending shortened raised lowered increased reduced bumped cut rotated fell_through
turns_out turned_out should_be should_have should_read go_with going_with take_over takes_over taking_over
took_over step_in stepping_in bad_news heads_up sry old_one bad_info
"""
_CHINESE_RETRACTION = re.compile(
    "更正|纠正|订正|勘误|[说打写记看搞弄发听]错|错了|[口笔手]误|手滑|有误|不对|不算|作废|收回|撤回|忽略|别管|无视|当我没说"
    "|我是说|有变|变更|改主意|算了|想了想|^[啊哦噢呃]?(?:等等|等一?下|慢着|更新|不是|不[，,])"
    "|[說打寫記看搞弄發聽]錯|錯了|[口筆手有]誤|不對|作廢"
)
_CHINESE_CHANGE = re.compile(
    "[改换挪搬迁移调][到成为去至回在用由了掉]|改[期名天订周]|变[成为了]|调整|更[改换新]|替换|[取接代]替|接手|推[迟到]"
    "|提前|延[期后迟长到]|顺延|缩短|取消|[停弃]用|不[再用要]|不了|[降涨升提加减砍]到|其实|实际上|应该是|还是|而不是"
    "|现在|以后|抱歉|不好意思|对不起|坏消息|旧的"
)
_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))


def _phrases(written: str) -> frozenset[bytes | tuple[bytes, ...]]:
    return frozenset(tuple(cue.split(b"_")) if b"_" in cue else cue for cue in written.encode().split())


_RETRACTION = _phrases(_RETRACTIONS)
_ANY = _RETRACTION | _phrases(_CHANGES)
# Most texts have none of these, and are spared the search for pairs.
_LONGEST_WORDS = frozenset(max(cue[::-1], key=len) if isinstance(cue, tuple) else cue for cue in _ANY)
# "No news yet" and "Update the docs" take nothing back. "No, it's 45" and "Update: it's 45" do.
_OPENING = re.compile(r"\W*(?:actually|\w+\s*[^\w\s'’])", re.IGNORECASE)
_MENDED_TYPO = re.compile(r"\*\w[^*]*|[^*]*\w\*")  # *9120


def cue_in(text: str) -> Cue:
    """The strongest cue. This runs on hundreds of texts for each answer, where a pattern would be slow."""
    words = text.replace("’", "'").encode(errors="ignore").lower().translate(_SPACED).split()
    found = () if _LONGEST_WORDS.isdisjoint(words) else _ANY.intersection(chain(words, pairwise(words)))
    if words and (b"^", words[0]) in _ANY and _OPENING.match(text):
        return Cue.RETRACTION
    if not _RETRACTION.isdisjoint(found) or (len(words) <= 3 and _MENDED_TYPO.fullmatch(text)):
        return Cue.RETRACTION
    if not text.isascii():
        if _CHINESE_RETRACTION.search(text):
            return Cue.RETRACTION
        if _CHINESE_CHANGE.search(text):
            return Cue.CHANGE
    return Cue.CHANGE if found else Cue.NONE
