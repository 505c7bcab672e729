"""The person's side of a direct chat with the bot: as little of a Matrix client as the terminal needs."""

import json
import uuid
from typing import Any

import httpx

_API = "/_matrix/client/v3"
_FILTER = json.dumps({"room": {"timeline": {"limit": 100}}})


class Room:
    def __init__(self, client: httpx.Client, access_token: str, bot_id: str) -> None:
        self._client = client
        self._headers = {"Authorization": f"Bearer {access_token}"}
        self._bot_id = bot_id
        self._position: dict[str, str] = {}
        invitation = {"invite": [bot_id], "is_direct": True, "preset": "trusted_private_chat"}
        self.id: str = self._call("POST", "/createRoom", json=invitation)["room_id"]

    def has_bot(self) -> bool:
        return self._bot_id in self._call("GET", f"/rooms/{self.id}/joined_members")["joined"]

    def send(self, text: str) -> str:
        """Gives the message's id."""
        path = f"/rooms/{self.id}/send/m.room.message/{uuid.uuid4()}"
        return str(self._call("PUT", path, json={"msgtype": "m.text", "body": text})["event_id"])

    def news(self, wait_seconds: float) -> dict[str, str]:
        """The text of each message that the bot sent or edited since the last call; "" if it removed it."""
        query = {"filter": _FILTER, "timeout": round(wait_seconds * 1000), **self._position}
        batch = self._call("GET", "/sync", params=query)
        self._position = {"since": batch["next_batch"]}
        room = batch.get("rooms", {}).get("join", {}).get(self.id, {})
        texts: dict[str, str] = {}
        for event in room.get("timeline", {}).get("events", []):
            content = event["content"]
            if event["sender"] != self._bot_id:
                continue
            if event["type"] == "m.room.redaction":
                texts[content.get("redacts") or event["redacts"]] = ""
            elif "m.new_content" in content:
                texts[content["m.relates_to"]["event_id"]] = content["m.new_content"]["body"]
            elif "body" in content:
                texts[event["event_id"]] = content["body"]
        return texts

    def _call(self, method: str, path: str, **request: Any) -> Any:
        response = self._client.request(method, _API + path, headers=self._headers, **request)
        return response.raise_for_status().json()
