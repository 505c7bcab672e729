"""Counting tokens: with tiktoken once it has loaded, and by bytes until then."""

import logging
import threading
from collections.abc import Callable
from functools import cache

logger = logging.getLogger(__name__)

# tiktoken panics on a very long run of one character. Slices add under 0.1% to a count.
_SLICE = 8192


def estimate(text: str) -> int:
    """A token for every four bytes."""
    return (len(text.encode(errors="surrogatepass")) + 3) // 4


class Tokenizer:
    def __init__(self, name: str) -> None:
        self._encoding = name
        self._encode: Callable[[str], list[int]] | None = None
        # A daemon, because tiktoken's download has no timeout and must not keep the process alive.
        self._loader = threading.Thread(target=self._load, name="tokenizer", daemon=True)

    @property
    def name(self) -> str:
        return "tiktoken" if self._encode else "bytes"

    def start(self) -> None:
        if self._encoding != "estimate":
            self._loader.start()

    def wait(self, seconds: float) -> None:
        """Block until loading has ended, well or not, or the time is up."""
        if self._loader.is_alive():
            self._loader.join(seconds)

    def count(self, text: str) -> int:
        if encode := self._encode:
            return sum(len(encode(text[start : start + _SLICE])) for start in range(0, len(text), _SLICE))
        return estimate(text)

    def _load(self) -> None:
        try:
            import tiktoken
            from tiktoken_ext.openai_public import ENCODING_CONSTRUCTORS

            parts = ENCODING_CONSTRUCTORS[self._encoding]()
            self._encode = tiktoken.Encoding(**parts).encode_ordinary
            # The encoder has its own copy. `get_encoding` would keep this one too, at 17 MB.
            parts["mergeable_ranks"].clear()
        except (OSError, ValueError) as error:
            logger.warning("tiktoken did not load (%s), so tokens are counted by bytes", type(error).__name__)


@cache
def shared_tokenizer(name: str) -> Tokenizer:
    """The process's one tokenizer of this name. The first call starts to load it."""
    tokenizer = Tokenizer(name)
    tokenizer.start()
    return tokenizer
