"""The demo's model, local or the user's own, offered under two small windows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from longthread.demo.processes import DemoError

_SETTINGS = """
tokenizer = "estimate"
limits.requests_per_minute = 0
"""
_MODEL = """
[[models]]
name = "{name}"
id = "${{OPENAI_MODEL}}"
base_url = "${{OPENAI_BASE_URL}}"
context_window = {window}
{key}
{tuning}
"""
# The tiny model ignores any length that it is asked for. Snug's grammar keeps summaries short enough.
_LOCAL_SETTINGS = """
summary_model = "Snug"
"""


@dataclass(frozen=True)
class Offer:
    window: int
    tuning: str = ""  # more lines for its [[models]] table


@dataclass(frozen=True)
class DemoModel:
    id: str
    base_url: str
    roomy: Offer
    snug: Offer
    about: str
    api_key: str = field(default="", repr=False)
    tuning: str = ""  # more lines for the top of the config

    @property
    def settings(self) -> str:
        key = 'api_key = "${OPENAI_API_KEY}"' if self.api_key else ""
        tables = (
            _MODEL.format(name=name, window=offer.window, key=key, tuning=offer.tuning)
            for name, offer in {"Roomy": self.roomy, "Snug": self.snug}.items()
        )
        return "".join([_SETTINGS, self.tuning, *tables])

    @property
    def variables(self) -> dict[str, str]:
        return {"OPENAI_MODEL": self.id, "OPENAI_BASE_URL": self.base_url, "OPENAI_API_KEY": self.api_key}


def own_model(environment: Mapping[str, str]) -> DemoModel | None:
    """The model that the OPENAI_* variables name, if any. A key alone is ignored: many shells hold one."""
    base_url, name, key = (
        environment.get(f"OPENAI_{variable}", "").strip() for variable in ("BASE_URL", "MODEL", "API_KEY")
    )
    if not (base_url or name):
        return None
    if not (base_url and name):
        raise DemoError(
            "Set both OPENAI_BASE_URL (such as https://api.openai.com/v1) and OPENAI_MODEL to use your own "
            "model, or neither to use the local one."
        )
    return DemoModel(name, base_url, Offer(8192), Offer(4096), about=f"The model is {name}.", api_key=key)


def local_model(port: int) -> DemoModel:
    return DemoModel(
        "SmolLM2-360M",
        f"http://127.0.0.1:{port}/v1",
        roomy=Offer(3072, _wrapping_up(after=900, within=200)),
        snug=Offer(2048, _wrapping_up(after=120, within=150)),
        about="The model is SmolLM2-360M, on your CPU. It is tiny: expect wrong answers and poor summaries. "
        "For a better one, set OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY.",
        tuning=_LOCAL_SETTINGS,
    )


def _wrapping_up(after: int, within: int) -> str:
    """A grammar by which the model, past `after` characters, must end its sentence and stop.

    It may not start with a bracket, since it would copy the bracketed notes that come with a summary.
    A penalty for repeating would keep it from repeating a recalled fact.
    """
    grammar = rf"root ::= [^[] (.{{0,{after}}} | .{{{after}}} [^.!?\n]{{0,{within}}} [.!?])"
    return f"extra_body = {{ temperature = 0.3, repeat_penalty = 1.0, grammar = '{grammar}' }}"
