"""Finds keys in a fixed list, many at a time."""

import numpy as np

from worker.text.arrays import Indices, Keys, kernel


class KeyIndex:
    """A hash table from well-mixed keys to their positions."""

    def __init__(self, keys: Keys) -> None:
        self._keys = np.append(keys, np.uint32(0))  # never empty, so that position 0 can be read
        self._positions = np.full(8 << len(keys).bit_length(), -1, np.int32)
        _insert(self._keys, self._positions)

    def find(self, wanted: Keys) -> Indices:
        """The first position of each key, or -1."""
        found = np.empty(len(wanted), np.int32)
        _find(self._keys, self._positions, np.ascontiguousarray(wanted), found)
        return found


@kernel
def _slot(keys: Keys, positions: Indices, key: int) -> int:
    mask = len(positions) - 1
    slot = key & mask
    # One branch, not two: whether a key is there cannot be predicted, but a collision is rare.
    while (positions[slot] >= 0) & (keys[max(positions[slot], 0)] != key):
        slot = (slot + 1) & mask
    return slot


@kernel
def _insert(keys: Keys, positions: Indices) -> None:
    for position in range(len(keys) - 2, -1, -1):
        positions[_slot(keys, positions, keys[position])] = position


@kernel
def _find(keys: Keys, positions: Indices, wanted: Keys, found: Indices) -> None:
    for at in range(len(wanted)):
        found[at] = positions[_slot(keys, positions, wanted[at])]
