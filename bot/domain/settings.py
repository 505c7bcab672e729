"""The settings that the core acts on. Each platform keeps its own beside its adapter."""

from datetime import UTC, tzinfo
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from bot.domain.setting_types import (
    Amount,
    AnyCase,
    ChannelNames,
    Name,
    Names,
    People,
    Section,
    TimeZone,
    Url,
)

ReplyMode = Annotated[Literal["auto", "mention", "always"], AnyCase]
Memory = Annotated[Literal["thread", "channel"], AnyCase]
LeadIn = Annotated[Amount, Field(le=100)]
Effort = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max", "ultra"]
EFFORTS: tuple[Effort, ...] = get_args(Effort)
Cache = Literal["prefix", "openai", "anthropic"]


class CacheRules(NamedTuple):
    breakpoints: int  # the most that one request may write
    lifetimes: tuple[str, ...]  # that are sold, the usual one first


CACHES: dict[Cache, CacheRules] = {
    "prefix": CacheRules(0, ()),
    "openai": CacheRules(3, ("30m", "12h")),
    "anthropic": CacheRules(4, ("5m", "1h")),
}
_REQUIRED_CAP = 16_000  # within the usual reserve, so that it does not bring compaction forward


class Prices(Section):
    """Per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class Endpoint(Section):
    id: Name
    base_url: Url
    api_key: SecretStr | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)


class Model(Endpoint):
    name: str = ""
    context_window: Annotated[Amount, Field(ge=1024)]
    api: Annotated[Literal["chat", "responses", "messages"], AnyCase] = "chat"
    compact_percent: float | None = Field(None, ge=10, le=100)
    max_output_tokens: Annotated[Amount, Field(gt=0)] | None = Field(None, validate_default=True)
    max_output_field: Annotated[Literal["max_tokens", "max_completion_tokens"], AnyCase] = "max_tokens"
    multimodal: bool = False
    tools: bool = False
    effort: Annotated[Effort, AnyCase] | None = None
    efforts: dict[Annotated[Effort, AnyCase], dict[str, Any]] = Field(default_factory=dict)
    extra_body: dict[str, Any] = Field(default_factory=dict)
    prices: Prices | None = None
    cache: Annotated[Cache, AnyCase] = "prefix"
    cache_ttl: Annotated[str, AnyCase] | None = None
    idle_compact_seconds: float | None = Field(None, gt=0)
    timeout_seconds: float = Field(600, gt=0)
    fallback: Name | None = None
    allow: People | None = None

    @property
    def title(self) -> str:
        """What people call it. No two models share one."""
        return self.name or self.id

    @property
    def cache_seconds(self) -> int | None:
        """How long the provider keeps a request cached, if it says."""
        life = self.cache_ttl or next(iter(CACHES[self.cache].lifetimes), None)
        return int(life[:-1]) * {"m": 60, "h": 3600}[life[-1]] if life else None

    @field_validator("max_output_tokens")
    @classmethod
    def _has_a_cap_if_required(cls, cap: int | None, info: ValidationInfo) -> int | None:
        if cap is None and info.data.get("api") == "messages" and "context_window" in info.data:
            return min(_REQUIRED_CAP, int(info.data["context_window"]) // 4)
        return cap

    @field_validator("cache_ttl")
    @classmethod
    def _is_sold(cls, ttl: str | None, info: ValidationInfo) -> str | None:
        cache = info.data.get("cache")  # which is missing if it is wrong itself
        if ttl is None or cache is None or ttl in (sold := CACHES[cache].lifetimes):
            return ttl
        if not sold:
            raise ValueError('needs cache = "anthropic" or "openai": a prefix cache has no choice of life')
        raise ValueError(f'must be "{sold[0]}" or "{sold[1]}" with cache = "{cache}"')

    @model_validator(mode="after")
    def _leaves_room_to_ask(self) -> Self:
        if (self.max_output_tokens or 0) > self.context_window - 512:
            raise ValueError("max_output_tokens must be at least 512 below context_window")
        return self


class Compaction(Section):
    reserve_tokens: Annotated[Amount, Field(gt=0)] = 20_000
    recall_tokens: Amount = 2_000


class Recall(Section):
    """Search by meaning. `embedding_model` is served at `base_url`, or else beside the default model."""

    embedding_model: Name | None = None
    embedding_price: float = Field(0, ge=0)  # per million tokens
    base_url: Url | None = None
    api_key: SecretStr | None = None


class Cleanup(Section):
    schedule: str = "0 3 * * *"
    timezone: TimeZone = "UTC"
    idle_days: float = Field(90, ge=0)
    audit_days: float = Field(365, ge=0)


class Budget(Section):
    per: Annotated[Literal["person", "channel", "overall"], AnyCase]
    period: Annotated[Literal["day", "month"], AnyCase]
    tokens: Annotated[Amount, Field(gt=0)] | None = None
    money: float | None = Field(None, gt=0)
    people: People | None = None
    channels: ChannelNames | None = None

    @property
    def is_particular(self) -> bool:
        return bool(self.people or self.channels)

    @model_validator(mode="after")
    def _has_one_measure(self) -> Self:
        if (self.tokens is None) == (self.money is None):
            raise ValueError("needs either tokens or money")
        return self


class Limits(Section):
    requests_per_minute: Amount = 60
    message_characters: Annotated[Amount, Field(gt=0)] = 200_000
    file_bytes: Annotated[Amount, Field(gt=0)] = 20_000_000
    file_characters: Annotated[Amount, Field(gt=0)] = 2_000_000
    files_per_message: Amount = 10
    queue_per_conversation: Annotated[Amount, Field(gt=0)] = 50
    queue_per_person: Annotated[Amount, Field(gt=0)] = 200
    concurrent_turns: Annotated[Amount, Field(ge=2)] = 500
    tool_steps: Annotated[Amount, Field(gt=0)] = 50
    offered_tools: Annotated[Amount, Field(gt=0)] = 128  # OpenAI refuses more
    approval_seconds: float = Field(600, gt=0)
    lease_seconds: float = Field(15, ge=1)
    currency: str = "$"
    budgets: tuple[Budget, ...] = ()


class ChannelRules(Section):
    """What differs in some channels. A key that is None leaves the general setting as it is."""

    id: ChannelNames
    instructions: str | None = None
    default_model: Name | None = None
    models: Annotated[Names, Field(min_length=1)] | None = None
    tools: Names | None = None
    approvers: People | None = None
    reply: ReplyMode | None = None
    memory: Memory | None = None
    lead_in: LeadIn | None = None
    idle_days: float | None = Field(None, ge=0)


class Settings(Section):
    """A job is given these as they apply to its place and its asker: see bot/rules/."""

    models: tuple[Model, ...] = Field(min_length=1)
    default_model: str | None = None
    summary_model: str | None = None
    system_prompt: str | None = None
    language: Annotated[Literal["en", "zh"], AnyCase] = "en"
    timezone: TimeZone = "UTC"
    reply: ReplyMode = "auto"
    memory: Memory = "thread"
    beyond_thread: bool = True
    lead_in: LeadIn = 10
    compaction: Compaction = Field(default_factory=Compaction)
    recall: Recall = Field(default_factory=Recall)
    cleanup: Cleanup = Field(default_factory=Cleanup)
    limits: Limits = Field(default_factory=Limits)
    channels: tuple[ChannelRules, ...] = ()

    @property
    def zone(self) -> tzinfo:
        """The team's time zone. UTC works on a system without a zone database, too."""
        return UTC if self.timezone == "UTC" else ZoneInfo(self.timezone)

    @property
    def named_channels(self) -> list[str]:
        """The ids and addresses that rules and budgets are for."""
        lists = [
            *(rules.id for rules in self.channels),
            *(each.channels or () for each in self.limits.budgets),
        ]
        return list(dict.fromkeys(name for names in lists for name in names))

    def find_model(self, name: str | None) -> Model | None:
        """The model with exactly this title or, failing that, this id; in any letter case."""
        wanted = (name or "").casefold()
        by_title = (model for model in self.models if model.title.casefold() == wanted)
        by_id = (model for model in self.models if model.id.casefold() == wanted)
        return next(by_title, None) or next(by_id, None)

    def model_or_default(self, name: str | None) -> Model:
        return self.find_model(name) or self.find_model(self.default_model) or self.models[0]
