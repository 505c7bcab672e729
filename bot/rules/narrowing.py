"""Settings as they are in one channel, and for one person. No I/O."""

from collections.abc import Callable, Collection

from bot.domain.settings import ChannelRules, Model, Recall, Settings

_REPLACING = ("default_model", "reply", "memory", "lead_in")


def in_channel(settings: Settings, rules: ChannelRules) -> Settings:
    own = {key: value for key in _REPLACING if (value := getattr(rules, key)) is not None}
    settings = settings.model_copy(update=own)
    if rules.models is None:
        return settings
    if (settings.recall.embedding_model or "").casefold() not in map(str.casefold, rules.models):
        settings = without_embeddings(settings)
    listed = [settings.find_model(name) for name in rules.models]
    return with_models(settings, lambda model: model in listed)


def without_embeddings(settings: Settings) -> Settings:
    return settings.model_copy(update={"recall": Recall()})


def with_models(settings: Settings, is_kept: Callable[[Model], bool]) -> Settings:
    """The settings without any way to the other models. A chain of fallbacks passes over them."""
    titles = [model.title for model in settings.models if is_kept(model)]
    if len(titles) == len(settings.models):
        return settings

    def if_kept(name: str | None) -> str | None:
        model = settings.find_model(name)
        return model.title if model and model.title in titles else None

    models = tuple(
        model.model_copy(update={"fallback": _first_among(settings, model.fallback, titles)})
        for model in settings.models
        if model.title in titles
    )
    chosen = {key: if_kept(getattr(settings, key)) for key in ("default_model", "summary_model")}
    return settings.model_copy(update={"models": models, **chosen})


def _first_among(settings: Settings, fallback: str | None, titles: Collection[str]) -> str | None:
    while (model := settings.find_model(fallback)) and model.title not in titles:
        fallback = model.fallback
    return model.title if model else None
