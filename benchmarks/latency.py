"""How long the site waits: for its reads during a backfill, and for a new review's score."""

import random
import time
from collections import deque
from itertools import count

import numpy as np

from benchmarks.rig import Corpus, Rig, rig, show
from tests.site import eventually

_LIVE_SECONDS, _IDLE_SECONDS, _TICK = 40, 20, 0.01


def _percentiles(seconds: list[float]) -> str:
    return "p50 {:.1f} ms, p99 {:.1f} ms".format(*np.percentile(seconds, [50, 99]) * 1000)


def _settled(site: Rig, reviews: int) -> bool:
    now = site.overview()
    return now.reviews == reviews and not (now.untrained_changes or now.refresh_backlog)


def _read_during_backfill(site: Rig, corpus: Corpus) -> float:
    """Returns the reviews a second that ingest took in."""
    key, waits, rng = site.key(f"top:{next(corpus.reviews('a'))['item_id']}"), [], random.Random(0)
    eventually(lambda: site.overview().reviews, 120)
    started, ingested_at = time.monotonic(), None
    for n in count():
        time.sleep(rng.uniform(0, 2 * _TICK))
        asked = time.monotonic()
        site.redis.zrevrange(key, 0, 9)
        waits.append(time.monotonic() - asked)
        if n % 20 == 0:
            if not ingested_at and site.overview().reviews == corpus.size:
                ingested_at = asked
            if _settled(site, corpus.size):
                break
    show("a read of a top ten during a backfill", _percentiles(waits))
    return corpus.size / (ingested_at - started)


def _send_live(site: Rig, corpus: Corpus, per_second: float) -> int:
    """Reviews with votes, so that training and the refresh go on. The last of each tick is timed."""
    per_tick, ticks = max(1, round(per_second * _TICK)), round(_LIVE_SECONDS / _TICK)
    reviews, awaited, waits = corpus.reviews("b", per_tick * ticks), deque(), []
    started, sent = time.monotonic(), 0
    while sent < ticks or awaited:
        if sent < ticks and time.monotonic() >= (due := started + sent * _TICK):
            for _ in range(per_tick):
                site.post(site.reviews_topic, review := next(reviews))
            awaited.append((site.key(f"review:{review['review_id']}"), due))
            sent += 1
        while awaited and site.redis.exists(awaited[0][0]):
            waits.append(time.monotonic() - awaited.popleft()[1])
        time.sleep(0.002)
    show(f"event to score at {per_tick / _TICK:,.0f} reviews/s, a tenth of full load", _percentiles(waits))
    return per_tick * ticks


def run(corpus: Corpus) -> None:
    with rig() as site:
        site.fill(site.reviews_topic, corpus.reviews("a"))
        daemon = site.start(publish_seconds=5)
        full_load = _read_during_backfill(site, corpus)

        def counters() -> np.ndarray:
            names = ("reqe_models_total", "reqe_rescored_total", "process_cpu_seconds_total")
            return np.array([daemon.metric(name) for name in names])

        before, sent = counters(), _send_live(site, corpus, full_load / 10)
        show("meanwhile", "{:.0f} models published, {:,.0f} reviews rescored".format(*counters() - before))

        eventually(lambda: _settled(site, corpus.size + sent), 600)
        before = counters()
        time.sleep(_IDLE_SECONDS)
        models, _, cpu = counters() - before
        show("idle", f"{cpu / _IDLE_SECONDS:.1%} of a core, {models:.0f} new models")
