"""The feature families, by name. Each is scaled against the others: a larger scale is a weaker penalty."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from worker.model.background import CONTEXT, TERM_COLUMNS
from worker.model.blocks import Block
from worker.model.signals import Signals
from worker.model.topics import TOPICS
from worker.text.style import MEASURES

TOPIC_SCALE = 0.1

Extract = Callable[[Signals], Block]


@dataclass(frozen=True)
class Family:
    width: int  # columns
    extract: Extract


FAMILIES: dict[str, Family] = {}


def family(width: int) -> Callable[[Extract], Extract]:
    """Register a function as the family of its name."""

    def register(extract: Extract) -> Extract:
        FAMILIES[extract.__name__] = Family(width, extract)
        return extract

    return register


@family(1)
def baseline(signals: Signals) -> Block:
    return Block.of(np.full((len(signals), 1), 3.0))


@family(len(MEASURES) + 1)
def style(signals: Signals) -> Block:
    return Block.of(0.3 * np.hstack([signals.standard(*MEASURES), signals.standard("length") ** 2 / 2]))


@family(TERM_COLUMNS["words"])
def words(signals: Signals) -> Block:
    return _terms(signals, "words", 1.1)


@family(TERM_COLUMNS["pairs"])
def pairs(signals: Signals) -> Block:
    return _terms(signals, "pairs", 1.1)


@family(TERM_COLUMNS["title"])
def title(signals: Signals) -> Block:
    return _terms(signals, "title", 0.5)


@family(TOPICS)
def topics(signals: Signals) -> Block:
    return Block.of(TOPIC_SCALE * np.sqrt(signals.background.topics.shares(signals.batch.bags["words"], 2)))


@family(19)
def rating(signals: Signals) -> Block:
    z = signals.standard(*CONTEXT[:4])
    stars = np.round(signals["stars"] * 9)[:, None] == np.arange(10)
    return Block.of(
        np.hstack([0.3 * z, 0.3 * z[:, :1] * z[:, 1:2], stars, 0.15 * signals.standard("length") * z])
    )


@family(18)
def arrival(signals: Signals) -> Block:
    z = signals.standard(*CONTEXT[4:])
    return Block.of(
        np.hstack([0.3 * z, 0.15 * signals.standard("stars") * z, 0.15 * signals.standard("length") * z])
    )


@family(2**17)
def item(signals: Signals) -> Block:
    key = signals.batch.facts["item"]
    band = np.digitize(signals["stars"], [0.3, 0.7, 2])
    return Block.of(np.tile([0.6, 0.7], (len(key), 1)), np.column_stack([key, key + 1 + band]) % 2**17)


@family(2**18)
def author(signals: Signals) -> Block:
    key = signals.batch.facts["author"][:, None]
    return Block.of(0.6 * (key > 0), key % 2**18)


def _terms(signals: Signals, bag: str, length: float) -> Block:
    return Block.tf_idf(signals.batch.bags[bag], signals.background.terms[bag].idf, length)
