"""Who someone is, and whether they may use the bot."""

import asyncio
import logging
from functools import lru_cache
from time import monotonic

from adapters.chat.retry import RetryLater
from adapters.slack.api import Identity, Json, SlackApi, SlackError
from adapters.slack.background import Background
from adapters.slack.settings import SlackSettings
from bot.domain.events import Person
from bot.domain.text import one_line

logger = logging.getLogger(__name__)

LOOKUP_SECONDS = 1.0  # Slack wants its acknowledgement within three
_SLACKBOT = "USLACKBOT"  # whose profile says that it is no bot
_REMEMBERED_PEOPLE = 5_000
_REMEMBERED_SECONDS = 3_600
_FAILURE_REMEMBERED_SECONDS = 5


class _Profile:
    """The little that is kept of a user. `name` is empty until Slack has answered."""

    def __init__(self) -> None:
        self.name = ""
        self.teams: tuple[str, ...] = ()  # their workspace first
        self.is_bot = False
        self.answered = False  # a refusal is an answer too
        self.stale_at = 0.0
        self.lookup: asyncio.Task[None] | None = None

    def learn(self, user: Json) -> None:
        names = user.get("profile", {})
        name = names.get("display_name") or names.get("real_name") or user.get("name") or user["id"]
        self.name = one_line(name, 80)
        teams = (user.get("team_id"), user.get("enterprise_user", {}).get("enterprise_id"))
        self.teams = tuple(filter(None, teams))
        self.is_bot = bool(user.get("is_bot"))


class People:
    """Looks up users' names and permissions, with a cache."""

    def __init__(self, api: SlackApi, me: Identity, settings: SlackSettings, background: Background) -> None:
        self._api = api
        self._background = background
        self._admins = set(settings.admins)
        self._me = me
        self._ignored = set(settings.ignore)
        self._allowed = set(settings.allow or filter(None, (me.team, me.enterprise))) | self._admins
        self._remembered = lru_cache(maxsize=_REMEMBERED_PEOPLE)(lambda user: _Profile())

    async def allowed(self, user: str, team: str | None) -> Person | None:
        """`team` is theirs, where the event says so. Raises RetryLater while their team is unknown."""
        return self._person(user, await self._profile(user), team)

    async def still_allowed(self, user: str) -> Person | None:
        """For someone who has not just written. Slack is asked afresh, since the account may be closed."""
        try:
            found = (await self._api.call("users.info", {"user": user}))["user"]
        except SlackError as error:
            if error.code not in ("user_not_found", "user_not_visible"):
                raise
            return None
        profile = _Profile()
        profile.learn(found)
        profile.answered = True
        return None if found.get("deleted") else self._person(user, profile, None)

    def _person(self, user: str, profile: _Profile, team: str | None) -> Person | None:
        if profile.is_bot or user == _SLACKBOT or user in self._ignored:
            return None
        teams = profile.teams or ((team,) if team else ())
        if self._allowed.isdisjoint(("*", user, *teams)):
            if not teams and not profile.answered:
                raise RetryLater
            return None
        return Person(user, profile.name or user, user in self._admins, teams[0] if teams else "")

    async def author(self, message: Json, team: str | None) -> Person | None:
        """The allowed person or the bot that wrote a message, be it this one. Raises as `allowed` does."""
        user, bot_id = message.get("user") or "", message.get("bot_id") or ""
        bot = message.get("bot_profile") or {}
        if not (user or bot_id) or self.ignores(message):
            return None
        profile = await self._profile(user) if user else _Profile()
        if user and bot_id and not profile.answered and user != self._me.user:
            raise RetryLater  # only the profile tells a bot from a person who posts through an app
        through_app = bot_id and (not profile.name or message.get("subtype") == "bot_message")
        if not (through_app or profile.is_bot or user == _SLACKBOT):
            return self._person(user, profile, message.get("user_team") or team)
        teams = set(profile.teams or filter(None, [message.get("user_team") or bot.get("team_id")]))
        is_foreign = teams and teams.isdisjoint((self._me.team, self._me.enterprise)) and user != _SLACKBOT
        if is_foreign and self._allowed.isdisjoint(("*", user, *teams)):
            return None
        name = message.get("username") or bot.get("name") or profile.name or user or bot_id
        return Person(user or bot_id, one_line(name, 80), bot=True)

    def ignores(self, message: Json) -> bool:
        ids = (
            *map(message.get, ("user", "bot_id", "app_id")),
            (message.get("bot_profile") or {}).get("app_id"),
        )
        return not self._ignored.isdisjoint(ids)

    async def names(self, users: list[str]) -> dict[str, str]:
        profiles = await asyncio.gather(*map(self._profile, users))
        return {user: profile.name for user, profile in zip(users, profiles, strict=True)}

    async def _profile(self, user: str) -> _Profile:
        profile = self._remembered(user)
        if profile.lookup is None and monotonic() >= profile.stale_at:
            profile.lookup = self._background.start(self._look_up(user, profile))
        if profile.lookup and not profile.name:
            await asyncio.wait([profile.lookup], timeout=LOOKUP_SECONDS)
        return profile

    async def _look_up(self, user: str, profile: _Profile) -> None:
        keep_for = _FAILURE_REMEMBERED_SECONDS
        try:
            profile.learn((await self._api.call("users.info", {"user": user}))["user"])
            profile.answered, keep_for = True, _REMEMBERED_SECONDS
        except SlackError as error:
            logger.warning("could not tell who %s is: %s", user, error)
            profile.answered = True
        except RetryLater:
            pass
        profile.stale_at, profile.lookup = monotonic() + keep_for, None
