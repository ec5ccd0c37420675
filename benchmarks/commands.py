"""Every command, on a small file and on large ones."""

import json
import time
from pathlib import Path

from benchmarks.rig import Corpus, Cost, Rig, rig, show
from streams.files.reader import review_events

_SMALL = 1_000
# galc and liwc need the user's own lists, and are counted by the same code as inquirer.
_FAMILIES = ("structure", "tfidf", "topic_sums", "empath", "inquirer")
_MODELS = ("--preset=confident", *(f"--features={family}" for family in _FAMILIES))


def _write(site: Rig, corpus: Corpus, reviews: int) -> Path:
    path = site.folder / "reviews.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(review) + "\n" for review in corpus.reviews("a", reviews))
    return path


def _figures(cost: Cost) -> str:
    return f"{cost.wall:.1f} s, {cost.megabytes:.0f} MB"


def _bare_producer(site: Rig, path: Path) -> float:
    """Seconds to send the file's lines with keys, unread, from a producer tuned for bulk."""
    started = time.monotonic()
    with site.settings.kafka().producer(linger_ms=50, batch_size=2**18) as producer, path.open("rb") as lines:
        for number, line in enumerate(lines):
            producer.send(site.votes_topic, line, b"a%d" % number)
        producer.flush()
    return time.monotonic() - started


def _quick_commands(site: Rig, item: str) -> None:
    for command in (["--help"], ["top", item], ["show", "a0"], ["status"], ["explain", "a0"], ["topics"]):
        show(f"  reqe {command[0]}, best of 5", f"{min(site.cost(*command).wall for _ in range(5)):.2f} s")


def run(corpus: Corpus) -> None:
    for reviews in (_SMALL, corpus.size, 10 * corpus.size):
        with rig() as site:
            path, out = _write(site, corpus, reviews), site.folder / "out"
            show(f"{reviews:,} reviews", f"{path.stat().st_size / 2**20:.0f} MB of JSON Lines")
            started = time.monotonic()
            read = sum(1 for _ in review_events([str(path)]))
            show("  the reader alone", f"{read / (time.monotonic() - started):,.0f} rows/s")
            show("  reqe score", _figures(site.cost("score", path, "--out", out)))
            show("  reqe report FILE", _figures(site.cost("report", path, "--out", out)))
            show("  the report's size", f"{out.stat().st_size / 2**20:.1f} MB")
            show("  reqe import", _figures(site.cost("import", path)))
            if reviews <= corpus.size:
                site.drain()
                show("  reqe export", _figures(site.cost("export", "--out", out)))
            if reviews == corpus.size:
                show("  reqe evaluate", _figures(site.cost("evaluate", path)))
                for choice in _MODELS:
                    show(f"  reqe score {choice}", _figures(site.cost("score", path, choice, "--out", out)))
                _quick_commands(site, next(corpus.reviews("a"))["item_id"])
            show("  a bare producer", f"{_bare_producer(site, path):.1f} s")
