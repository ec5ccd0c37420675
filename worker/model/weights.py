"""One family's weights while they are trained. Work is in proportion to the columns that a batch uses."""

import numpy as np
from river.optim import RMSProp

from worker.text.arrays import Keys, Singles, coarsened, kernel

RATE = 0.02
_RHO = 0.9
_EPSILON = 0.1  # large, so that a rare word's small gradient makes a small step
_AVERAGING = 0.5  # the published weights are a running mean over about 1 / _AVERAGING passes
_STALE_PASSES = 6.0


class Weights:
    """A row per feature column and a column per lane. Time is counted in passes over the replay buffer."""

    def __init__(self, start: Singles, penalties: Singles) -> None:
        self._current, self._mean, self._squares = start.copy(), start.copy(), np.zeros_like(start)
        self._last_used = np.where(start.any(axis=1), 0.0, -1.0)
        self._penalties = penalties
        self._optimiser = RMSProp(RATE, _RHO, _EPSILON)

    def gather(self, columns: Keys) -> Singles:
        return self._current.take(columns, axis=0)

    def update(self, columns: Keys, gathered: Singles, gradient: Singles, now: float) -> Singles:
        """Take a step. Returns how long each column was idle, up to one pass.

        That is about the share of its reviews that are in this batch, so it sets how much of its
        penalty the column pays and how far its mean moves.
        """
        idle = np.minimum(now - self._last_used.take(columns), 1).astype(np.float32)
        self._last_used[columns] = now
        _penalise(gradient, gathered, idle, self._penalties)
        self._optimiser.g2 = self._squares.take(columns, axis=0)
        self._optimiser.step(gathered, gradient)
        _store(columns, gathered, self._optimiser.g2, idle, self._current, self._squares, self._mean)
        return idle

    def snapshot(self, now: float) -> Singles:
        """Clears the columns that the buffer no longer uses, or past items would pile up in them."""
        stale = self._last_used < now - _STALE_PASSES
        self._current[stale] = self._mean[stale] = 0
        return coarsened(self._mean)


@kernel
def _penalise(gradient: Singles, weights: Singles, idle: Singles, penalties: Singles) -> None:
    for row in range(len(gradient)):
        for lane in range(len(penalties)):
            gradient[row, lane] += idle[row] * penalties[lane] * weights[row, lane]


@kernel
def _store(
    columns: Keys,
    new_weights: Singles,
    new_squares: Singles,
    idle: Singles,
    weights: Singles,
    squares: Singles,
    means: Singles,
) -> None:
    for row, column in enumerate(columns):
        rate = np.float32(_AVERAGING) * idle[row]
        for lane in range(weights.shape[1]):
            weights[column, lane], squares[column, lane] = new_weights[row, lane], new_squares[row, lane]
            means[column, lane] += rate * (new_weights[row, lane] - means[column, lane])
