"""Takes a review's own votes back out of its prediction, since the score adds them again."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from worker.text.arrays import Keys, Singles
from worker.text.index import KeyIndex


@dataclass(frozen=True)
class OwnVotes:
    """For each review in training, how its logit would differ had it been left out."""

    ids: Keys = field(default_factory=lambda: np.empty(0, np.uint32))
    shifts: Singles = field(default_factory=lambda: np.empty(0, np.float32))

    @cached_property
    def index(self) -> KeyIndex:
        return KeyIndex(self.ids)

    def corrections(self, ids: Keys) -> Singles:
        rows = self.index.find(ids)
        corrections = np.zeros(len(ids), np.float32)
        corrections[rows >= 0] = self.shifts[rows[rows >= 0]]
        return corrections
