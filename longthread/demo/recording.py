"""Runs the bot as `longthread run` does, and writes down the recalled excerpts that reach the model."""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path

from adapters.llm.client import ModelClient
from bot.domain.llm import Completion, Request, Try
from longthread.config_file import ConfigError, load_config
from longthread.demo.chat_template import EXCERPTS_HEADING
from longthread.logging_setup import start_logging
from longthread.service import serve


class RecordingClient(ModelClient):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file

    async def complete(
        self, request: Request, on_text: Callable[[str], None], tries: list[Try] | None = None
    ) -> Completion:
        completion = await super().complete(request, on_text, tries)
        _, found, excerpts = request.messages[-1].text.rpartition(EXCERPTS_HEADING)
        if found:
            self._file.write_text(EXCERPTS_HEADING + excerpts, encoding="utf-8")
        return completion


def main(config_file: Path, excerpts_file: Path) -> None:
    try:
        config = load_config(config_file)
    except ConfigError as error:
        sys.exit("\n".join(error.faults))
    start_logging(config.log_level, config.log_format)
    asyncio.run(serve(config, ["matrix"], RecordingClient(excerpts_file)))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
