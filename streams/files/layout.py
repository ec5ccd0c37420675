"""What one file's rows mean: its columns, its date order and its rating scale."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from itertools import islice

from streams.errors import BadEvent, ReqeError
from streams.events import ReviewEvent, VoteEvent, review_event, vote_event
from streams.files.source import Source
from streams.mapping import values
from streams.mapping.aliases import columns_of, holds_votes, listing, match_columns
from streams.mapping.dates import DateReader, readings
from streams.mapping.fields import (
    REVIEW_FIELDS,
    TIME_FIELDS,
    VOTE_FIELDS,
    FieldMap,
    Row,
    check_fields,
    value_at,
)

_SAMPLE_ROWS = 1000
# Not the votes: a later export of the same review has more.
_REVIEW_IDENTITY = ("item_id", "author_id", "created_at", "rating", "title", "text")


class Layout:
    def __init__(self, source: Source, chosen: Mapping[str, str], date_order: str | None, item: str | None):
        """`item` is the item of all reviews, should the file have no column for it."""
        self._source = source
        self._chosen = chosen
        self._item = item
        self._dates = DateReader(date_order, self._date_order)
        self._columns: dict[str, None] = {}  # a set, in the file's order
        self.keys: set[str] = set()
        for _, row in islice(source.rows(), _SAMPLE_ROWS):
            if not isinstance(row, BadEvent):
                self._note_columns(row)
        self.votes = holds_votes(self._columns, chosen)
        check_fields(chosen, VOTE_FIELDS if self.votes else REVIEW_FIELDS)
        self._sources: dict[str, str] = {}
        if self._columns:
            self._match()
            self._check_columns()

    def describe(self) -> str:
        """The mapping, as --map would state it."""
        pairs = [field if source == field else f"{field}={source}" for field, source in self._sources.items()]
        if not self.votes and "item_id" not in self._sources:
            pairs.append(f"item_id from the file's name ({self._item})")
        if "review_id" not in self._sources:
            pairs.append("review_id from each row's content")
        return f"{'votes' if self.votes else 'reviews'} with {', '.join(pairs)}"

    def widen(self, row: Row) -> bool:
        """Takes in keys that JSON rows have left out so far. Says whether they add a field."""
        known = len(self._sources)
        self._note_columns(row)
        self._match()
        return len(self._sources) > known

    def event(self, row: Row, number: int) -> ReviewEvent | VoteEvent:
        """Raises BadEvent."""
        fields = self._map.apply(row)
        if self.votes:
            if fields.get("voter_id") is None and fields.get("vote_id") is None:
                fields["vote_id"] = _digest(number, fields.get("review_id"), fields.get("voted_at"))
            return vote_event(fields)
        if "item_id" not in self._sources:
            fields["item_id"] = self._item
        if self._blank_is_no_votes and fields.get("helpful_votes") is None:
            fields["helpful_votes"] = 0
        has_id = fields.get("review_id") is not None or fields.get("deleted")
        event = review_event(fields if has_id else fields | {"review_id": "unknown"})
        if event.rating == 0 and event.rating is not False and self._has_five_stars:
            event.rating = None
        if not has_id:
            event.review_id = _content_id(event)
        return event

    def _note_columns(self, row: Row) -> None:
        self.keys.update(row)
        self._columns.update(dict.fromkeys(columns_of(row)))

    def _match(self) -> None:
        self._sources = match_columns(self._columns, self._chosen, self.votes) | self._sources
        self._map = FieldMap(self._sources, self._dates.seconds, self._source.decimal_mark)
        # Sites that show only up-votes leave out a zero. In reqe's own column, a blank says nothing.
        self._blank_is_no_votes = self._sources.get(
            "helpful_votes", "helpful_votes"
        ) != "helpful_votes" and not self._sources.keys() & {"total_votes", "unhelpful_votes"}

    def _check_columns(self) -> None:
        found = self._sources.keys() | self._chosen
        if self.votes:
            return
        if not found & {"text", "deleted"} and not {"review_id", "item_id"} <= set(self._columns):
            raise ReqeError(f"no column holds the text. Name it: --map text=COLUMN. {listing(self._columns)}")
        if "item_id" not in self._sources and self._item is None and "deleted" not in found:
            raise ReqeError(
                f"no column holds the item. Name it: --map item_id=COLUMN. {listing(self._columns)}"
            )

    def _cells(self, *fields: str) -> Iterator[object]:
        """All that the file has for these fields, in a pass of its own."""
        paths = [self._map.paths[field] for field in fields if field in self._map.paths]
        for _, row in self._source.rows():
            if not isinstance(row, BadEvent):
                yield from (value_at(row, path) for path in paths)

    @cached_property
    def _has_five_stars(self) -> bool:
        """Whether 0 means "not rated". On a scale of 0 and 1, or up to 10, it is a rating."""
        ratings = set()
        for cell in self._cells("rating"):
            with suppress(ValueError):
                ratings.add(values.rating(cell) or 0)
        return min(ratings) >= 0 and 1 < max(ratings) <= 5

    def _date_order(self, day: str) -> str:
        """The one order that fits all of the file's dates."""
        orders = {"dmy", "mdy", "ymd"}
        for cell in self._cells(*TIME_FIELDS):
            if type(cell) is str and (possible := readings(cell.strip())):
                orders &= possible.keys()
        if len(orders) == 1:
            return orders.pop()
        if "." in day and "dmy" in orders:  # where dates have dots, the day comes first
            return "dmy"
        others = "no other date settles it" if orders else "the other dates disagree"
        raise ReqeError(
            f"in {day} the day cannot be told from the month, and {others}."
            " Add --date-order dmy (day first), mdy (month first) or ymd"
        )


def _content_id(event: ReviewEvent) -> str:
    if not (event.text or event.title or event.created_at is not None or event.rating is not None):
        raise BadEvent("has no id, text, rating or date")
    return _digest(*(getattr(event, field) or "" for field in _REVIEW_IDENTITY))


def _digest(*parts: object) -> str:
    # The letter keeps a spreadsheet from taking the id for a number.
    return "h" + blake2b("\0".join(map(str, parts)).encode(), digest_size=10).hexdigest()
