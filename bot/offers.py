"""The buttons of a card, as they are stored until someone presses one."""

from dataclasses import dataclass

from bot.cards import NO, YES, Button

CLOSED = "*"


@dataclass(frozen=True)
class Terms:
    buttons: tuple[Button, ...]
    state: dict[str, int | None]  # the conversation's fields that a button may be bound to, as they were
    only_for: str | None = None  # this person's id, besides the admins


@dataclass(frozen=True)
class Offer:
    key: str
    conversation_id: int
    terms: Terms
    pressed: tuple[str, ...] = ()

    def button(self, icon: str) -> Button | None:
        # Clients differ in whether they send an emoji with its variation selector.
        return next((b for b in self.terms.buttons if b.icon.rstrip("\ufe0f") == icon.rstrip("\ufe0f")), None)

    def is_open(self, button: Button) -> bool:
        """A button acts once, and a question takes one answer."""
        rivals = (YES, NO) if button.icon in (YES, NO) else (button.icon,)
        return not any(icon in self.pressed for icon in (*rivals, CLOSED))
