"""Today's process, on a release's data_dir and a real Synapse.

The homeserver is a new one, with the same account and device. So its address, the access token and the
room's id are put in the place of the recorded ones. All keys are the release's.
"""

import json
from unittest.mock import Mock, patch

import pytest

from tests.support.bot import Process, write_config
from tests.support.matrix import PASSWORD, MatrixChat
from tests.upgrade.dumps import RELEASES, SERVER, load_sqlite


def restore(recorded, data_dir, replacements):
    for path in filter(lambda path: path.is_file(), recorded.rglob("*")):
        text, target = path.read_text(encoding="utf-8"), data_dir / path.relative_to(recorded)
        for old, new in replacements.items():
            text = text.replace(old, new)
        if path.suffix == ".sql":
            load_sqlite(target.with_suffix(""), text)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8")


def public_keys(answer, user):
    devices = {device: found["keys"] for device, found in answer["device_keys"][user].items()}
    return devices, answer["master_keys"][user]["keys"], answer["self_signing_keys"][user]["keys"]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
async def test_the_data_dir_keeps_its_device_and_still_decrypts(release, homeserver, endpoint, tmp_path):
    recorded = json.loads((release / "matrix.json").read_bytes())
    login = json.loads(next(release.rglob("login.json")).read_bytes())
    with patch("tests.support.matrix.uuid", Mock(uuid4=lambda: Mock(hex=recorded["tag"]))):
        chat = MatrixChat(homeserver, encrypted=True)  # the tag makes the user ids
    try:
        await chat.open()
        await chat.as_bot("POST", "join", chat.room, body={})
        who = {"type": "m.id.user", "user": chat.bot}
        request = {"type": "m.login.password", "identifier": who, "password": PASSWORD}
        session = await chat.as_bot("POST", "login", body=request | {"device_id": login["device_id"]})
        replacements = {SERVER: homeserver.url, recorded["room"]: chat.room}
        replacements[login["access_token"]] = session["access_token"]
        restore(release / "data_dir", tmp_path / "data", replacements)
        devices = await chat.as_bot("GET", "devices")

        async with Process(write_config(tmp_path, chat.config, endpoint, cleanup={"idle_days": 0})):
            ann = chat.members["ann"]
            # Only the recorded store has the key to this message.
            path = ("rooms", chat.room, "send", "m.room.encrypted", "sealed")
            thread = (await ann.call("PUT", *path, body=recorded["sealed"]))["event_id"]
            await chat.sees(thread, "Noted.")
            assert "Sealed before the upgrade" in endpoint.requests[0].last
            await chat.ask(thread, "And with a new key?", "Noted.")

        keys = await ann.call("POST", "keys", "query", body={"device_keys": {chat.bot: []}})
        assert public_keys(keys, chat.bot) == public_keys(recorded["keys"], chat.bot)
        assert len((await chat.as_bot("GET", "devices"))["devices"]) == len(devices["devices"])
    finally:
        await chat.close()
