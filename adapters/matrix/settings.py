"""The [matrix] table of the config file."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from bot.domain.patterns import matches
from bot.domain.setting_types import OneOrMany, Section, Url

NAME = "matrix"


def _shaped(pattern: str, example: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"must be {example}")
        return value

    return AfterValidator(check)


UserId = Annotated[str, _shaped(r"@[^\s:]+:\S+", 'a full user id, such as "@longthread:example.org"')]
People = Annotated[str, _shaped(r"\*|@[^\s:]+:\S+", 'a user id or a pattern, such as "@*:example.org"')]
Room = Annotated[str, _shaped(r"!\S+|#[^\s:]+:\S+", 'a room\'s id ("!…") or address ("#team:example.org")')]


class MatrixSettings(Section):
    homeserver: Url
    user_id: UserId
    password: SecretStr | None = None
    access_token: SecretStr | None = None
    allow: Annotated[tuple[People, ...], OneOrMany, Field(min_length=1)]
    admins: Annotated[tuple[People, ...], OneOrMany] = ()
    bots: Annotated[tuple[People, ...], OneOrMany] = ()  # read, and never answered
    ignore: Annotated[tuple[People, ...], OneOrMany] = ()
    rooms: Annotated[tuple[Room, ...], OneOrMany] = ()  # the group rooms to work in; empty is all

    @model_validator(mode="after")
    def _can_log_in(self) -> Self:
        if not (self.password or self.access_token):
            raise ValueError("needs either password or access_token")
        return self

    def allows(self, user_id: str) -> bool:
        if user_id in ("", self.user_id) or self.ignores(user_id) or self.is_bot(user_id):
            return False
        return matches(user_id, self.allow) or self.is_admin(user_id)

    def ignores(self, user_id: str) -> bool:
        return matches(user_id, self.ignore)

    def is_bot(self, user_id: str) -> bool:
        """The closer match decides, so that `bots = "*"` does not silence everyone in `allow`."""
        if not matches(user_id, self.bots):
            return False
        is_named = user_id.lower() in map(str.lower, self.bots)
        return is_named or _closeness(user_id, self.bots) > _closeness(user_id, self.allow + self.admins)

    def is_admin(self, user_id: str) -> bool:
        return matches(user_id, self.admins)


def _closeness(user_id: str, patterns: tuple[str, ...]) -> int:
    return max((len(each.replace("*", "")) for each in patterns if matches(user_id, (each,))), default=-1)
