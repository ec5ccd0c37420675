"""Mini-batch SGD for every head of a recipe at once, touching only the columns that a batch uses."""

import numpy as np
from river.optim import RMSProp

from streams.columns import Floats
from worker.model.batch import Batch
from worker.model.blocks import Block
from worker.model.families import FAMILIES
from worker.model.model import Model, probability
from worker.model.monitor import log_loss
from worker.model.recipes import Recipe
from worker.model.signals import Signals
from worker.text.arrays import Keys, Singles, coarsened, kernel

RATE = 0.02
_EPSILON = 0.1  # large, so that a rare word's small gradient makes a small step
_RHO = 0.9
_AVERAGING = 0.5  # the published weights are a running mean over about 1 / _AVERAGING passes
_STALE_PASSES = 4.0


class Weights:
    """One family's weights, their running mean and the optimiser's state: a row per column of features."""

    def __init__(self, start: Singles, penalties: Singles) -> None:
        self._current, self._mean, self._squares = start.copy(), start.copy(), np.zeros_like(start)
        self._touched = np.zeros(len(start))  # when, in passes over the buffer
        self._penalties = penalties
        self._optimiser = RMSProp(RATE, _RHO, _EPSILON)

    def gather(self, columns: Keys) -> Singles:
        return self._current.take(columns, axis=0)

    def passes_since(self, columns: Keys, now: float) -> Singles:
        """How long the columns were idle, up to one pass: about the share of their data in this batch."""
        return np.minimum(now - self._touched.take(columns), 1).astype(np.float32)

    def update(self, columns: Keys, weights: Singles, gradient: Singles, idle: Singles, now: float) -> None:
        _penalise(gradient, weights, idle, self._penalties)
        self._optimiser.g2 = self._squares.take(columns, axis=0)
        self._optimiser.step(weights, gradient)
        _store(columns, weights, self._optimiser.g2, idle, self._current, self._squares, self._mean)
        self._touched[columns] = now

    def snapshot(self, now: float) -> Singles:
        """Clears the columns that the buffer no longer uses, or past items would pile up in them."""
        stale = self._touched < now - _STALE_PASSES
        self._current[stale] = self._mean[stale] = 0
        return coarsened(self._mean)


class Descent:
    def __init__(self, recipe: Recipe, start: dict[str, Singles]) -> None:
        self.recipe, self._passes = recipe, 0.0
        self._weights = {}
        for name, lanes in recipe.lanes.items():
            zeros = np.zeros((FAMILIES[name].width, len(lanes)), np.float32)
            penalties = np.array([recipe.heads[lane // 2].penalty for lane in lanes], np.float32)
            self._weights[name] = Weights(start.get(name, zeros), penalties)

    def snapshot(self) -> dict[str, Singles]:
        return {name: weights.snapshot(self._passes) for name, weights in self._weights.items()}

    def step(self, signals: Signals, trust: Singles, share_of_pass: float) -> Floats:
        """Learn from one batch. Returns how each review's logit would shift, had it never been learned."""
        self._passes += share_of_pass
        recipe, facts = self.recipe, signals.batch.facts
        share, weight, side = recipe.targets(facts["helpful"], facts["total"])
        weight *= trust[:, None]

        active = {}
        lanes = np.zeros((len(signals), 2 * len(recipe.heads)))
        for name, weights in self._weights.items():
            block, columns = FAMILIES[name].extract(signals).compacted(FAMILIES[name].width)
            active[name] = block, columns, (gathered := weights.gather(columns))
            lanes[:, recipe.lanes[name]] += block.times(gathered)
        logits = _fitted(recipe, signals, lanes, side)
        predicted = probability(logits)
        error, curvature = weight * (predicted - share), weight * predicted * (1 - predicted)

        errors = np.empty(lanes.shape, np.float32)
        errors[:, ::2], errors[:, 1::2] = error, error * side
        reach = np.zeros_like(error)
        for name, (block, columns, gathered) in active.items():
            idle = self._weights[name].passes_since(columns, self._passes)
            gradient = block.transposed_times(errors[:, recipe.lanes[name]], len(columns))
            self._weights[name].update(columns, gathered, gradient, idle, self._passes)
            heads = [lane // 2 for lane in recipe.lanes[name] if lane % 2 == 0]
            penalty = recipe.heads[recipe.lanes[name][0] // 2].penalty
            reach[:, heads] += _reach(block, idle, float(curvature.mean()), penalty)[:, None]
        shifts = error * reach
        kept = [head.kept for head in recipe.heads]
        combined: Floats = (recipe.rule(logits) * kept * shifts).sum(axis=1)
        return combined


def training_loss(model: Model, batch: Batch, trust: Singles) -> float:
    """What the descent minimises, less the penalty, as a mean over the heads."""
    recipe, signals = model.recipe, model.signals(batch)
    share, weight, side = recipe.targets(batch.facts["helpful"], batch.facts["total"])
    lanes = np.zeros((len(batch), 2 * len(recipe.heads)))
    for name, weights in model.weights.items():
        lanes[:, recipe.lanes[name]] += FAMILIES[name].extract(signals).times(weights)
    return log_loss(probability(_fitted(recipe, signals, lanes, side)), share, weight * trust[:, None])


def _fitted(recipe: Recipe, signals: Signals, lanes: Floats, side: Floats) -> Floats:
    return recipe.priors(signals) + lanes[:, ::2] + side * lanes[:, 1::2]


def _reach(block: Block, idle: Singles, curvature: float, penalty: float) -> Singles:
    """xᵀH⁻¹x for each review: how far its own error moves its logit. H is the Hessian's diagonal."""
    squared = Block(block.starts, block.columns, np.square(block.values))
    in_batch = squared.transposed_times(np.ones((len(block.starts) - 1, 1), np.float32), len(idle))
    diagonal = np.float32(penalty) + np.float32(curvature) * in_batch / idle[:, None]
    return squared.times(np.reciprocal(diagonal))[:, 0]


@kernel
def _penalise(gradient: Singles, weights: Singles, idle: Singles, penalties: Singles) -> None:
    """A column pays its L2 penalty once per pass, in instalments for the time since it was last used."""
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
