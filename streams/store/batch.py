"""Packs one poll's events as merge.lua takes them."""

from hashlib import blake2b
from typing import Any

from streams.columns import Predictions
from streams.events import Event, ReviewEvent, VoteEvent
from streams.store import layout
from streams.store.layout import HIDDEN, NO_RATING, RATING_UNITS, SEPARATOR, STAMP, VISIBLE
from streams.store.texts import compress

# ballots.lua counts each mark apart. A muted vote shows in the counts but is not learned from.
_MARKS = {True: "uU", False: "dD", None: "rr"}
_FILLED_LATER = (False,) * 5  # a review's text and its prediction


def prediction_columns(predictions: Predictions) -> list[list[Any]]:
    """Each review's predicted and text_score in millionths, whether it is critical, and its topics."""
    predicted, text_score = (
        (column * 1e6).round().clip(1, 999_999).astype(int).tolist()
        for column in (predictions.predicted, predictions.text_score)
    )
    return [predicted, text_score, predictions.critical.astype(int).tolist(), predictions.topics]


class Batch:
    """`place` is an event's source and offset as one number; `time` is its record's timestamp."""

    def __init__(self, secret: bytes) -> None:
        self._hasher = blake2b(key=secret, digest_size=8)
        self.review_events: list[ReviewEvent] = []
        self.authors: list[bytes] = []
        self.created: list[float] = []
        self.impossible_totals = 0
        # The arguments of merge_rule.lua's functions, flat, since Lua decodes small lists slowly.
        self._reviews: list[object] = []
        self._deletes: list[object] = []
        self._totals: list[object] = []
        self._votes: list[object] = []

    def add_review(self, event: ReviewEvent, time: float, place: int) -> None:
        updated = time if event.updated_at is None else event.updated_at
        stamp = STAMP.pack(updated, place)
        if event.deleted:
            self._deletes += event.review_id, stamp
            return
        author = self._digest(event.author_id.encode()) if event.author_id else b""
        created, rating = event.created_at, event.rating
        self._reviews += (
            event.review_id,
            stamp,
            HIDDEN if event.visible is False else VISIBLE,
            event.item_id,
            NO_RATING if rating is None else round(rating * RATING_UNITS),
            created is not None and created,
            SEPARATOR.join(((event.category or "").encode(), (event.title or "").encode(), author)),
            *_FILLED_LATER,
        )
        self.review_events.append(event)
        self.authors.append(author)
        self.created.append(updated if created is None else created)
        if event.has_totals():
            self.add_totals(event, time, place)

    def add_totals(self, event: Event, time: float, place: int) -> None:
        if (totals := event.totals()) is None:
            self.impossible_totals += 1
            return
        stamp = STAMP.pack(time if event.voted_at is None else event.voted_at, place)
        self._totals += event.review_id, stamp, *totals, 1 if event.total_votes is None else 0

    def add_vote(self, event: VoteEvent, time: float, place: int, voter: str, muted: bool) -> None:
        stamp = STAMP.pack(time if event.voted_at is None else event.voted_at, place)
        # With the review's id in the digest, nothing stored links one person's votes on two reviews.
        digest = self._digest(event.review_id.encode() + SEPARATOR + voter.encode())
        self._votes += event.review_id, stamp, _MARKS[event.helpful][muted], digest

    def set_predictions(self, predictions: Predictions) -> None:
        """One for each of `review_events`. This completes their fields."""
        events = self.review_events
        texts = compress([(event.text or "").encode() for event in events])
        kept = [not event.text_unchanged and text for event, text in zip(events, texts, strict=True)]
        width = layout.EVENT_WIDTHS["reviews"]
        for place, column in enumerate([kept, *prediction_columns(predictions)], width - len(_FILLED_LATER)):
            self._reviews[place::width] = column

    def counts(self) -> dict[str, int]:
        return {kind: len(fields) // layout.EVENT_WIDTHS[kind] for kind, fields in self._by_kind().items()}

    def packed(self) -> bytes:
        return layout.for_lua(self._by_kind())

    def _by_kind(self) -> dict[str, list[object]]:
        return dict(
            zip(layout.EVENT_WIDTHS, (self._reviews, self._deletes, self._totals, self._votes), strict=True)
        )

    def _digest(self, name: bytes) -> bytes:
        hasher = self._hasher.copy()
        hasher.update(name)
        return hasher.digest()
