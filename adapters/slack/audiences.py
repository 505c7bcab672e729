"""Who can read a Slack channel: the facts for the rule in bot/domain/access.py.

A member reads all of a channel's history. A public channel is also read by the full members of its
workspace, but not by guests, or by people who are there through Slack Connect.
"""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from time import monotonic

from adapters.slack.api import Identity, Json, SlackApi, SlackError
from adapters.slack.channels import name_of
from adapters.slack.incoming import place_at
from adapters.slack.paging import PAGE_SIZE, pages
from bot.domain.access import Audience, Member
from bot.domain.events import Place

_LONGEST_PAUSE_SECONDS = 5.0  # that a rate limit may ask for
_MOST_LOOKUPS = 30  # of single users; for more, the whole workspace is listed
_KNOWN_SECONDS = 300  # for which a user is taken to stay a full member, or a guest
_NOT_FULL = ("is_restricted", "is_ultra_restricted", "is_stranger")


class Audiences:
    def __init__(self, api: SlackApi, me: Identity, serves: Callable[[str], bool]) -> None:
        self._api = api
        self._me = me
        self._serves = serves
        self._known: dict[str, Member | None] = {}
        self._known_until = -math.inf
        self._is_listed = False

    async def of(self, source: str, destination: Place, asker: str) -> tuple[Audience, Audience]:
        alone = Audience(destination.channel, members={asker: Member()})
        if source == destination.channel:  # whoever reads the answer reads the rest, so no scope is needed
            return alone, alone
        # Another DM of the bot has one reader, who is not here.
        if place_at(source).direct or not self._serves(source):
            return Audience(source, served=False), alone
        try:
            about = await self._about(source)
        except SlackError as error:
            if error.code != "channel_not_found":
                raise
            about = {}
        if not about or about.get("is_member") is False:
            return Audience(source, served=False), alone
        inside, teams = await self._members(source), self._teams(about)
        readers, open_to = {asker}, frozenset[str]()
        if not destination.direct:
            here = await self._about(destination.channel)
            readers |= await self._members(destination.channel)
            open_to = self._teams(here)
            if here.get("is_ext_shared") or here.get("is_pending_ext_shared"):
                open_to |= {f"outside {destination.channel}"}  # the other side lets in whom it likes
        found = await self._look_up(readers if teams else readers - inside)
        members = {user: member for user in readers if (member := found.get(user, Member()))}
        if teams and not destination.direct and not all(member.groups for member in members.values()):
            open_to |= {"guests"}  # a public channel's text stays among full members
        name = f"#{name_of(about)}" if name_of(about) else ""
        return (
            Audience(source, name, members=dict.fromkeys(inside, Member()), visible_to=teams),
            Audience(destination.channel, members=members, open_to=open_to),
        )

    async def includes(self, place: Place, user: str) -> bool:
        """Whether the user and the bot are both in the channel. True if the app lacks the scope to ask."""
        if place.direct:
            return True
        try:
            about = await self._about(place.channel)
            is_open = about.get("is_member") is not False and not about.get("is_archived")
            return is_open and user in await self._members(place.channel)
        except SlackError as error:
            if error.code not in ("missing_scope", "channel_not_found"):
                raise
            return error.code == "missing_scope"

    async def private_members(self, channel: str) -> set[str] | None:
        """None for a public channel, which is read without joining it."""
        return None if self._teams(await self._about(channel)) else await self._members(channel)

    def _teams(self, channel: Json) -> frozenset[str]:
        """The workspaces whose full members read the channel without joining it."""
        if channel.get("is_private") is not False or channel.get("is_mpim"):
            return frozenset()
        is_internal = channel.get("is_org_shared") and not channel.get("is_ext_shared")
        home = self._me.team if channel.get("is_ext_shared") else channel.get("context_team_id")
        return frozenset(
            [home or self._me.team, *(channel.get("shared_team_ids", ()) if is_internal else ())]
        )

    async def _about(self, channel: str) -> Json:
        about: Json = (await self._call("conversations.info", {"channel": channel}))["channel"]
        return about

    async def _members(self, channel: str) -> set[str]:
        listed = self._pages("conversations.members", {"channel": channel})
        return {user async for page in listed for user in page["members"]} - {self._me.user}

    async def _look_up(self, users: set[str]) -> dict[str, Member | None]:
        """What is known of users, these among them. Whoever is missing counts as a guest."""
        if monotonic() > self._known_until:
            self._known, self._known_until, self._is_listed = {}, monotonic() + _KNOWN_SECONDS, False
        known = self._known
        if len(users - known.keys()) > _MOST_LOOKUPS and not self._is_listed:
            async for page in self._pages("users.list", {}):
                known |= {user["id"]: _member(user) for user in page["members"]}
            self._is_listed = known is self._known
        missing = list(users - known.keys())[:_MOST_LOOKUPS]
        found = await asyncio.gather(*(self._call("users.info", {"user": user}) for user in missing))
        known |= {user: _member(answer["user"]) for user, answer in zip(missing, found, strict=True)}
        return known

    def _pages(self, method: str, arguments: Json) -> AsyncIterator[Json]:
        return pages(lambda cursor: self._call(method, {**arguments, "cursor": cursor, "limit": PAGE_SIZE}))

    async def _call(self, method: str, arguments: Json) -> Json:
        return await self._api.call(method, arguments, patience=_LONGEST_PAUSE_SECONDS)


def _member(user: Json) -> Member | None:
    """None for an app or a closed account, which is nobody who could learn something."""
    if user.get("is_bot") or user.get("deleted"):
        return None
    teams = [user.get("team_id", ""), *(user.get("enterprise_user") or {}).get("teams", ())]
    return Member(groups=frozenset(() if any(map(user.get, _NOT_FULL)) else filter(None, teams)))
