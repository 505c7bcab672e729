"""Each kind of channel, as source and as destination: the adapters' facts, put to the one rule."""

import math
from contextlib import aclosing
from itertools import product

import pytest

from adapters.matrix.audiences import Audiences as MatrixAudiences
from adapters.matrix.rooms import Room
from adapters.slack.api import Identity, SlackApi
from adapters.slack.audiences import Audiences as SlackAudiences
from adapters.slack.incoming import place_at
from adapters.slack.settings import SlackSettings
from bot.domain.access import Denial, usable_since
from tests.support.slack.records import ANN, APP_TOKEN, BOB, BOT, BOT_TOKEN, EVE, TEAM, User, direct_channel

GUS = "U0GUS"
SIGNS = {Denial.NOT_SERVED: "-", Denial.ASKER: "a", Denial.OTHERS: "o"}

# Ann asks. In each row is a source, and in each column a destination, in the order of the rows.
# Y: used. a: the asker may not read it. o: others there may not. -: the bot does not work there.
SLACK = {  # whether it is private, its members, and its row
    "public": (False, {ANN, BOB}, "Y Y Y o o o Y"),
    "private": (True, {ANN, BOB}, "o Y Y o o o Y"),
    "private, Ann alone": (True, {ANN}, "o o Y o o o Y"),
    "public, with a guest": (False, {ANN, BOB, GUS}, "Y Y Y Y o o Y"),
    "private, with a guest": (True, {ANN, GUS}, "o o Y o Y o Y"),
    "public, with an outsider": (False, {ANN, BOB, EVE}, "Y Y Y o o Y Y"),
    "Ann's DM": (True, {ANN}, "- - - - - - Y"),
    "Bob's DM": (True, {BOB}, "- - - - - - -"),
    "public, which Ann has left or not yet joined": (False, {BOB}, "Y Y Y o o o Y"),
    "private, which Ann has left or not yet joined": (True, {BOB}, "a a a a a a a"),
    "not in the config": (False, {ANN, BOB}, "- - - - - - -"),
    "without the bot": (False, {ANN, BOB}, "- - - - - - -"),
}


@pytest.fixture
async def ask_slack(slack):
    slack.users[GUS] = User("Gus", is_guest=True)
    ids = {name: f"C0{n}" for n, name in enumerate(SLACK)}
    ids |= {"Ann's DM": direct_channel(ANN), "Bob's DM": direct_channel(BOB), "Gus's DM": direct_channel(GUS)}
    for name, (is_private, members, _) in SLACK.items():
        slack.about[ids[name]]["is_private"], slack.members[ids[name]] = is_private, set(members)
    slack.channels |= set(ids.values()) - {ids["without the bot"]}
    settings = SlackSettings(bot_token=BOT_TOKEN, app_token=APP_TOKEN, api_url=f"{slack.url}/api")
    async with aclosing(SlackApi(settings)) as api:
        me = Identity(user=BOT, team=TEAM, enterprise="", url="")
        audiences = SlackAudiences(api, me, lambda channel: channel != ids["not in the config"])

        async def ask(source, destination, asker=ANN):
            both = await audiences.of(ids[source], place_at(ids[destination]), asker)
            return SIGNS.get(usable_since(*both, asker), "Y")

        ask.ids = ids
        yield ask


async def test_on_slack(ask_slack):
    found = {source: " ".join([await ask_slack(source, to) for to in list(SLACK)[:7]]) for source in SLACK}
    assert found == {source: row for source, (_, _, row) in SLACK.items()}


async def test_a_guest_or_an_outsider_who_asks_gets_only_their_own_channels(ask_slack):
    assert await ask_slack("public", "private, with a guest", GUS) == "a"
    assert await ask_slack("public", "Gus's DM", GUS) == "a"
    assert await ask_slack("public, with a guest", "Gus's DM", GUS) == "Y"
    assert await ask_slack("public", "public, with an outsider", EVE) == "a"


async def test_one_guest_is_found_among_many_pages_of_members(ask_slack, slack):
    slack.api.page_size, crowd = 20, {f"U0A{n}": User("Someone") for n in range(50)}
    slack.users |= crowd
    for name in ("private", "private, with a guest"):
        slack.members[ask_slack.ids[name]] |= crowd.keys()
    assert [await ask_slack("public", to) for to in ("private", "private, with a guest")] == ["Y", "o"]


# In Matrix a message is said at the time 50. "Late" people joined at 60.
MATRIX = {  # the join rule, the history rule, its members, and its row
    "public": ("public", "shared", "ann bob", "Y Y Y o Y Y o"),
    "private": ("invite", "shared", "ann bob", "o Y Y o Y Y o"),
    "Ann's DM": ("invite", "shared", "ann", "o o Y o o o o"),
    "with an outsider": ("invite", "shared", "ann bob eve", "o Y Y Y Y Y o"),
    "Bob came late": ("invite", "joined", "ann bob:late", "o o Y o o o o"),
    "Bob is invited": ("invite", "shared", "ann bob:invite", "o o Y o o Y o"),
    "anyone reads": ("public", "world_readable", "ann", "Y Y Y Y Y Y Y"),
    "Ann came late": ("invite", "joined", "ann:late bob", "o o o o o o o"),
    "Ann came late, to shared history": ("invite", "shared", "ann:late bob", "o Y Y o Y Y o"),
    "Ann came late, without the keys": ("invite", "shared encrypted", "ann:late bob", "o o o o o o o"),
    "Ann has left": ("public", "shared", "ann:leave bob", "a a a a a a a"),
    "Ann is invited": ("invite", "shared", "ann:invite bob", "a a a a a a a"),
    "Ann has not yet joined": ("public", "shared", "bob", "a a a a a a a"),
    "Bob's DM": ("invite", "shared", "bob", "a a a a a a a"),
}


class RoomStates:
    """The state of the rooms above. The end-to-end tests take it from Synapse."""

    async def call_for_list(self, path):
        join_rule, history, members, _ = list(MATRIX.values())[int(path.split("/")[-2])]
        state = [
            ("join_rules", "", {"join_rule": join_rule}, 1),
            ("member", "bot", {"membership": "join"}, 1),
        ]
        state.append(("history_visibility", "", {"history_visibility": history.split()[0]}, 1))
        state += [("encryption", "", {}, 1)] * history.endswith("encrypted")
        for name, _, how in (member.partition(":") for member in members.split()):
            membership = how if how in ("invite", "leave") else "join"
            state.append(("member", name, {"membership": membership}, 60 if how == "late" else 2))
        return [
            {"type": f"m.room.{kind}", "state_key": key, "content": content, "origin_server_ts": at * 1000}
            for kind, key, content, at in state
        ]


async def test_in_matrix():
    audiences, found = MatrixAudiences(RoomStates(), None, "bot"), dict.fromkeys(MATRIX, "")
    for (number, source), to in product(enumerate(MATRIX), range(7)):
        both = await audiences.of(Room(str(number)), 50), await audiences.of(Room(str(to)), math.inf)
        since = usable_since(*both, "ann")
        found[source] += f" {SIGNS.get(since) or ('Y' if since <= 50 else 'o')}"
    assert found == {source: f" {row}" for source, (*_, row) in MATRIX.items()}
