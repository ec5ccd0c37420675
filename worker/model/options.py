"""The choices that a site makes about its model."""

from dataclasses import dataclass, field
from typing import Literal

from worker.text.word_lists import WordList


@dataclass(frozen=True)
class Options:
    votes: Literal["auto", "both", "up-only"] = "auto"  # whether readers can vote a review down
    use_ratings: bool = True
    seed: int = 0
    preset: Literal["joint", "confident"] = "joint"
    features: list[str] = field(default_factory=list)  # families by name; the joint preset has its own
    k: float = 2.0  # how many MADs from the median make an outlier, in the confident preset
    # Saved with the model, so that it scores the same on a worker that lacks the files.
    word_lists: dict[str, WordList] = field(default_factory=dict, repr=False)
