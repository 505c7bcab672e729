"""Finding the rules of a place. They are kept in memory, so that no job needs a query for them."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache

from bot.domain.errors import Refusal
from bot.domain.events import Person, Place
from bot.domain.patterns import matches
from bot.domain.restrictions import Restrictions
from bot.domain.settings import Budget, ChannelRules, Settings
from bot.domain.tasks import NOBODY
from bot.ports.store import Store
from bot.rules.directory import Directory, is_address, may_have_address
from bot.rules.narrowing import in_channel, with_models, without_embeddings
from bot.rules.policy import Policy
from bot.wording import rules as words

_KEY = "channel directory"


class Rulebook:
    """Only the replica that serves Matrix changes the directory. Another reads it before a cleanup."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._directory = Directory()
        self._learning = asyncio.Lock()  # so that an older reading never replaces a newer one
        self._rules = {name: rules for rules in settings.channels for name in rules.id}
        self._narrowed = {rules: in_channel(settings, rules) for rules in settings.channels}
        self.addresses = list(filter(is_address, settings.named_channels))

    async def learn(self, addresses: Mapping[str, str], predecessors: Mapping[str, str]) -> None:
        """Add to the stored directory, and go by that from now on."""
        async with self._learning:
            async with self._store.reading() as db:
                stored = Directory(**json.loads(await db.key_values.get(_KEY) or "{}"))
            if (directory := stored.plus(addresses, predecessors)) != stored:
                async with self._store.writing() as db:
                    await db.key_values.put(_KEY, json.dumps(asdict(directory)))
            self._directory = directory

    def policy(self, place: Place, person: Person) -> Policy:
        rules, refusal = None, ""
        try:
            rules = self._rules_of(place.channel, direct=place.direct)
        except Refusal as doubt:
            refusal = words.NO_ANSWER_IN_DOUBT(reason=doubt)
        here = settings = self._narrowed[rules] if rules else self._settings
        if refusal:
            settings = without_embeddings(here)
        elif person != NOBODY:
            own = with_models(here, lambda model: model.allow is None or matches(person.id, model.allow))
            settings, refusal = (own, "") if own.models else (here, words.NO_MODEL_FOR_YOU())
        if (budgets := self._budgets(place.channel, person)) != settings.limits.budgets:
            limits = settings.limits.model_copy(update={"budgets": budgets})
            settings = settings.model_copy(update={"limits": limits})
        return Policy(settings, here, self._settings, rules, refusal)

    def restrictions(self, place: Place, policy: Policy) -> Restrictions:
        """A new record for a conversation in this place."""
        if not any(rules.models for rules in self._settings.channels):
            return Restrictions()
        used_here = _readers(policy.for_anyone)

        @cache
        def readers_of(channel: str) -> frozenset[str] | None:
            if channel == place.channel:
                return None
            try:
                rules = self._rules_of(channel)
            except Refusal:
                return frozenset()
            readers = _readers(self._narrowed[rules]) if rules else used_here
            return None if used_here <= readers else readers

        return Restrictions(readers_of, frozenset(model.title for model in policy.for_anyone.models))

    async def idle_days(self) -> dict[str, float]:
        """By channel, where it has its own. Raises Refusal if a channel's rules are in doubt."""
        if not self._rules:
            return {}
        await self.learn({}, {})
        if unresolved := self._unresolved_rules():
            raise Refusal(words.UNRESOLVED(address=unresolved[0]))
        channels = self._directory.channels | {name for name in self._rules if not is_address(name)}
        found = {channel: self._rules_of(channel) for channel in channels}
        return {each: own.idle_days for each, own in found.items() if own and own.idle_days is not None}

    def _rules_of(self, channel: str, *, direct: bool = False) -> ChannelRules | None:
        """Raises Refusal if there is no telling."""
        if not self._rules:
            return None
        for names in self._directory.names_of(channel):
            found = {self._rules[name]: name for name in sorted(names) if name in self._rules}
            if len(found) > 1:
                raise Refusal(words.AMBIGUOUS(names=", ".join(found.values())))
            if found:
                return next(iter(found))
        if may_have_address(channel) and not direct and (unresolved := self._unresolved_rules()):
            raise Refusal(words.UNRESOLVED(address=unresolved[0]))
        return None

    def _unresolved_rules(self) -> list[str]:
        return [
            each for each in self.addresses if each in self._rules and each not in self._directory.addresses
        ]

    def _budgets(self, channel: str, person: Person) -> tuple[Budget, ...]:
        """One for certain people or channels replaces the general one of its kind."""

        def binds(budget: Budget) -> bool:
            if budget.people and not matches(person.id, budget.people):
                return False
            groups = self._directory.names_of(channel)
            return not budget.channels or any(not names.isdisjoint(budget.channels) for names in groups)

        binding = list(filter(binds, self._settings.limits.budgets))
        replaced = {(budget.per, budget.period) for budget in binding if budget.is_particular}
        return tuple(
            each for each in binding if each.is_particular or (each.per, each.period) not in replaced
        )


def _readers(settings: Settings) -> frozenset[str]:
    """All the models that these settings send text to."""
    return frozenset(
        filter(None, (*(model.title for model in settings.models), settings.recall.embedding_model))
    )
