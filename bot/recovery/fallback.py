"""Choosing the model that stands in for one that is down."""

from dataclasses import field

from bot.domain.errors import ModelError
from bot.domain.settings import Model, Settings
from bot.jobs.injector import injectable
from bot.jobs.outages import Outages


@injectable
class Fallbacks:
    settings: Settings
    outages: Outages
    _failed: set[str] = field(default_factory=set, init=False)  # in this job, which does not ask them again

    def choose(self, model: Model) -> Model:
        """The model itself or, while it is down, the first along its chain of fallbacks that may be up."""
        while (other := self.settings.find_model(model.fallback)) and (
            model.title in self._failed or self.outages.should_skip(model)
        ):
            model = other
        return model

    def can_replace(self, model: Model, error: ModelError) -> bool:
        """Whether, after this error, `choose` has another model."""
        if error.is_outage and model.fallback:
            self._failed.add(model.title)
        return model.title in self._failed
