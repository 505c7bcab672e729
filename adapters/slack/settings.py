"""The [slack] table of the config file."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, SecretStr, field_validator, model_validator

from bot.domain.setting_types import Section, Url

NAME = "slack"


def _slack_id(pattern: str, what: str) -> AfterValidator:
    def normalised(value: str) -> str:
        is_a_name = value.isalpha() and not value.isupper()
        if is_a_name or not re.fullmatch(pattern, value.upper()):
            raise ValueError(f"must be {what}, not a name")
        return value.upper()

    return AfterValidator(normalised)


MemberId = Annotated[str, _slack_id(r"[UW]\w+", "a member ID such as U012AB3CD")]
ChannelId = Annotated[str, _slack_id(r"[CG]\w+", "a channel ID such as C012AB3CD")]
Allowed = Annotated[str, _slack_id(r"[UWTE]\w+|\*", 'a member ID (U…), a workspace ID (T… or E…) or "*"')]
Ignored = Annotated[str, _slack_id(r"[UWBA]\w+", "a member ID (U…), a bot ID (B…) or an app ID (A…)")]


class SlackSettings(Section):
    bot_token: SecretStr
    app_token: SecretStr | None = None  # Socket Mode
    signing_secret: SecretStr | None = None  # HTTP, where there is no app_token
    api_url: Url = "https://slack.com/api"
    admins: tuple[MemberId, ...] = ()
    channels: tuple[ChannelId, ...] = ()  # none: every channel that the bot is in
    allow: tuple[Allowed, ...] = ()  # none: the members of the bot's own workspace
    ignore: tuple[Ignored, ...] = ()
    agent: bool = False
    streaming: bool = True

    @field_validator("bot_token", "app_token", "signing_secret")
    @classmethod
    def _is_one_word(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is not None and not re.fullmatch(r"[!-~]+", secret.get_secret_value()):
            raise ValueError("must not be empty, or hold spaces or non-ASCII characters")
        return secret

    @model_validator(mode="after")
    def _can_receive_events(self) -> Self:
        if self.app_token is None and self.signing_secret is None:
            raise ValueError("needs app_token (for Socket Mode) or signing_secret (for HTTP)")
        if self.bot_token.get_secret_value().startswith("xapp-"):
            raise ValueError("bot_token starts with xoxb-; the token that starts with xapp- is the app_token")
        return self
