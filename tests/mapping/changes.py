"""Change events in the form that Debezium's documentation gives for its JSON converter."""

import json

COMMIT = 1_700_000_000
REVIEWS_MAP = {"review_id": "id", "item_id": "product_id", "text": "body", "visible": "status"}
VOTES_MAP = {"vote_id": "id", "voter_id": "user_id", "helpful": "is_helpful"}


def encode(payload, schema=False):
    return json.dumps({"schema": {"type": "struct"}, "payload": payload} if schema else payload).encode()


def change(op, row, at=COMMIT, schema=False, key=None):
    """A record's key and value. The connector reads the change an hour after its commit."""
    envelope = {
        "before": row if op == "d" else None,
        "after": None if op == "d" else row,
        "source": {"connector": "postgresql", "ts_ms": at * 1000},
        "op": op,
        "ts_ms": (at + 3600) * 1000,
    }
    return encode(key or {"id": (row or {}).get("id")}, schema), encode(envelope, schema)
