"""Finding originals again: by their words and, where an embedding model is set, by their meaning."""

from bot.recall.recaller import Recall

__all__ = ["Recall"]
