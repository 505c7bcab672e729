"""The stand-in's people, and its record of a message."""

from dataclasses import dataclass, field

from tests.support.slack import block_kit

TEAM, OTHER_TEAM = "T0HOME", "T0AWAY"
BOT, BOT_ID = "U0LONGTHREAD", "B0LONGTHREAD"
BOT_TOKEN, APP_TOKEN = "xoxb-stand-in", "xapp-stand-in"
CHANNEL = "C0GENERAL"
ANN, BOB, EVE, OTHER_BOT = "U0ANN", "U0BOB", "U0EVE", "U0OTHERBOT"


@dataclass
class User:
    name: str
    team: str = TEAM
    is_bot: bool = False
    is_guest: bool = False
    deleted: bool = False  # deactivated


def direct_channel(user):
    return f"D{user[1:]}"


@dataclass
class Posted:
    channel: str
    ts: str
    thread: str  # empty at the top level
    user: str
    text: str = ""
    blocks: list = field(default_factory=list)
    extra: dict = field(default_factory=dict)  # more fields, as Slack names them
    metadata: dict | None = None
    edits: int = 0
    streaming_since: float | None = None
    halted: bool = False  # by the stop button
    reactions: set = field(default_factory=set)
    only_for: str = ""  # of an ephemeral message

    @property
    def readable(self):
        return block_kit.readable(self.text, self.blocks)

    @property
    def buttons(self):
        return block_kit.buttons(self.blocks)
