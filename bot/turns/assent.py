"""Telling a word of assent or thanks from a contribution."""

import re
import unicodedata

_LONGEST = 80  # characters
_ENGLISH = (
    "ok|okay|kk|k|yes|yep|yup|yeah|sure|right|true|exactly|indeed|absolutely|definitely|totally|agreed|"
    "i agree|agree|ack|noted|got it|understood|seconded|ditto|this|same here|same|me too|plus one|lgtm|sgtm|"
    "sounds good|looks good|to me|makes sense|works for me|will do|good point|good question|good|great|"
    "nice one|nice|cool|perfect|awesome|wow|lol|haha|thanks|thank you|thx|ty|cheers|a lot|so much|very|all|"
    "100%|666+"
)
_CHINESE = (
    "我也是|俺也一样|我同意|同意|赞同|赞成|附议|支持|同上|同问|同感|加一|点赞|赞|顶|好的|好滴|好嘞|好|收到|明白|了解|"
    "知道|可以|行|没问题|没错|是的|对的|对|确实|有道理|不错|太棒|太好|棒|厉害|牛|非常|谢谢|多谢|感谢|辛苦|大家|"
    "嗯|哦|哈|了|啦|啊|呀|贊同|贊成|讚|謝謝|感謝|沒問題|沒錯|對|瞭解"
)
_SLACK_EMOJI, _MENTION, _PLUS_ONE = r":[\w+-]+:", r"@(?:[a-z\d._:-]+|\w{1,4})", r"\+ ?\d+"
_SAYS_NOTHING = re.compile(
    rf"{_SLACK_EMOJI}|{_MENTION}|{_PLUS_ONE}|(?<![a-z\d])(?:{_ENGLISH})(?![a-z\d])|{_CHINESE}"
)


def is_assent(text: str) -> bool:
    """Whether it holds nothing but such words, emoji, mentions and punctuation. A question is none."""
    if not 0 < len(text) <= _LONGEST:
        return False
    rest = _SAYS_NOTHING.sub("", unicodedata.normalize("NFKC", text).casefold())
    return not any(character.isalnum() or character == "?" for character in rest)
