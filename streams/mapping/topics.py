"""Parsers for topics whose records are in a site's own fields, or are Debezium's change events."""

from collections.abc import Mapping, Sequence

from streams.events import (
    ReviewEvent,
    ReviewParser,
    VoteEvent,
    VoteParser,
    parse_review,
    parse_vote,
    review_event,
    vote_event,
)
from streams.mapping import debezium as changes
from streams.mapping.fields import REVIEW_FIELDS, VOTE_FIELDS, FieldMap, check_fields, json_row


def review_parser(fields: Mapping[str, str], debezium: bool) -> ReviewParser:
    sources = _sources(fields, REVIEW_FIELDS)
    if debezium:
        return changes.ReviewChanges(sources).parse
    if not fields:
        return parse_review
    field_map = FieldMap(sources)

    def parse(key: bytes | None, value: bytes | None) -> ReviewEvent:
        return parse_review(key, None) if value is None else review_event(field_map.apply(json_row(value)))

    return parse


def vote_parser(fields: Mapping[str, str], debezium: bool) -> VoteParser:
    sources = _sources(fields, VOTE_FIELDS)
    if debezium:
        return changes.VoteChanges(sources).parse
    if not fields:
        return parse_vote
    field_map = FieldMap(sources)

    def parse(key: bytes | None, value: bytes | None) -> VoteEvent:
        return parse_vote(key, None) if value is None else vote_event(field_map.apply(json_row(value)))

    return parse


def _sources(fields: Mapping[str, str], known: Sequence[str]) -> dict[str, str]:
    """A field that is not mapped keeps its own name. No alias is tried: nobody watches a daemon guess."""
    check_fields(fields, known)
    return {field: field for field in known if field not in fields.values()} | dict(fields)
