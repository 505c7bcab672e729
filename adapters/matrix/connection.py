"""A connection to the homeserver: logging in, syncing, and retrying after faults."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from adapters.chat.retry import RetryLater, keep_trying
from adapters.matrix.client import Client, MatrixError
from adapters.matrix.encryption import Encryption
from adapters.matrix.login import CredentialStore, LoginRefused, log_in
from adapters.matrix.media import Media
from adapters.matrix.outbox import Outbox
from adapters.matrix.reading import MatrixChannels
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.sync import Sync
from adapters.matrix.typing_notices import TypingNotices
from bot.domain.errors import StorageError
from bot.ports.platform import KeyValueStore, Receiver

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 15.0
REFUSED_PAUSE_SECONDS = 300.0  # failed logins are limited too, and can lock an account


class Connection:
    """Owns the adapter's parts from `open` to `close`."""

    def __init__(
        self, settings: MatrixSettings, receiver: Receiver, key_values: KeyValueStore, data_dir: Path
    ) -> None:
        self._settings = settings
        self._credentials = CredentialStore(data_dir, settings.user_id)
        self._client = Client(settings.homeserver)
        self._encryption = Encryption(self._client)
        self._logged_in = False
        self._listening = False
        self._fault: str | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self.sync = Sync(settings, receiver, key_values, self._client, self._encryption)
        self.outbox = Outbox(self._client, self._encryption, self.sync.rooms)
        self.channels = MatrixChannels(settings, self._client, self.sync.rooms, self.sync.history)
        self.media = Media(self._client, self.outbox)
        self.notices = TypingNotices(self._client, settings.user_id)

    def trouble(self) -> str | None:
        return self._fault or (None if self._listening else "not listening yet")

    async def open(self) -> None:
        await self._keep_trying(self.sync.begin)
        await self.media.learn_limit()
        tasks = (
            self.outbox.keep_reacting(),
            self.sync.joining.keep_joining(),
            self.sync.identifying.keep_resolving(),
        )
        self._tasks = [asyncio.create_task(task) for task in tasks]

    async def listen(self) -> None:
        self._listening = True
        try:
            while True:  # after a fault it does not wait for news, so that recovery shows at once
                await self._keep_trying(lambda: self.sync.step(wait=self._fault is None))
        finally:
            self._listening = False

    async def close(self) -> None:
        try:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self.notices.close()
            with suppress(StorageError):  # an older checkpoint only means repeats
                await self.sync.save()
        finally:
            self._encryption.close()
            await self._client.close()

    async def _keep_trying(self, action: Callable[[], Awaitable[None]]) -> None:
        await keep_trying(lambda: self._attempt(action), _LONGEST_PAUSE_SECONDS)
        if self._fault:
            logger.info("Matrix works again")
        self._fault = None

    async def _attempt(self, action: Callable[[], Awaitable[None]]) -> None:
        try:
            await self._ensure_login()
            await action()
        except LoginRefused as error:
            self._retry_later(f"{error}. {error.remedy}", REFUSED_PAUSE_SECONDS)
        except MatrixError as error:
            self._logged_in &= error.status != 401
            self._retry_later(f"the homeserver gave {error}", error.wait)
        except StorageError:
            self._retry_later("the database takes no events")
        except OSError as error:
            self._retry_later(f"the login cannot be kept: {error}")
        except Exception as error:  # such as nio's key store on a full disk
            logger.exception("Matrix met an unexpected fault")
            self._retry_later(f"an unexpected {type(error).__name__}; see the log")

    async def _ensure_login(self) -> None:
        if not self._logged_in:
            device_id = await log_in(self._client, self._settings, self._credentials)
            await self._encryption.set_up(self._settings.user_id, device_id, self._credentials)
            self._logged_in = True

    def _retry_later(self, fault: str, seconds: float | None = None) -> NoReturn:
        if fault != self._fault:
            logger.warning("Matrix: %s", fault)
        self._fault = fault
        raise RetryLater(seconds)
