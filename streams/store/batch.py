"""Packs one poll's events as merge.lua takes them."""

from collections.abc import Iterator
from hashlib import blake2b

import zstandard

from streams.columns import Predictions
from streams.events import Event, ReviewEvent, VoteEvent
from streams.store import layout

# ballots.lua counts each mark apart. A muted vote shows in the counts but is not learned from.
_MARKS = {(True, False): b"u", (False, False): b"d", (True, True): b"U", (False, True): b"D"}
_RETRACTED = b"r"


def pack_predictions(predictions: Predictions) -> Iterator[bytes]:
    predicted, text_score = (
        (column * 1e6).round().clip(1, 999_999).astype(int).tolist()
        for column in (predictions.predicted, predictions.text_score)
    )
    heads = map(layout.PREDICTION.pack, predicted, text_score, predictions.critical.tolist())
    return map(bytes.__add__, heads, map(str.encode, predictions.topics))


class Batch:
    """`place` is an event's source and offset as one number; `time` is its record's timestamp."""

    def __init__(self, secret: bytes) -> None:
        self._hasher = blake2b(key=secret, digest_size=8)
        self._compress = zstandard.ZstdCompressor(level=1).compress
        self.review_events: list[ReviewEvent] = []
        self.authors: list[bytes] = []
        self.created: list[float] = []
        self.impossible_totals = 0
        self._reviews: list[bytes] = []
        self._deletes: list[bytes] = []
        self._totals: list[bytes] = []
        self._votes: list[bytes] = []

    def add_review(self, event: ReviewEvent, time: float, place: int) -> None:
        updated = time if event.updated_at is None else event.updated_at
        stamp = layout.STAMP.pack(updated, place)
        review_id = event.review_id.encode()
        if event.deleted or event.item_id is None:
            self._deletes += review_id, stamp
            return
        author = self._digest(event.author_id.encode()) if event.author_id else b""
        created = event.created_at
        head = layout.REVIEW_EVENT.pack(
            stamp,
            layout.HIDDEN if event.visible is False else layout.VISIBLE,
            bool(event.text_unchanged),
            layout.NO_RATING if event.rating is None else round(event.rating * layout.RATING_UNITS),
            -1 if created is None else created,
        )
        about = layout.SEPARATOR.join(((event.category or "").encode(), (event.title or "").encode(), author))
        text = self._compress(event.text.encode()) if event.text else b""
        self._reviews += review_id, head, event.item_id.encode(), about, text, b""
        self.review_events.append(event)
        self.authors.append(author)
        self.created.append(updated if created is None else created)
        if event.has_totals():
            self.add_totals(event, time, place)

    def add_totals(self, event: Event, time: float, place: int) -> None:
        if (totals := event.totals()) is None:
            self.impossible_totals += 1
            return
        stamp = layout.STAMP.pack(time if event.voted_at is None else event.voted_at, place)
        packed = layout.TOTALS_EVENT.pack(stamp, *totals, event.total_votes is None)
        self._totals += event.review_id.encode(), packed

    def add_vote(self, event: VoteEvent, time: float, place: int, voter: str, muted: bool) -> None:
        review_id = event.review_id.encode()
        stamp = layout.STAMP.pack(time if event.voted_at is None else event.voted_at, place)
        mark = _RETRACTED if event.helpful is None else _MARKS[event.helpful, muted]
        # With the review's id in the digest, nothing stored links one person's votes on two reviews.
        digest = self._digest(review_id + layout.SEPARATOR + voter.encode())
        self._votes += review_id, mark + stamp + digest

    def set_predictions(self, predictions: Predictions) -> None:
        """One for each of `review_events`."""
        self._reviews[5::6] = pack_predictions(predictions)

    def counts(self) -> dict[str, int]:
        """Events by kind, in the order of `arguments`."""
        pairs = {"deletes": self._deletes, "totals": self._totals, "votes": self._votes}
        return {"reviews": len(self.review_events)} | {kind: len(flat) // 2 for kind, flat in pairs.items()}

    def arguments(self) -> list[bytes]:
        return self._reviews + self._deletes + self._totals + self._votes

    def _digest(self, name: bytes) -> bytes:
        hasher = self._hasher.copy()
        hasher.update(name)
        return hasher.digest()
