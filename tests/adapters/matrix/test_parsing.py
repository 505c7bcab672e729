"""What a Matrix event means, without a homeserver."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from adapters.matrix.captions import Captions
from adapters.matrix.parsing import Parser
from adapters.matrix.rooms import Room
from adapters.matrix.settings import MatrixSettings
from bot.domain.captions import pair_in_thread
from bot.domain.events import File, Message, MessageChange, Person, Place

BOT, ANN, BOB = "@lt:example.org", "@ann:example.org", "@bob:example.org"
TABLE = {"homeserver": "http://127.0.0.1", "user_id": BOT, "password": "x", "allow": "@*:example.org"}
SETTINGS = MatrixSettings(**TABLE, admins="@boss:elsewhere.org", ignore="@*bot:example.org")
LISTED, UNLISTED = {"m.mentions": {"user_ids": [BOT]}}, {"m.mentions": {}}
REPLY = {"m.relates_to": {"m.in_reply_to": {"event_id": "$0"}}}
LINK = f"https://matrix.to/#/{BOT}"
PILL = f'<a href="{LINK}">Longthread</a>'


def parse(content, kind="m.room.message"):
    room = Room("!room", {BOT: "Longthread", ANN: "Ann", BOB: "李雷"}, name="Team")
    return Parser(SETTINGS, room).parse({"type": kind, "event_id": "$1", "sender": ANN, "content": content})


@pytest.mark.parametrize(
    ("body", "more", "text"),
    [
        ("Longthread: hi", LISTED, "hi"),
        ("Longthread hi", LISTED, "hi"),
        ("longthread, hi", {}, "hi"),
        ("Longthread：你好", UNLISTED, "你好"),
        ("@lt /model", UNLISTED, "/model"),
        ("\u3000@LT\u3000!model", {}, "!model"),
        ("@lt你好", {}, "你好"),
        (f"{BOT}: hi", {}, "hi"),
        (f"[Longthread]({LINK}) hi", LISTED, "hi"),
        ("Old name: hi", {"formatted_body": f'<a href="{LINK}">Old name</a>: hi'}, "hi"),
        ("ask Longthread", {"formatted_body": f"ask {PILL}"}, "ask Longthread"),
        ("what do you say, @lt?", {}, "what do you say, @lt?"),
        ("what do you say, @lt?", UNLISTED, "what do you say, @lt?"),
        (f"> <{ANN}> earlier\n\n@lt why?", REPLY, "why?"),
    ],
)
def test_these_mention_the_bot(body, more, text):
    message = parse({"msgtype": "m.text", "body": body, **more})
    assert (message.text, message.mentioned) == (text, True)


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ("Longthread is slow", {}),
        ("@lte is a network", {}),
        ("@lt:elsewhere.org hi", {}),
        ("write to me@lt", {}),
        ("see https://example.org/@lt", {}),
        ("see www.example.org?u=@lt", {}),
        (f"see {LINK}", {"formatted_body": f'see <a href="{LINK}">{LINK}</a>'}),
        ("type `@lt` or\n```\n@lt\n```", {}),
        ("> @lt do it\n\nshe said", {}),
        (f"> <{ANN}> Longthread: hi\n\nyes", REPLY | {"formatted_body": f"<mx-reply>{PILL}</mx-reply>yes"}),
        ("@room lunch", {"m.mentions": {"room": True}}),
    ],
)
def test_these_do_not(body, more):
    assert not parse({"msgtype": "m.text", "body": body, **more}).mentioned


@pytest.mark.parametrize(
    ("user_id", "allowed", "admin"),
    [
        (ANN, True, False),
        ("@Ann:Example.org", True, False),
        ("@boss:elsewhere.org", True, True),
        ("@ann:example.org.evil.test", False, False),
        ("@ann:notexample.org", False, False),
        ("@otherbot:example.org", False, False),
        (BOT, False, False),
    ],
)
def test_who_is_allowed(user_id, allowed, admin):
    assert (SETTINGS.allows(user_id), SETTINGS.is_admin(user_id)) == (allowed, admin)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"allow": []}, "allow"),
        ({"allow": ["ann"]}, "a user id or a pattern"),
        ({"user_id": "lt"}, "a full user id"),
        ({"rooms": ["Team"]}, "a room's id"),
        ({"password": None}, "password or access_token"),
    ],
)
def test_a_wrong_table_is_explained(change, named):
    with pytest.raises(ValidationError, match=named):
        MatrixSettings(**TABLE | change)


KEYS = "msgtype body filename formatted_body info size file url m.relates_to rel_type event_id m.new_content"
JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["m.text", "m.file", "m.replace", "m.thread", "\ud800", ""]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from([*KEYS.split(), "m.mentions"]), inner),
    max_leaves=8,
)


@settings(max_examples=40)
@given(st.sampled_from(["m.text", "m.file"]), st.dictionaries(st.sampled_from(KEYS.split()), JSON))
def test_any_content_gives_storable_text_or_nothing(msgtype, content):
    event = parse({"msgtype": msgtype, "body": "\ud800"} | content)
    assert event is None or "\ud800" not in event.text


def at_top(event_id, second, *, by=ANN, mention=False):
    files = (File(event_id, "image/png", 1, ""),) if event_id.startswith("file") else ()
    place = Place("matrix", "!room", event_id)
    return Message(event_id, place, Person(by, ""), "" if files else "words", second, mention, files)


def handed_over(*events):
    captions, stored = Captions(), []
    for event in events:
        stored += captions.gather(event)
        captions.note(event)
    return stored


ASK = at_top("ask", 1000, mention=True)


@pytest.mark.parametrize(
    ("events", "thread"),
    [
        ([at_top("file1", 900), at_top("file2", 990), ASK], ["file1", "file2", "ask"]),
        ([ASK, at_top("file1", 1001), at_top("file2", 1002)], ["ask", "file1", "file2"]),
        ([at_top("file1", 100), ASK, at_top("file2", 1100)], ["ask"]),
        ([at_top("file1", 999, by="@bob:x"), ASK, at_top("file2", 1001, by="@bob:x")], ["ask"]),
        ([at_top("file1", 998), at_top("chat", 999), ASK], ["ask"]),
        ([at_top("file1", 999), MessageChange("$", "matrix", "!room", "file1", ANN, None), ASK], ["ask"]),
        ([at_top("file1", 998), at_top("first", 999, mention=True), ASK], ["ask"]),
    ],
)
def test_which_files_go_with_a_mention(events, thread):
    assert [e.id for e in handed_over(*events) if e.kind == "message" and e.place == ASK.place] == thread


def test_the_core_takes_a_file_and_its_mention_as_one():
    *_, before, ask, after = handed_over(
        replace(at_top("file1", 900), text="look"), ASK, at_top("file2", 1010)
    )
    assert pair_in_thread(before, ask)
    assert pair_in_thread(ask, after)


@pytest.mark.parametrize(
    ("body", "more", "expected"),
    [
        ("李雷: look", {"m.mentions": {"user_ids": [BOB]}}, True),
        ("anyone?", {"m.mentions": {"room": True}}, True),
        ("@room anyone?", {}, True),
        ("李雷: look", {"formatted_body": f'<a href="https://matrix.to/#/{BOB}">李雷</a>: look'}, True),
        ("@Bob can you check?", UNLISTED, True),
        (f"ask {BOB}", {}, True),
        ("@李雷看一下", UNLISTED, True),
        ("I am @ann", {"m.mentions": {"user_ids": [ANN, BOT]}}, False),
        ("what of @bobcat, `@bob`, @property and me@bob.org?", {}, False),
        (f"> <{BOB}> it broke\n\nwhy?", REPLY, False),
        ("see #ops", {"formatted_body": '<a href="https://matrix.to/#/#ops:example.org">#ops</a>'}, False),
    ],
)
def test_mentions_of_others(body, more, expected):
    assert parse({"msgtype": "m.text", "body": body, **more}).mentions_others == expected
