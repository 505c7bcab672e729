"""Bringing the many ways to write a time into the few that `when.py` reads."""

import re

from bot.domain.text import plain

_ONES = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = (
    *("ten", "eleven", "twelve", "thirteen", "fourteen"),
    *("fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = (
    {name: value for value, name in enumerate([*_ONES, *_TEENS], 1)}
    | {name: 10 * value for value, name in enumerate(_TENS, 2)}
    | {digit: value for value, digit in enumerate("一二三四五六七八九", 1)}
    | {"两": 2}
)
_ENGLISH_NUMBER = re.compile(
    rf"\b(?:({'|'.join(_TENS)})(?:[ -]({'|'.join(_ONES)}))?|({'|'.join(_ONES + _TEENS)}))\b"
    r"(?= (?:[ap]\.?m|o['’]?clock|sec|min|hour|day|week))"
)
_CHINESE_NUMBER = re.compile(  # but not the 一 of 周一
    r"(?<![周期拜])(?=[一二两三四五六七八九十])(?:([二三四五六七八九]?)(十))?([一二两三四五六七八九]?)"
    r"(?=[点时分秒天号日月个刻]|小时|周|星期|$)"
)
_DAY_OF_MONTH = r"(\d\d?(?:st|nd|rd|th)|last day)"
_SAME = [  # applied in this order
    (re.compile(written), usual)
    for written, usual in (
        (r"钟头", "小时"),
        (r"^1刻钟", "15分钟"),
        (r"^再?过(.+?)后?$", r"\1后"),
        (r"\b(?:an? hour and a half)\b", "90 minutes"),
        (r"\b(?:half an|a half|half) hour\b|(?<!个)半个?小时", "30 minutes"),
        (r"(?<=\d)个半小时", ".5小时"),
        (r"(?<=[\d ])([ap])\.m\b\.?", r"\1m"),
        (r"(?<=\d)\.(?=\d\d(?: ?[ap]m|$))", ":"),
        (r"(?<=\d:\d\d):00\b", ""),
        (r"(?<=\d) o['’]?clock\b", ":00"),
        (r"(?<=-\d\d)t(?=\d)", " "),
        (r"\b(?:12 )?(?:noon|midday)\b", "12:00"),
        (r"中午$", "12点"),
        # On a named day, midnight may be its start or its end.
        (r"^((?:every day |daily )?(?:at )?)midnight$", r"\g<1>0:00"),
        (r"\b(?:tmrw?|tomorow)\b", "tomorrow"),
        (r"\b(?:the )?day after tomorrow\b", "in 2 days"),
        (r"\btonight\b", "today evening"),
        (r"\bthis (?=morning|afternoon|evening)", "today "),
        # A bare hour is clear with a part of the day, or from 13 on.
        (r"((?:morning|afternoon|evening|night) at \d\d?)$", r"\1:00"),
        (r"(?<![\d:-])(\d\d?)(?= in the [mae]| at night| today evening)", r"\1:00"),
        (r"\b(at (?:1[3-9]|2[0-3]))(?=$| (?![ap]m))", r"\1:00"),
        (r"\b(?:once an?|each)\b", "every"),
        (r"\bnightly\b", "every night"),
        (r"天天", "每天"),
        (r"\bevery other (?=(?:mon|tue|wed|thu|fri|sat|sun)(?!th))", "every 2 weeks "),
        (r"\bevery other\b", "every 2"),
        (r"\b(?:business|working|work) (?=day)", "work"),
        (r"\bmon(?:day)? ?(?:-|–|to|through) ?fri(?:day)?\b", "weekdays"),
        (r"(?:周|星期)一[到至](?:周|星期)?五", "工作日"),
        (r"\bfirst(?: day)?(?= of (?:every|the) month)", "1st"),
        (rf"\b(?:the )?{_DAY_OF_MONTH} of every month\b", r"every month on the \1"),
        (rf"\bevery {_DAY_OF_MONTH} of the month\b", r"every month on the \1"),
        (r"\b(month|year)ly\b", r"every \1"),
        (r"最后1天", "last day"),
        (r"\bevery(?:day| (?=morning|afternoon|evening|night))", "every day "),
        (r"\b(?:every week|weekly)(?: on)?\b", "every"),
        (r"^hourly$", "every hour"),
        (r"([今明每])早[上晨]?", r"\1天早上"),
        (r"([今明每])晚上?", r"\1天晚上"),
        (r"(?<=\d)(?:点钟|点整|时整?)", "点"),
        (r"(?<=点)零", ""),
        (r"(?<=点)1刻", "15"),
        (r"(?<=点)3刻", "45"),
    )
]


def usual_spelling(typed: str) -> str:
    text = plain(typed, ".,。")
    text = _CHINESE_NUMBER.sub(_chinese_in_digits, _ENGLISH_NUMBER.sub(_english_in_digits, text))
    for written, usual in _SAME:
        text = written.sub(usual, text)
    return " ".join(text.split())


def _english_in_digits(number: re.Match[str]) -> str:
    return str(sum(_VALUES[word] for word in number.groups() if word))


def _chinese_in_digits(number: re.Match[str]) -> str:
    tens, ten, ones = number.groups()
    return str((10 * _VALUES.get(tens, 1) if ten else 0) + _VALUES.get(ones, 0))
