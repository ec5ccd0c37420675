"""The trainer's side of the store: its lease, the log of changed reviews, and publishing."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from threading import Lock
from typing import Any

import zstandard

from streams.store import layout
from streams.store.connection import Store
from streams.store.versions import checksum, read_chunks

_CHUNK_BYTES = 512 * 1024


@dataclass(frozen=True)
class Changes:
    new_text: dict[str, bool]  # by review id
    cursor: int
    missed: bool  # the log overflowed before it was read
    more: bool


def _ids(packed: bytes) -> list[str]:
    return [review_id.decode() for review_id in packed.split(layout.SEPARATOR)] if packed else []


def read_changes(store: Store, cursor: int, enough: int) -> Changes:
    """The reviews that changed after `cursor`, which counts changes: about `enough` of them, if there are."""
    new_text: dict[str, bool] = {}
    start, missed, entries_at_once = cursor, False, 4
    while cursor - start < enough:
        entries = store.redis.xrange(store.state("changes"), cursor + 1, count=entries_at_once)
        for entry_id, fields in entries:
            texts, other = _ids(fields[b"texts"]), _ids(fields[b"other"])
            expected, cursor = cursor + len(texts) + len(other), int(entry_id.partition(b"-")[0])
            missed |= cursor != expected
            new_text.update({i: False for i in other if i not in new_text} | dict.fromkeys(texts, True))
        if len(entries) < entries_at_once:
            return Changes(new_text, cursor, missed, more=False)
    return Changes(new_text, cursor, missed, more=True)


class Lease:
    """Every call but `acquire` raises Refused once another trainer has taken over."""

    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner, self._beat = store, owner, 0
        self._lock = Lock()  # `extend` comes from another thread

    def acquire(self) -> bool:
        self._call("acquire")
        return self._beat > 0

    def renew(self, report: Mapping[str, float | None]) -> None:
        self._call("renew", json.dumps(report))

    def extend(self) -> None:
        self._call("extend")

    def spare(self, versions: list[int]) -> None:
        """Keep these versions however old they get."""
        self._call("spare", *versions)

    def release(self) -> None:
        self._call("release")

    def checkpoint(self) -> tuple[int, list[str]]:
        """Where the last trainer had read to when it last published, and the reviews that it remembered."""
        cursor = self._store.redis.hget(self._store.state("site"), "trained")
        try:
            remembered = _ids(zstandard.decompress(read_chunks(self._store, "replay")))
        except (zstandard.ZstdError, UnicodeDecodeError):  # none yet, or damaged: new votes fill the buffer
            remembered = []
        return int(cursor or 0), remembered

    def publish(
        self, cursor: int, remembered: list[str], model: bytes | None, summary: Mapping[str, Any]
    ) -> None:
        """Store a checkpoint and, in the same step, any model as the next version."""
        self._upload("replay", zstandard.compress(layout.SEPARATOR.join(map(str.encode, remembered)), 1))
        description = ""
        if model:
            self._upload("model", model)
            description = json.dumps(
                {"published_at": time.time(), "checksum": checksum(model), "summary": summary}
            )
        self._call("publish", cursor, description)

    def _upload(self, name: str, data: bytes) -> None:
        for start in range(0, len(data), _CHUNK_BYTES):
            self._call("upload", name, data[start : start + _CHUNK_BYTES])

    def _call(self, action: str, *arguments: bytes | str | int) -> None:
        with self._lock:
            self._beat = self._store.run("lease", [action, self._owner, self._beat, *arguments]) or 0
