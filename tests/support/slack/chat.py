"""The stand-in as a Chat, and its fixtures."""

import html

import pytest

from tests.support.chat import DIRECT, Chat, Shown
from tests.support.slack.delivery import PATIENT_SECONDS
from tests.support.slack.records import ANN, APP_TOKEN, BOB, BOT, BOT_TOKEN, CHANNEL, EVE, direct_channel
from tests.support.slack.workspace import Slack
from tests.support.waiting import until

PEOPLE = {"ann": ANN, "bob": BOB, "eve": EVE}


class SlackChat(Chat):
    """Several can share one workspace, each with a channel of its own. The thread "" is the top level."""

    def __init__(self, slack, channel=CHANNEL):
        self.slack = slack
        self.channel = channel
        slack.channels.add(channel)
        self.config = (
            f'[slack]\nbot_token = "{BOT_TOKEN}"\napp_token = "{APP_TOKEN}"\n'
            f'api_url = "{slack.url}/api"\nadmins = ["{ANN}"]\n'
        )

    def user_id(self, name):
        return PEOPLE[name]

    async def welcome(self):
        await until(lambda: self.slack.delivery.sockets or self.slack.delivery.request_url)

    async def say(self, thread, text, *, by="ann", mention=False, file=None):
        text = html.escape(text, quote=False)
        if mention:
            text = f"<@{BOT}> {text}"
        elif text.startswith("/"):
            text = f" {text}"  # or Slack's client would keep it
        extra = {"files": [self.slack.add_file(*file)]} if file else {}
        return self.slack.post(*self._where(thread), PEOPLE[by], text, extra=extra).ts

    async def say_to(self, thread, colleague, text, *, by="ann"):
        return self.slack.post(*self._where(thread), PEOPLE[by], f"<@{PEOPLE[colleague]}> {text}").ts

    async def edit(self, message_id, text, *, by="ann", mention=False):
        text = html.escape(text, quote=False)
        self.slack.change(self._find(message_id), text=f"<@{BOT}> {text}" if mention else text)

    async def delete(self, message_id, *, by="ann"):
        self.slack.delete(self._find(message_id).channel, message_id)

    async def press(self, shown, label, *, by="ann"):
        """Presses the button as it was shown, even if the message has lost it since."""
        button = next((b for b in shown.raw_buttons if label in b["text"]["text"]), None)
        exact = next((b for b in shown.raw_buttons if label == b["text"]["text"]), button)
        assert exact, f"no {label!r} among {shown.buttons}"
        await until(lambda: self.slack.delivery.sockets or self.slack.delivery.request_url)
        await self.slack.click(self._find(shown.id), exact, PEOPLE[by])

    def shown(self, thread):
        return [_Shown.of(p) for p in self.slack.said_by_bot(*self._where(thread)) if "files" not in p.extra]

    async def uploads(self, thread):
        files = [f for p in self.slack.said_by_bot(*self._where(thread)) for f in p.extra.get("files", ())]
        return {file["name"]: self.slack.contents[file["id"]] for file in files}

    def link(self, message_id):
        posted = self._find(message_id)
        thread = f"?thread_ts={posted.thread}&cid={posted.channel}" if posted.thread else ""
        return f"https://acme.slack.com/archives/{posted.channel}/p{message_id.replace('.', '')}{thread}"

    def leads_to(self, shown, message_id):
        posted = self._find(message_id)
        return f"/archives/{posted.channel}/p{message_id.replace('.', '')}" in shown.raw

    async def another(self, *, private=False, members=("ann", "bob")):
        other = SlackChat(self.slack, f"C0ROOM{len(self.slack.channels)}")
        self.slack.about[other.channel]["is_private"] = private
        self.slack.members[other.channel] = {PEOPLE[name] for name in members}
        return other

    async def admit(self, name):
        self.slack.members[self.channel].add(PEOPLE[name])

    async def expel(self, name):
        self.slack.members[self.channel].remove(PEOPLE[name])

    def _where(self, thread):
        if (direct_channel(ANN), thread) in self.slack.messages:
            return direct_channel(ANN), thread
        return (direct_channel(ANN), "") if thread == DIRECT else (self.channel, thread or "")

    def _find(self, ts):
        return self.slack.messages.get((self.channel, ts)) or self.slack.messages[direct_channel(ANN), ts]


class _Shown(Shown):
    @classmethod
    def of(cls, posted):
        buttons = posted.buttons
        shown = cls(posted.ts, posted.readable, tuple(b["text"]["text"] for b in buttons), posted.edits)
        shown.raw_buttons, shown.raw = buttons, f"{posted.text} {posted.blocks}"
        return shown


@pytest.fixture
async def slack(monkeypatch):
    for module in ("people", "channels", "files", "interactions"):  # a busy machine is not a slow Slack
        monkeypatch.setattr(f"adapters.slack.{module}.LOOKUP_SECONDS", PATIENT_SECONDS)
    async with Slack() as workspace:
        workspace.delivery.ack_seconds = PATIENT_SECONDS  # so that only a test causes a retry
        yield workspace


@pytest.fixture
def slack_chat(slack):
    return SlackChat(slack)
