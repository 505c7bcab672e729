"""What applies to one person in one place."""

from dataclasses import dataclass

from bot.domain.conversation import Conversation
from bot.domain.patterns import matches
from bot.domain.settings import ChannelRules, Model, Settings
from bot.wording import rules as words


@dataclass(frozen=True)
class Policy:
    """Most code needs only `settings`, and asks for that. The rest is for telling people why."""

    settings: Settings  # with only the models that the person may use here
    for_anyone: Settings  # with all of the channel's models
    everywhere: Settings
    rules: ChannelRules | None = None
    refusal: str = ""  # why no model at all may be called

    def why_not(self, model: Model) -> str:
        """Why the person may not use one of the config's models here. Empty if they may."""
        if not self.for_anyone.find_model(model.title):
            return words.NOT_HERE(model=model.title)
        return "" if self.settings.find_model(model.title) else words.NOT_FOR_YOU(model=model.title)

    def offers(self, *names: str) -> bool:
        """Whether the channel has the tool that goes by these names."""
        patterns = self.rules.tools if self.rules else None
        return patterns is None or any(matches(name, patterns) for name in names)

    def is_own_model(self, model: Model, conversation: Conversation) -> bool:
        """False for one that only stands in, as for someone whom the conversation's own is kept from."""
        return model.title == self.for_anyone.model_or_default(conversation.model).title
