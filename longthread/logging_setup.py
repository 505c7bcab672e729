"""Sets up logging, as text or as JSON lines, with no secret and no message text."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

_OURS = ("longthread", "bot", "adapters", "storage")


def start_logging(level: str, log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if log_format == "json" else TextLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in _OURS:
        logging.getLogger(package).setLevel(level.upper())


def fields_of(record: logging.LogRecord) -> dict[str, str]:
    """Libraries quote whole events, and exceptions their input. So of both, only the place is logged."""
    ours = record.name.partition(".")[0] in _OURS
    fields = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
        "message": record.getMessage()
        if ours
        else f"reported by {record.funcName} ({record.filename}:{record.lineno})",
    }
    if record.exc_info and record.exc_info[1]:
        fields["error"] = _trace(record.exc_info[1])
    return fields


def _trace(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)[::-1]
    places = " < ".join(f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames)
    cause = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return f"{type(error).__name__} at {places}" + (f"; from {_trace(cause)}" if cause else "")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(fields_of(record))


class TextLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = " ".join(fields_of(record).values())
        return "".join(character if character.isprintable() else " " for character in line)
