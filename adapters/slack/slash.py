"""The slash commands: their names under any prefix, and the typed command that each stands for."""

import re

from bot.commands.parsing import parse_command

UMBRELLA = "longthread"
SLASH_COMMANDS = {  # name: description, usage hint
    "model": ("Show or change a conversation's model", "[name]"),
    "compact": ("Fold a conversation's history into a summary", "[what to keep]"),
    "context": ("Show what fills a conversation's context", ""),
    "effort": ("Show or change how hard the model thinks", "[level]"),
    "new": ("Start a conversation afresh", ""),
    "usage": ("Show a conversation's tokens and cost", ""),
    UMBRELLA: ("Run any Longthread command", "help"),
}


def typed_command(slash_command: str, text: str) -> tuple[str, str]:
    """The command's name and its typed form: ("model", "/model deep") for "/acme-model" and "deep"."""
    name = next((name for name in SLASH_COMMANDS if slash_command.lower().endswith(name)), UMBRELLA)
    if name == UMBRELLA:
        # Otherwise a mistyped command would go to the model.
        name, text = parse_command("/" + re.sub(r"\A[\s/!／！]+", "", text)) or ("help", "")
    return name, f"/{name} {text.strip()}".rstrip()
