"""Events per CPU second of the worker and Redis together, beside the peers, on the same topics."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import islice

from kafka import TopicPartition

from benchmarks.peers import Event, HashedWords, TopicsAndRiver, add_votes, write_scores
from benchmarks.rig import PARTITIONS, Corpus, Rig, rig, show
from worker.demo.generator import Json

_PEER_EVENTS = 30_000  # a peer's cost per event is steady, and the slowest would take minutes for all


def votes_on(tag: str, reviews: int, count: int) -> Iterator[Json]:
    """Every tenth comes twice."""
    rng = random.Random(0)
    for n in range(count):
        vote = {"review_id": f"{tag}{rng.randrange(reviews)}", "voter_id": n, "helpful": rng.random() < 0.7}
        yield from [vote] * (1 if n % 10 else 2)


def _peer_rate(site: Rig, topic: str, handle: Callable[[list[Event]], None], most: int) -> float:
    with site.settings.kafka().consumer(auto_offset_reset="earliest", max_poll_records=2_000) as consumer:
        consumer.assign([TopicPartition(topic, number) for number in range(PARTITIONS)])
        handled, before = 0, time.process_time() + site.redis_cpu()
        while handled < most:
            polled = [record.value for records in consumer.poll(1_000).values() for record in records]
            if polled:
                handle(list(map(Event.model_validate_json, polled)))
            handled += len(polled)
        return handled / (time.process_time() + site.redis_cpu() - before)


def _compare(lap: str, ours: float, peers: dict[str, float]) -> None:
    show(f"{lap}: reqe", f"{ours:,.0f}/s")
    for name, rate in peers.items():
        show(f"{lap}: {name}", f"{rate:,.0f}/s; reqe is {ours / rate:.1f}x")


def run(corpus: Corpus) -> None:
    size, sample = corpus.size, [review["text"] for review in islice(corpus.reviews("a"), 2_000)]
    models = {"gensim + river": TopicsAndRiver(sample), "scikit-learn, no topics": HashedWords()}
    with rig() as site:
        prefix = site.key("peer")

        def peer_rates(learn: bool) -> dict[str, float]:
            return {
                name: _peer_rate(
                    site,
                    site.reviews_topic,
                    lambda events, m=model: write_scores(
                        site.redis, prefix, events, m.predict(events, learn)
                    ),
                    min(size, _PEER_EVENTS),
                )
                for name, model in models.items()
            }

        empty = site.redis_bytes()
        learn = site.drained(site.reviews_topic, corpus.reviews("a"))
        text = sum(len((r["text"] + r.get("title", "")).encode()) for r in corpus.reviews("a"))
        show(
            "Redis memory per review, beyond its text", f"{(site.redis_bytes() - empty - text) / size:.0f} B"
        )
        _compare("learn", size / learn.cpu, peer_rates(learn=True))

        idle = site.cost("run", "--drain", "--role=refresh")
        site.reqe("model", "rollback", 0)
        site.reqe("model", "release")  # every score is now out of date
        show(
            "refresh: reqe", f"{size / (site.cost('run', '--drain', '--role=refresh').cpu - idle.cpu):,.0f}/s"
        )

        unvoted = corpus.reviews("b", helpful_votes=0, total_votes=0)
        _compare(
            "score", size / site.drained(site.reviews_topic, unvoted, "ingest").cpu, peer_rates(learn=False)
        )

        votes = list(votes_on("b", size, 2 * size))
        before, ours = site.redis_bytes(), len(votes) / site.drained(site.votes_topic, votes, "ingest").cpu
        show(
            "Redis memory per single vote, at two a review",
            f"{(site.redis_bytes() - before) / (2 * size):.0f} B",
        )
        voted_on = (Event(review_id=r["review_id"], item_id=r["item_id"]) for r in corpus.reviews("b"))
        while some := list(islice(voted_on, 2_000)):
            write_scores(site.redis, prefix, some, models["scikit-learn, no topics"].predict(some, False))
        counters = _peer_rate(site, site.votes_topic, lambda e: add_votes(site.redis, prefix, e), len(votes))
        _compare("votes", ours, {"plain counters": counters})
