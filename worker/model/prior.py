"""What is known before any vote: longer reviews help more, and those far from their item's mean less."""

import numpy as np

from streams.columns import Floats
from worker.model.signals import Signals

_USUAL_LOGIT = 0.7
_USUAL_LENGTH, _PER_LENGTH = 4.2, 0.4  # in log words
_USUAL_DISTANCE, _PER_DISTANCE = 0.18, -1.4  # in shares of the rating scale


def length_prior(signals: Signals) -> Floats:
    length: Floats = signals["length"].clip(0, 7)
    return _USUAL_LOGIT + _PER_LENGTH * (length - _USUAL_LENGTH)


def agreement_prior(signals: Signals) -> Floats:
    distance = signals["distance"]
    return np.where(np.isnan(distance), 0, _PER_DISTANCE * (distance - _USUAL_DISTANCE))
