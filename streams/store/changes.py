"""Reads the log of changed reviews that changes.lua keeps for the trainer."""

from collections.abc import Callable
from dataclasses import dataclass

from streams.store.connection import Store
from streams.store.layout import SEPARATOR

_ENTRIES_AT_ONCE = 4

# Of a new review: by whether it has votes, how many new ones follow it, and how many of those have votes.
Wanted = Callable[[bool, int, int], object]


@dataclass(frozen=True)
class Changes:
    new_text: dict[str, bool]  # by review id
    cursor: int
    missed: bool  # the log overflowed before it was read
    more: bool


def split_ids(packed: bytes) -> list[str]:
    return list(map(bytes.decode, packed.split(SEPARATOR))) if packed else []


def read_changes(store: Store, cursor: int, enough: int, wanted: Wanted) -> Changes:
    """The reviews that changed after `cursor`, which counts changes: about `enough` of them, if there are."""
    new, new_voted = (int(n or 0) for n in store.redis.hmget(store.state("site"), "new", "new_voted"))
    new_text: dict[str, bool] = {}
    start, missed = cursor, False
    while cursor - start < enough:
        entries = store.redis.xrange(store.state("changes"), cursor + 1, count=_ENTRIES_AT_ONCE)
        for entry_id, fields in entries:
            voted, unvoted, texts, other = (
                split_ids(fields[k]) for k in (b"voted", b"unvoted", b"texts", b"other")
            )
            expected = cursor + len(voted) + len(unvoted) + len(texts) + len(other)
            cursor = int(entry_id.partition(b"-")[0])
            missed |= cursor != expected
            following = new - int(fields[b"new"]), new_voted - int(fields[b"new_voted"])
            if wanted(True, *following):
                texts += voted
            if wanted(False, *following):
                texts += unvoted
            new_text.update({i: False for i in other if i not in new_text} | dict.fromkeys(texts, True))
        if len(entries) < _ENTRIES_AT_ONCE:
            return Changes(new_text, cursor, missed, more=False)
    return Changes(new_text, cursor, missed, more=True)
