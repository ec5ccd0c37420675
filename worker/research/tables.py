"""The protocols' results as tables for a terminal."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from streams.ranking import EXPLICIT_VOTES
from worker.research.buried import FIRST_VOTES, Comparison
from worker.research.intervals import Estimate


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    title: str


Page = Iterator[Table | str]


def buried_page(result: Comparison) -> Page:
    rows = [
        [
            name,
            f"≤{FIRST_VOTES}" if of.sees_votes else "0",
            *map(_interval, (of.pairs, of.log_loss, of.spearman)),
        ]
        for name, of in result.methods.items()
    ]
    title = (
        f"Learned from {result.earlier:,} voted reviews on, and judged on {result.buried + result.explicit:,}"
    )
    yield Table(["Method", "Votes", "Pairs", "Log loss", "Spearman"], rows, title)
    yield (
        "Votes: how many of a review's own votes the method saw. The others judge it.\n"
        "Pairs: how often a review voted helpful outranks one of its item voted unhelpful.\n"
        f"Pairs and log loss are on {result.buried:,} reviews with under {EXPLICIT_VOTES} votes, "
        f"Spearman on {result.explicit:,} with more.\n"
        "± spans the 95% confidence interval."
    )
    yield result.conclusion


def _interval(figure: Estimate | None) -> str:
    if figure is None:
        return "-"
    return f"{figure.value:.3f} ±{max(figure.high - figure.value, figure.value - figure.low):.3f}"
