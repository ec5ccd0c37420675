"""Reads reviews' private records one by one, with no arrays: quick to import, for the command line."""

from collections.abc import Iterator, Sequence
from math import nan
from struct import Struct
from typing import NamedTuple

import zstandard

from streams.store import layout
from streams.store.connection import Store

_HEAD = Struct(layout.TALLY.format + layout.FACTS.format[1:])
_TEXT_OFFSET = layout.ABOUT_LENGTH.size


class Record(NamedTuple):
    id: str
    item: str
    title: str
    text: str
    author: bytes
    category: str
    rating: float
    created: float
    helpful: int  # without the votes of muted voters, as is `total`
    total: int
    up_only: bool
    revision: int
    visible: bool


def read_records(store: Store, ids: Sequence[str]) -> Iterator[Record]:
    """Those of the reviews that exist, hidden ones too, as they stood at one moment."""
    key = store.state("review:")
    decompress = zstandard.ZstdDecompressor().decompress
    for review_id, stored in zip(ids, store.redis.mget([key + i for i in ids]) if ids else [], strict=True):
        if not stored or stored[0] == layout.ABSENT:
            continue
        (
            status, _, up_only, _, helpful, total, up, down, _, _, _, _,
            _, revision, rating, _, _, created, _, _, item_length,
        ) = _HEAD.unpack_from(stored)  # fmt: skip
        item_end = _HEAD.size + item_length
        text_at = item_end + _TEXT_OFFSET + layout.ABOUT_LENGTH.unpack_from(stored, item_end)[0]
        category, title, author = stored[item_end + _TEXT_OFFSET : text_at].split(layout.SEPARATOR, 2)
        yield Record(
            review_id,
            stored[_HEAD.size : item_end].decode(),
            title.decode(),
            decompress(stored[text_at:]).decode() if text_at < len(stored) else "",
            author,
            category.decode(),
            nan if rating == layout.NO_RATING else rating / layout.RATING_UNITS,
            created,
            helpful + up,
            total + up + down,
            up_only and not down,
            revision,
            status == layout.VISIBLE,
        )
