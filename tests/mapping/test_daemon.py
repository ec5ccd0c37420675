"""Debezium's events through the real daemon."""

from streams.mapping.debezium import UNCHANGED
from tests.mapping.changes import COMMIT, REVIEWS_MAP, VOTES_MAP, change

TEXT = "It boils a litre in three minutes, and the handle stays cool. After six months there is no rust."


def review(number, **columns):
    return {"id": number, "product_id": 1, "body": TEXT, "status": "approved"} | columns


def vote(number, helpful):
    return {"id": number, "review_id": 1, "user_id": number, "is_helpful": helpful}


def test_two_tables_in_any_order(site):
    reviews = [
        *(change("r", review(number), schema=True) for number in (1, 2, 3, 4)),
        change("u", review(1, product_id=2, body=UNCHANGED), COMMIT + 1),
        change("d", {"id": 2}, COMMIT + 1),
        (b'{"id": 2}', None),
        change("u", review(3, status="spam"), COMMIT + 1),
    ]
    votes = [
        *(change("c", vote(number, True)) for number in (1, 2, 3)),
        change("u", vote(2, False), COMMIT + 1),
        change("d", vote(3, True), COMMIT + 1),
        change("d", {"id": 1}, COMMIT + 1),
    ]
    site.create_topics()
    for topic, records in ((site.reviews_topic, reviews), (site.votes_topic, votes)):
        for key, value in reversed(records):  # the commit's time decides, not the record's
            site.send(topic, [value], key=key)
    site.values |= {"event_format": "debezium"} | {
        f"{topic}_map": ",".join(map("=".join, fields.items()))
        for topic, fields in (("reviews", REVIEWS_MAP), ("votes", VOTES_MAP))
    }
    site.drain()

    assert site.counts("1234") == {"1": (1, 2), "4": (0, 0)}
    assert site.review("1")["item_id"] == "2"
    assert site.json("show", "1")["text"] == TEXT
    assert "REPLICA IDENTITY FULL" in site.reqe("dead-letters", "list").stdout
