"""The choices that a site makes about its model."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Options:
    votes: Literal["auto", "both", "up-only"] = "auto"  # whether readers can vote a review down
    use_ratings: bool = True
    seed: int = 0
