"""Which smaller form of a refused request to try next. No I/O.

The search has two phases. First it climbs a ladder of forms, each of which gives up more than the one
before, until the provider accepts one. Then it spends the calls that are left on giving up less: it takes
back the earlier steps, and halves the items of the step that helped.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

MOST_CALLS = 5
MOST_HALVED = 8  # items; the calls that are left seldom single out one of more

Item = int | Literal["summary"]  # an entry's seq, whether the request carries it in place or by recall


@dataclass(frozen=True)
class Form:
    """A way to send the request. Every form is without provider state, since that costs next to nothing."""

    omitted: frozenset[Item] = frozenset()
    compacted: int = 0  # how many times; each summary takes in more of the history

    def is_within(self, other: "Form") -> bool:
        """Whether the other gives up all that this one does."""
        return self.omitted <= other.omitted and self.compacted <= other.compacted


@dataclass(frozen=True)
class Suspects:
    """What may be wrong with a refused request. Each item stands in one list only."""

    question: tuple[Item, ...] = ()
    images: tuple[Item, ...] = ()  # oldest first
    # Not in the last request that this model accepted:
    new: tuple[Item, ...] = ()  # what people and tools have added
    derived: tuple[Item, ...] = ()  # recalled entries, best first; a new summary; the model's last answer
    old: tuple[Item, ...] = ()
    try_whole: bool = False  # it has provider state, or its refusal may have been a passing fault
    was_mended: bool = False  # a refused item has just been taken out of it
    compactions: int = 0  # how many times it can be compacted
    is_size_likely: bool = False  # as the cause


@dataclass(frozen=True)
class _Step:
    form: Form  # with all steps before it
    items: tuple[Item, ...] = ()  # that this step gives up
    compacted: int = 0  # if this step compacts
    cut: int = 0  # where to part the items first, if not in the middle


def next_form(suspects: Suspects, accepted: Mapping[Form, bool], calls: int = MOST_CALLS) -> Form | None:
    """Given the forms tried so far, and whether each was accepted. None when the search is over.

    Each accepted form gives up less than the one before, so the last of them is the one to keep.
    """
    if len(accepted) >= calls:
        return None
    return next((form for form in _search(suspects, accepted, calls) if form not in accepted), None)


def _search(suspects: Suspects, accepted: Mapping[Form, bool], calls: int) -> Iterator[Form]:
    """The search from its start. It is only resumed after forms whose outcome is known."""
    ladder = _ladder(suspects)
    if suspects.was_mended and calls > 1:
        yield Form()
        if accepted[Form()]:
            return
        ladder = [step for step in ladder if step.form != Form()]
    steps = calls - (suspects.was_mended and calls > 1)
    if steps == 1 and len(ladder) > 1 and ladder[-1].items == suspects.question:
        ladder.pop()  # the only call is for a form that can be answered
    first = max(0, len(ladder) - steps)  # so that the last step is always reached
    for found in range(first, len(ladder)):
        yield ladder[found].form
        if accepted[ladder[found].form]:
            break
    else:
        return
    while 0 < found <= first:  # a step that was skipped may have been enough
        yield ladder[found - 1].form
        if not accepted[ladder[found - 1].form]:
            break
        found -= 1

    step, base = ladder[found], Form()
    if step.items and step.items == suspects.question:
        return
    if step.items != suspects.old or len(step.items) < 2:  # else no call can be spared from halving
        yield (alone := Form(frozenset(step.items), step.compacted))
        if not accepted[alone]:  # there are two faults
            base = ladder[found - 1].form
    yield from _halve(step, base, accepted, calls)


def _halve(step: _Step, base: Form, accepted: Mapping[Form, bool], calls: int) -> Iterator[Form]:
    """Narrow the step's items down to one, on the assumption that only one is at fault."""

    def without(some: tuple[Item, ...]) -> Form:
        return replace(base, omitted=base.omitted | set(some))

    items, cut = step.items, step.cut
    is_proved = True  # that the request is accepted without `items`
    while len(items) > 1:
        cut = cut if 0 < cut < len(items) else len(items) // 2
        half = without(items[:cut])
        if not is_proved and half not in accepted and len(accepted) >= calls - 1:
            break
        yield half
        is_proved = accepted[half]
        items, cut = items[:cut] if is_proved else items[cut:], 0
    if not is_proved:
        yield without(items)


def _ladder(suspects: Suspects) -> list[_Step]:
    """The steps that apply to this request, the least loss first."""
    ladder = [_Step(Form())] if suspects.try_whole else []

    def add(items: tuple[Item, ...] = (), *, cut: int = 0, compacted: int = 0, is_all: bool = False) -> None:
        before = ladder[-1].form if ladder else Form()
        form = Form(before.omitted | set(items), 0 if is_all else max(before.compacted, compacted))
        if not form.is_within(before):
            ladder.append(_Step(form, items, compacted, cut))

    add(suspects.images, cut=len(suspects.images) - 1)  # a limit on bytes should spare the newest
    if suspects.is_size_likely:
        add(compacted=min(1, suspects.compactions))
    # A long stretch is summarised rather than left out. If a message in it is refused, the summary finds it.
    if len(suspects.new) > MOST_HALVED:
        add(compacted=suspects.compactions)
    add(suspects.new + suspects.derived, cut=len(suspects.new))
    add(compacted=suspects.compactions)
    add(suspects.old, is_all=True)  # nothing is left to compact
    add(suspects.question, is_all=True)
    return ladder
