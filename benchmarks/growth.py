"""Whether the cost of an event, and the worker's memory, stay flat as things grow."""

from benchmarks.race import votes_on
from benchmarks.rig import Corpus, Cost, rig, show


def _each(cost: Cost, events: int) -> str:
    return f"{cost.cpu / events * 1e6:.0f} µs each, {cost.redis_cpu / events * 1e6:.0f} of them in Redis"


def run(corpus: Corpus) -> None:
    size = corpus.size
    for reviews in (size, 10 * size):
        with rig() as site:
            cost = site.drained(site.reviews_topic, corpus.reviews("a", reviews))
            show(
                f"backfill of {reviews:,}, all roles",
                f"{_each(cost, reviews)}; worker {cost.megabytes:.0f} MB",
            )
            cost = site.drained(site.reviews_topic, corpus.reviews("b"), "ingest")
            show(f"  {size:,} more reviews, ingest", f"{_each(cost, size)}; worker {cost.megabytes:.0f} MB")
            votes = list(votes_on("a", reviews, 2 * size))
            cost = site.drained(site.votes_topic, votes, "ingest")
            show(f"  {len(votes):,} votes, ingest", _each(cost, len(votes)))

    for reviews in (size // 10, size):
        with rig() as site:
            cost = site.drained(site.reviews_topic, corpus.reviews("a", reviews, item_id="one"))
            show(f"backfill of {reviews:,} on one item, all roles", _each(cost, reviews))

    for voters in (size, 10 * size):
        with rig() as site:
            site.fill(site.reviews_topic, corpus.reviews("a", 1))
            cost = site.drained(site.votes_topic, votes_on("a", 1, voters), "ingest")
            show(f"{voters:,} voters on one review", _each(cost, voters * 11 // 10))
