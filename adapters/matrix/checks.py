"""What `longthread doctor` finds out about the [matrix] table."""

from collections.abc import Sequence
from pathlib import Path

from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.fields import list_at, text_at
from adapters.matrix.identity import Identity
from adapters.matrix.login import CredentialStore, LoginRefused, log_in
from adapters.matrix.settings import MatrixSettings
from bot.domain.findings import Finding

_SUBJECT = "Matrix"
_SECONDS = 10


async def check(settings: MatrixSettings, data_dir: Path, channels: Sequence[str] = ()) -> list[Finding]:
    """A login that this has to make is kept for the bot, so no device is left over."""
    client = Client(settings.homeserver)
    try:
        if fault := await _homeserver_fault(client):
            return [fault]
        credentials = CredentialStore(data_dir, settings.user_id)
        credentials.load()
        saved_token = credentials.secrets.access_token
        device_id = await log_in(client, settings, credentials)
        findings = [Finding(_SUBJECT, f"logged in as {settings.user_id}, device {device_id}")]
        if client.access_token == saved_token and settings.password:
            findings.append(Finding(_SUBJECT, "the saved login works, so the password was not tried"))
        findings += await _key_faults(client, settings, credentials, device_id)
        return (
            findings
            + await _room_faults(client, [*settings.rooms, *channels])
            + await _not_joined(client, channels)
        )
    except LoginRefused as error:
        return [Finding(_SUBJECT, str(error), error.remedy)]
    except MatrixError as error:
        remedy = f"Try again in {error.wait:.0f} s." if error.wait else "See the homeserver's log."
        return [Finding(_SUBJECT, f"the homeserver gave {error}", remedy)]
    except OSError as error:
        return [Finding(_SUBJECT, f"the login cannot be kept: {error}", "Make data_dir writable.")]
    finally:
        await client.close()


async def _homeserver_fault(client: Client) -> Finding | None:
    try:
        if list_at(await client.call("GET", "/_matrix/client/versions", seconds=_SECONDS), "versions"):
            return None
    except MatrixError as error:
        if error.status == 0 or error.status >= 500:
            text = f"{client.homeserver} cannot be reached: {error}"
            return Finding(_SUBJECT, text, "Check homeserver, and that the server is running.")
    try:
        hint = await client.call("GET", "/.well-known/matrix/client", seconds=_SECONDS)
    except MatrixError:
        hint = {}
    address = text_at(hint, "m.homeserver", "base_url")
    remedy = (
        f'Set homeserver = "{address}".' if address else "Set homeserver to the address that apps connect to."
    )
    return Finding(_SUBJECT, f"{client.homeserver} is not a Matrix homeserver", remedy)


async def _key_faults(
    client: Client, settings: MatrixSettings, credentials: CredentialStore, device_id: str
) -> list[Finding]:
    identity = await Identity.look_up(client, settings.user_id, device_id, credentials.secrets)
    findings = []
    if identity.device_key and not credentials.holds(identity.device_key):
        text = f"encrypted rooms will not work: the keys of device {device_id} are not in data_dir"
        findings.append(Finding(_SUBJECT, text, "Set password and remove access_token, or use a new token."))
    if identity.foreign:
        text = "strict clients will not trust the bot: another app made this account's cross-signing identity"
        remedy = "Restore the bot's data_dir, or give it a new account that no app has logged in to."
        findings.append(Finding(_SUBJECT, text, remedy))
    if findings:
        return findings
    if not identity.device_key:
        return [Finding(_SUBJECT, "the device has no keys yet: the bot makes and signs them when it starts")]
    if not identity.has_signed_device:
        text = f"strict clients will not trust the bot: device {device_id} is not signed"
        remedy = "Restart the bot, which signs it. If it cannot, its log says why."
        return [Finding(_SUBJECT, text, remedy)]
    return [Finding(_SUBJECT, "the device is signed")]


async def _room_faults(client: Client, rooms: Sequence[str]) -> list[Finding]:
    findings = []
    for address in dict.fromkeys(room for room in rooms if room.startswith("#")):
        try:
            await client.room_at(address)
        except MatrixError as error:
            text = f"no room has the address {address} ({error})"
            findings.append(Finding(_SUBJECT, text, "Correct it in the config, or use the room's id."))
    return findings


async def _not_joined(client: Client, channels: Sequence[str]) -> list[Finding]:
    if not (rooms := [room for room in channels if room.startswith("!")]):
        return []
    joined = list_at(await client.call("GET", route("joined_rooms")), "joined_rooms")
    remedy = "If the id is wrong, the room that you mean goes without them. Else invite the bot."
    return [
        Finding(_SUBJECT, f"{room} has rules or a budget, but the bot is not in it", remedy, optional=True)
        for room in rooms
        if room not in joined
    ]
