"""Sends a file's events to Kafka, dated so that an old file never overwrites newer events."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from kafka.errors import KafkaError
from pydantic_core import to_json

from streams.errors import ReqeError
from streams.events import ReviewEvent, VoteEvent
from streams.kafka.clients import Cluster

# The reviews are the only copy from which a lost Redis can be refilled.
KEEP_FOR_GOOD = {"retention.ms": "-1", "retention.bytes": "-1"}
# kafka-python buffers without limit, so the sender waits for the broker after this much.
_WINDOW_BYTES = 4 * 2**20


def dated(event: ReviewEvent | VoteEvent, as_of: float) -> dict[str, Any]:
    """The event's fields with every time stated. One left out would default to the time of the import."""
    fields = {name: value for name, value in vars(event).items() if value is not None}
    if isinstance(event, ReviewEvent):
        fields.setdefault("updated_at", fields.get("created_at", as_of))
    elif not event.has_totals():
        fields["helpful"] = event.helpful  # null retracts the vote
    if isinstance(event, VoteEvent) or event.has_totals():
        fields.setdefault("voted_at", as_of)
    return fields


def send_events(cluster: Cluster, topic: str, events: Iterable[ReviewEvent | VoteEvent], as_of: float) -> int:
    """Returns the number of events, once the broker has acknowledged them all."""
    producer = cluster.producer(linger_ms=50, batch_size=256 * 2**10)
    acknowledged = window_bytes = 0
    window = []
    try:
        for event in events:
            value = to_json(dated(event, as_of))
            window.append(producer.send(topic, value, event.review_id.encode()))
            window_bytes += len(value)
            if window_bytes >= _WINDOW_BYTES:
                acknowledged += _wait_for(producer, window)
                window, window_bytes = [], 0
        return acknowledged + _wait_for(producer, window)
    except KafkaError as error:
        raise ReqeError(
            f"Kafka did not take all events for {topic} (the first {acknowledged:,} are in): {error}."
            " Importing again is safe, and doubles nothing"
        ) from None
    finally:
        with suppress(KafkaError):  # whatever is still unsent has been reported
            producer.close(timeout=1)


def _wait_for(producer: Any, sends: list[Any]) -> int:
    producer.flush()
    for send in sends:
        send.get()
    return len(sends)
