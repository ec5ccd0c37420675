"""One line per log record on standard error, as text or as JSON."""

import json
import logging
from datetime import UTC, datetime

from worker.printing import printable


class _Lines(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, role, message = record.levelname.lower(), record.threadName, super().format(record)
        if self._as_json:
            return json.dumps({"time": time, "level": level, "role": role, "message": message})
        return f"{time} {level:7} {role:7} {printable(message)}"


class _NoRepeats(logging.Filter):
    """A role is built anew at every retry, and would say the same each time."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[str, str] = {}  # by module

    def filter(self, record: logging.LogRecord) -> bool:
        repeated = self._last.get(record.name) == record.getMessage()
        self._last[record.name] = record.getMessage()
        return not (repeated and record.name.startswith("worker.roles"))


def set_up_logging(as_json: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(as_json))
    handler.addFilter(_NoRepeats())
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("worker").setLevel(logging.INFO)
