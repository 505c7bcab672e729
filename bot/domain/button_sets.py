"""The buttons of a card, as they are stored until someone presses one."""

from dataclasses import dataclass
from typing import Literal, get_args

from bot.domain.approvers import Approvers
from bot.domain.cards import NO, YES, Button
from bot.domain.conversation import Conversation
from bot.domain.events import Person

CLOSED = "*"  # stored as a press when a question expires or is withdrawn

# A button is out of date once its field changes.
Binding = Literal["revision", "asked", "checkpoint_id", "floor"]


def state_of(conversation: Conversation) -> dict[str, int | None]:
    return {field: getattr(conversation, field) for field in get_args(Binding)}


def has_changed(field: Binding | None, state: dict[str, int | None] | None, now: Conversation) -> bool:
    """Whether the field that a button is bound to differs from the state in which its card was made."""
    if field is None or state is None or field not in state:  # a card may be older than the field
        return False
    return bool(state[field] != getattr(now, field))


@dataclass(frozen=True)
class ButtonRules:
    buttons: tuple[Button, ...]
    state: dict[str, int | None]  # of the conversation, when the card was made
    only_for: str | None = None  # this person's id, besides the admins
    source: str = ""  # the chat message whose words the buttons may hold
    approvers: Approvers | None = None  # they alone may say yes. `only_for` and the admins may still say no.
    answered_by: Person | None = None  # of an approval

    def admit(self, person: Person, icon: str) -> bool:
        if self.approvers and (self.approvers.include(person.id) or icon == YES):
            return self.approvers.include(person.id)
        return self.only_for in (None, person.id) or person.admin


@dataclass(frozen=True)
class ButtonSet:
    key: str
    conversation_id: int
    rules: ButtonRules
    pressed: tuple[str, ...] = ()

    @property
    def is_question(self) -> bool:
        return any(button.icon in (YES, NO) for button in self.rules.buttons)

    def button(self, icon: str) -> Button | None:
        # Clients differ in whether they send an emoji with its variation selector.
        return next((b for b in self.rules.buttons if b.icon.rstrip("\ufe0f") == icon.rstrip("\ufe0f")), None)

    def is_open(self, button: Button) -> bool:
        """Whether the button can still be pressed: a button acts once, and a question takes one answer."""
        rivals = (YES, NO) if button.icon in (YES, NO) else (button.icon,)
        return not any(icon in self.pressed for icon in (*rivals, CLOSED))
