"""Staying logged in, and what `doctor` says when that fails."""

import sqlite3
from contextlib import closing
from unittest.mock import AsyncMock, patch

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from adapters.matrix.checks import check
from adapters.matrix.client import MatrixError
from adapters.matrix.identity import Identity
from adapters.matrix.login import CredentialStore
from adapters.matrix.settings import MatrixSettings
from bot.domain.cards import Card
from longthread.demo.processes import free_port
from tests.support.matrix import PASSWORD, MatrixChat
from tests.support.matrix_adapter import Adapter
from tests.support.waiting import until


async def test_after_a_revoked_token_the_bot_is_back_as_a_new_signed_device(encrypted):
    chat, place = encrypted.chat, await encrypted.thread()
    await encrypted.reply(place).finish(Card(text="before"))
    before = await encrypted.keys()

    await chat.as_bot("POST", "logout", "all")
    await chat.say(None, "this ends the bot's waiting sync")
    await encrypted.reply(place).finish(Card(text="after"))
    await until(lambda: encrypted.platform.trouble() is None)

    after = await encrypted.keys()
    assert after["master_keys"] == before["master_keys"]
    ((device_id, device),) = after["device_keys"][chat.bot].items()
    assert device_id not in before["device_keys"][chat.bot]
    assert after["self_signing_keys"][chat.bot]["keys"].keys() <= device["signatures"][chat.bot].keys()
    await chat.sees(place.thread, "after")


async def test_after_an_expired_token_the_bot_keeps_its_device(homeserver, tmp_path):
    adapter = Adapter(MatrixChat(homeserver, encrypted=False), tmp_path)
    account = adapter.chat.bot_account
    with closing(sqlite3.connect(homeserver.database, timeout=30)) as database, database:
        expiry = "UPDATE access_tokens SET valid_until_ms = 1 WHERE token = ?"
        database.execute(expiry, [account["access_token"]])
    credentials = CredentialStore(tmp_path, account["user_id"])
    credentials.save(
        homeserver=homeserver.url, device_id=account["device_id"], access_token=account["access_token"]
    )

    async with adapter.running():
        credentials.load()
    assert credentials.secrets.device_id == account["device_id"]
    assert credentials.secrets.access_token != account["access_token"]
    assert {path.stat().st_mode & 0o777 for path in credentials.folder.iterdir()} == {0o600}


async def test_without_a_password_a_revoked_token_is_named_as_the_trouble(matrix_chat, tmp_path):
    chat, adapter = matrix_chat, Adapter(matrix_chat, tmp_path)
    adapter.configure(password=None, access_token=chat.bot_account["access_token"])
    async with adapter.running():
        await chat.welcome()
        await chat.as_bot("POST", "logout")
        await chat.say(None, "this ends the bot's waiting sync")
        await until(lambda: "wrong, revoked or expired" in (adapter.platform.trouble() or ""))


@pytest.fixture
def doctor(homeserver, tmp_path):
    chat = MatrixChat(homeserver, encrypted=False)

    async def faults(folder="data", **changes):
        findings = await check(MatrixSettings(**chat.settings | changes), tmp_path / folder)
        return " ".join(f"{finding.text}. {finding.remedy}" for finding in findings if finding.remedy)

    faults.chat = chat
    return faults


async def test_doctor_explains_a_wrong_login(doctor, homeserver, tmp_path):
    assert "does not accept the password" in await doctor(password=PASSWORD.upper())
    assert "wrong, revoked or expired" in await doctor(password=None, access_token="nonsense")
    token = doctor.chat.bot_account["access_token"]
    assert f'Set user_id = "{doctor.chat.bot}"' in await doctor(user_id="@x:localhost", access_token=token)
    assert "no room has the address #typo:localhost" in await doctor(rooms=["#typo:localhost"])
    assert await doctor() == ""

    next(tmp_path.glob("data/matrix/*/login.json")).write_text("{")
    assert "login.json is damaged" in await doctor()
    (tmp_path / "file").touch()
    assert "Make data_dir writable" in await doctor("file")


async def test_doctor_explains_a_wrong_address(doctor, homeserver):
    assert "cannot be reached" in await doctor(homeserver=f"http://127.0.0.1:{free_port()}")
    assert "is not a Matrix homeserver" in await doctor(homeserver=f"{homeserver.url}/chat")

    async def hint(_):
        return web.json_response({"m.homeserver": {"base_url": homeserver.url}})

    website = web.Application()
    website.router.add_get("/.well-known/matrix/client", hint)
    async with Server(website) as server:
        assert f'Set homeserver = "{homeserver.url}"' in await doctor(homeserver=str(server.make_url("")))


async def test_an_identity_is_never_replaced_and_doctor_says_what_follows(doctor, tmp_path):
    chat = doctor.chat
    token = {"password": None, "access_token": chat.bot_account["access_token"]}
    first = Adapter(chat, tmp_path / "data")
    first.configure(**token)
    async with first.running():
        identity = (await first.keys())["master_keys"]
    assert await doctor(**token) == ""
    assert "encrypted rooms will not work" in await doctor("lost", **token)

    async with Adapter(chat, tmp_path / "elsewhere").running() as second:
        assert (await second.keys())["master_keys"] == identity != {}
    assert "strict clients will not trust the bot" in await doctor("elsewhere")


async def test_doctor_finds_a_device_that_is_not_signed_and_a_restart_signs_it(doctor, tmp_path):
    with patch.object(Identity, "sign_device", AsyncMock(side_effect=MatrixError(401))):
        async with Adapter(doctor.chat, tmp_path / "data").running():
            assert "is not signed. Restart the bot" in await doctor()
    async with Adapter(doctor.chat, tmp_path / "data").running():
        assert await doctor() == ""
