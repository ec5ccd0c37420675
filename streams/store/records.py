"""Reads reviews' private records one by one, with no arrays: quick to import, for the command line."""

from collections.abc import Sequence
from math import nan
from typing import Any, NamedTuple

from streams.store.connection import Store
from streams.store.layout import FACTS, HIDDEN, NO_RATING, RATING_UNITS, SEPARATOR, TALLY, VISIBLE
from streams.store.texts import decompress


class Record(NamedTuple):
    id: str
    item: str
    title: str
    author: bytes
    category: str
    rating: float
    created: float
    helpful: int  # without the votes of muted voters, as is `total`
    total: int
    up_only: bool
    revision: int
    visible: bool
    text: str


def read_records(store: Store, ids: Sequence[str]) -> list[Record]:
    """Those of the reviews that exist, hidden ones too, as they stood at one moment."""
    return list(map(Record, *read_columns(store, ids, hidden_too=True)))


def transposed(rows: Sequence[tuple[Any, ...]], width: int) -> list[list[Any]]:
    return list(map(list, zip(*rows, strict=True) if rows else [()] * width))


def read_columns(store: Store, ids: Sequence[str], hidden_too: bool = False) -> list[list[Any]]:
    """A list for each field of Record."""
    wanted = (VISIBLE, HIDDEN) if hidden_too else (VISIBLE,)
    key, rows, frames = store.state("review:"), [], []
    for review_id, stored in zip(ids, store.redis.mget([key + i for i in ids]) if ids else [], strict=True):
        if not stored or stored[0] not in wanted:
            continue
        status, _, up_only, _, helpful, total, up, down, _, _, _, _, revision, _, item_length = (
            TALLY.unpack_from(stored)
        )
        facts_at = TALLY.size + item_length
        _, rating, _, created, _, _, about_length = FACTS.unpack_from(stored, facts_at)
        text_at = facts_at + FACTS.size + about_length
        category, title, author = stored[text_at - about_length : text_at].split(SEPARATOR, 2)
        frames.append(stored[text_at:])
        rows.append(
            (
                review_id,
                stored[TALLY.size : facts_at].decode(),
                title.decode(),
                author,
                category.decode(),
                nan if rating == NO_RATING else rating / RATING_UNITS,
                created,
                helpful + up,
                total + up + down,
                bool(up_only and not down),
                revision,
                status == VISIBLE,
            )
        )
    return [*transposed(rows, len(Record._fields) - 1), decompress(frames)]
