"""The state of a whole deployment in one read, for `reqe status` and the metrics."""

import json
from dataclasses import dataclass

from streams.store.connection import Store


@dataclass(frozen=True)
class Overview:
    exists: bool
    reviews: int
    items: int
    waiting_votes: int
    dropped_votes: int
    dead_letters: int
    lag: int | None  # as an ingest worker last saw it
    lag_age: float | None
    model: int
    model_age: float | None
    held: bool
    trainer: bool
    untrained_changes: int
    accuracy: dict[str, float | None]
    stale_items: int  # scored by an older model
    refresh_backlog: int  # all that the refresh has to do: items, edited reviews and first pages
    gaps: dict[str, str]


def read_overview(store: Store) -> Overview:
    key, read = store.state, store.redis.pipeline(transaction=False)  # a full Redis refuses MULTI
    epoch = int(store.redis.hget(key("site"), "epoch") or 0)
    read.time().hget(store.public("status"), "model").hgetall(key("site")).hget(key("lease"), "deadline")
    read.hgetall(key("versions")).hgetall(key("gaps")).zcard(key("sweep"))
    read.zcount(key("sweep"), "-inf", f"({epoch}")
    read.zcard(key("urgent")).hlen(key("cursors")).scard(key("redo")).scard(key("active"))
    (seconds, micros), model, site, lease, versions, gaps, items, *backlog = read.execute()
    now = seconds + micros / 1e6

    def number(field: bytes) -> int:
        return int(site.get(field, 0))

    return Overview(
        exists=model is not None,
        reviews=number(b"reviews"),
        items=items,
        waiting_votes=number(b"waiting"),
        dropped_votes=number(b"dropped_votes"),
        dead_letters=number(b"dead_letters"),
        lag=number(b"lag") if b"lag" in site else None,
        lag_age=now - number(b"lag_at") if b"lag" in site else None,
        model=int(model or 0),
        model_age=now - json.loads(versions[model])["published_at"] if model in versions else None,
        held=b"held" in site,
        trainer=float(lease or 0) > now,
        untrained_changes=number(b"changes") - number(b"trained"),
        accuracy=json.loads(site.get(b"report", "{}")),
        stale_items=backlog[0],
        refresh_backlog=sum(backlog),
        gaps={name.decode(): what.decode() for name, what in gaps.items()},
    )


def acknowledge_gaps(store: Store, names: list[str]) -> None:
    if names:
        store.redis.hdel(store.state("gaps"), *names)
