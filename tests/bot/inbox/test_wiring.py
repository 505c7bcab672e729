"""Whatever a command or a tool asks for can be given to it, so that no mistake waits for its first use."""

import gc
import weakref
from dataclasses import fields
from unittest.mock import Mock

import pytest

from bot.commands import REGISTRY
from bot.domain.conversation import Conversation
from bot.domain.settings import Settings
from bot.domain.tasks import Claim, Command, Lane, Lease, Progress, UpdateIndex
from bot.inbox.wiring import injector_for
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import parameters_of
from bot.jobs.services import Services
from bot.rules.rulebook import Rulebook
from bot.tools.builtin import BUILTIN_TOOLS
from bot.tools.tool import ToolInput
from tests.support.bot import sqlite_only
from tests.support.contexts import PLACE, model
from tests.support.waiting import until

HANDLERS = {f"!{name}": (each.run, {str, Command}) for name, each in REGISTRY.items()} | {
    name: (tool.run, {ToolInput}) for name, tool in BUILTIN_TOOLS.items()
}


@pytest.fixture
def injector():
    lease, conversation = Lease(1, Lane.TURN, 1), Conversation(1, PLACE)
    claim = Claim(1, "key", lease, conversation, UpdateIndex(), Progress(), 1, False, False, 0, False)
    parts = {field.name: Mock() for field in fields(Services)}
    services = Services(**parts | {"rulebook": Rulebook(Settings(models=[model()]), parts["store"])})
    return injector_for(services, object(), claim, Cancellation(0, stopped=False))


@pytest.mark.parametrize("name", HANDLERS)
def test_each_parameter_can_be_filled_and_is_built_once(injector, name):
    handler, given_with_the_call = HANDLERS[name]
    for kind in {kind for _, kind in parameters_of(handler)} - given_with_the_call:
        assert injector.get(kind) is injector.get(kind)


def test_a_type_that_nobody_provides_is_named(injector):
    with pytest.raises(TypeError, match="Conversation"):
        injector.get(Conversation)


@sqlite_only
async def test_a_jobs_parts_are_freed_without_a_garbage_collection(start, opened, monkeypatch):
    made = []

    def spy(*arguments):
        made.append(weakref.ref(injector := injector_for(*arguments)))
        return injector

    monkeypatch.setattr("bot.inbox.worker.injector_for", spy)
    await start()
    gc.disable()
    try:
        await opened()
        await until(lambda: made and not any(injector() for injector in made))
    finally:
        gc.enable()
