"""!skill: list the skills, or load one."""

from dataclasses import replace

from bot.commands.registry import command
from bot.context.counting import counted
from bot.domain.cards import Card, Row
from bot.domain.conversation import Kind
from bot.domain.errors import Refusal
from bot.domain.tasks import Command, Lane
from bot.domain.text import one_line, plain, storable
from bot.jobs.context_loader import ContextLoader
from bot.jobs.store import JobStore
from bot.ports.library import Library
from bot.ports.llm import Counter
from bot.wording import tools as words


@command("skill", Lane.QUICK, words.SKILL_HELP, takes="[NAME]")
async def skill(
    given: Command, store: JobStore, contexts: ContextLoader, library: Library, counter: Counter
) -> Card | None:
    name = given.argument
    if not library.skills:
        raise Refusal(words.NO_SKILLS())
    if (found := next((each for each in library.skills if plain(each.name) == plain(name)), None)) is None:
        rows = tuple(Row(each.name, each.description) for each in library.skills)
        return Card(
            title=words.SKILLS(), text=name and words.NO_SUCH_SKILL(name=one_line(name, 80)), rows=rows
        )
    if store.claim.lease.lane is Lane.QUICK:  # the list comes at once, but loading waits for its turn
        async with store.writing() as tx:
            await tx.become(Lane.TURN, given)
        return None
    context = await contexts.load()
    entry = replace(given.entry(Kind.SKILL, storable(library.read_skill(found.name))), name=found.name)
    entry = await counted(counter, entry)
    size, room = map(context.token_limits.to_provider, (entry.tokens, context.room))
    if size > room:
        raise Refusal(words.SKILL_TOO_LARGE(name=found.name, size=size, room=room))
    async with store.writing() as tx:
        await tx.append([entry])
        await tx.conclude(Card(text=words.SKILL_LOADED(name=found.name, size=size)))
    return None
