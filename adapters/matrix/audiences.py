"""Who can read a Matrix room, and from when on: the facts for the rule in bot/domain/access.py.

An event is read by the history rule that held when it was sent. Only the present rule is trusted, and only
for as long as it has held. What is older counts as being for those who had joined.
"""

import asyncio
import math
from collections.abc import Container

from adapters.matrix.client import Client, route
from adapters.matrix.event_types import MEMBER
from adapters.matrix.fields import Json, list_at, text_at, time_of
from adapters.matrix.history import History
from adapters.matrix.rooms import WHOLE_HISTORY, Room
from bot.domain.access import ANYONE, Audience, Member

_VISIBILITY = "history_visibility"
_MOST_STEPS = 10  # back through the earlier forms of one state event
_AT_ONCE = 10


class Audiences:
    def __init__(self, client: Client, history: History, user_id: str) -> None:
        self._client = client
        self._history = history
        self._user_id = user_id
        self._lookups = asyncio.Semaphore(_AT_ONCE)

    async def of(self, room: Room, since: float) -> Audience:
        """Asks the homeserver, since the sync may be behind. A time after `since` is looked into."""
        events = await self._client.call_for_list(route("rooms", room.id, "state"))
        state = {(text_at(event, "type"), text_at(event, "state_key")): event for event in events}
        rule = state.get(("m.room.history_visibility", ""), {})
        visibility = text_at(rule, "content", _VISIBILITY) or "shared"
        rule_since = await self._since(room, rule, _VISIBILITY, (visibility,), since, first=0.0)
        # Whatever the rule says, whoever comes later has no keys to an encrypted room's past.
        is_whole = visibility in WHOLE_HISTORY and ("m.room.encryption", "") not in state
        present = ("join", "invite") if visibility in (*WHOLE_HISTORY, "invited") else ("join",)

        async def member(event: Json) -> Member:
            is_joined = text_at(event, "content", "membership") == "join"
            start = rule_since if is_whole else math.inf
            if start > since or not is_whole:
                start = min(
                    start, max(rule_since, await self._since(room, event, "membership", present, since))
                )
            if start > since and is_joined:
                start = min(start, await self._since(room, event, "membership", ("join",), since))
            return Member(start, joined=is_joined)

        readers = {
            user: event
            for (kind, user), event in state.items()
            if kind == MEMBER and text_at(event, "content", "membership") in present
        }
        readers.pop(self._user_id, None)
        members = await asyncio.gather(*map(member, readers.values()))
        return Audience(
            room.id,
            room.name or room.alias,
            members=dict(zip(readers, members, strict=True)),
            visible_to=frozenset([ANYONE] if is_whole and visibility == "world_readable" else ()),
            open_to=_admitted(state.get(("m.room.join_rules", ""), {})) if is_whole else frozenset(),
            open_since=rule_since,
        )

    async def _since(
        self, room: Room, event: Json, key: str, values: Container[str], since: float, first: float = math.inf
    ) -> float:
        """Since when a state's key has had one of these values. A new display name is a new event, too.

        If it has never had another, the answer is no later than `first`.
        """
        at = math.inf if event else first
        for _ in range(_MOST_STEPS):
            if text_at(event, "content", key) not in values:
                break
            at = time_of(event)
            if not (earlier := text_at(event, "unsigned", "replaces_state")):
                return min(at, first)
            if at <= since or text_at(event, "unsigned", "prev_content", key) not in values:
                break
            async with self._lookups:
                event = await self._history.event(room.id, earlier)
        return at


def _admitted(join_rules: Json) -> frozenset[str]:
    """The groups that can join without an invitation: anyone, or the members of certain spaces."""
    match text_at(join_rules, "content", "join_rule"):
        case "public":
            return frozenset([ANYONE])
        case "restricted" | "knock_restricted":
            return frozenset(text_at(each, "room_id") for each in list_at(join_rules, "content", "allow"))
    return frozenset()
