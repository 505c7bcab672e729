"""The rooms that the bot is in, and what it remembers about them across restarts."""

import json
from dataclasses import asdict, dataclass, field

from adapters.matrix.event_types import MEMBER
from adapters.matrix.fields import Json, count_at, list_at, object_at, text_at
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.threads import LatestMessages
from bot.ports.platform import KeyValueStore

STATE_TYPES = [
    "m.room.create",
    MEMBER,
    "m.room.name",
    "m.room.topic",
    "m.room.canonical_alias",
    "m.room.encryption",
    "m.room.history_visibility",
    "m.room.tombstone",
]
WHOLE_HISTORY = ("shared", "world_readable")  # the visibilities under which a newcomer reads the past
_ROTATION_MS = 7 * 24 * 3600 * 1000  # the specification's defaults
_ROTATION_MESSAGES = 100


@dataclass
class Room:
    """The current state of a joined room."""

    id: str
    members: dict[str, str] = field(default_factory=dict)  # display names, of the invited too
    invited: set[str] = field(default_factory=set)
    name: str = ""
    topic: str = ""
    alias: str = ""
    encrypted: bool = False
    rotation_ms: int = _ROTATION_MS
    rotation_messages: int = _ROTATION_MESSAGES
    history_visibility: str = "shared"
    marked_direct: bool = False
    predecessor: str = ""
    successor: str = ""
    upgraded_by: str = ""
    latest: LatestMessages = field(default_factory=LatestMessages, compare=False)

    @property
    def direct(self) -> bool:
        """Apps show an unnamed room of two under the other's name, just like a DM, so it is one."""
        return len(self.members) <= 2 and (self.marked_direct or not (self.name or self.alias))

    @property
    def shares_history(self) -> bool:
        """Those who come later may read what is said now."""
        return self.history_visibility in WHOLE_HISTORY

    def readers(self) -> list[str]:
        """The members who may read what is said now."""
        if self.shares_history or self.history_visibility == "invited":
            return list(self.members)
        return [member for member in self.members if member not in self.invited]

    def apply(self, event: Json) -> None:
        key, content = event.get("state_key"), event.get("content")
        if event.get("type") == MEMBER and isinstance(key, str):
            membership = text_at(content, "membership")
            if membership == "invite":
                self.invited.add(key)
            else:
                self.invited.discard(key)
            if membership in ("join", "invite"):
                self.members[key] = text_at(content, "displayname")
            else:
                self.members.pop(key, None)
        elif key == "":
            match event.get("type"):
                case "m.room.create":
                    self.predecessor = text_at(content, "predecessor", "room_id")
                case "m.room.name":
                    self.name = text_at(content, "name")
                case "m.room.topic":
                    self.topic = text_at(content, "topic")
                case "m.room.canonical_alias":
                    self.alias = text_at(content, "alias")
                case "m.room.encryption":
                    self.encrypted = True
                    self.rotation_ms = count_at(content, "rotation_period_ms", default=_ROTATION_MS)
                    self.rotation_messages = count_at(
                        content, "rotation_period_msgs", default=_ROTATION_MESSAGES
                    )
                case "m.room.history_visibility":
                    self.history_visibility = text_at(content, "history_visibility")
                case "m.room.tombstone":
                    self.successor = text_at(content, "replacement_room")
                    self.upgraded_by = text_at(event, "sender")


@dataclass
class RoomRecords:
    """What is stored about rooms, because the homeserver tells it only once."""

    read: list[str] = field(default_factory=list)  # the rooms that the checkpoint covers
    direct: list[str] = field(default_factory=list)  # by their invitations
    to_join: dict[str, str] = field(default_factory=dict)  # each with a user whose server is in it
    upgraded: dict[str, str] = field(default_factory=dict)  # old to new
    moved: list[str] = field(default_factory=list)  # the old rooms whose conversation has followed


class Rooms:
    """The joined rooms, kept up to date from each sync."""

    def __init__(self, settings: MatrixSettings, key_values: KeyValueStore) -> None:
        self.joined: dict[str, Room] = {}
        self.records = RoomRecords()
        # `Joining` adds the rooms that are listed by address.
        self.listed = {room for room in settings.rooms if room.startswith("!")}
        self._everywhere = not settings.rooms
        self._key_values = key_values
        self._key = f"matrix rooms {settings.user_id}"
        self._saved: str | None = None

    async def load(self) -> bool:
        """False on the very first start."""
        self._saved = await self._key_values.get(self._key)
        self.records = RoomRecords(**json.loads(self._saved or "{}"))
        return self._saved is not None

    async def save(self) -> None:
        if (text := json.dumps(asdict(self.records))) != self._saved:
            await self._key_values.put(self._key, text)
            self._saved = text

    def absorb(self, sync: Json) -> None:
        rooms = sync.get("rooms", {})
        for room_id in [*rooms.get("leave", ()), *rooms.get("invite", ())]:
            self.joined.pop(room_id, None)
            if room_id in self.records.read:
                self.records.read.remove(room_id)
        for room_id, news in rooms.get("join", {}).items():
            if room_id not in self.joined:
                self.joined[room_id] = Room(room_id, marked_direct=room_id in self.records.direct)
            room = self.joined[room_id]
            if object_at(news, "timeline").get("limited"):
                room.latest.forget()
            for event in [*list_at(news, "state", "events"), *list_at(news, "timeline", "events")]:
                room.apply(event)
                room.latest.see(event)

    def serves(self, room: Room) -> bool:
        return self._everywhere or room.direct or room.id in self._listed_and_upgraded()

    def _listed_and_upgraded(self) -> set[str]:
        rooms = set(self.listed)
        for old, new in self.records.upgraded.items():  # oldest first, so a chain is followed
            if old in rooms:
                rooms.add(new)
        return rooms
