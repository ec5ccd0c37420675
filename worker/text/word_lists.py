"""Lists that sort words into categories, and how many of a text's words fall into each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_array

from worker.text.arrays import Singles
from worker.text.tokens import Tokens

MAX_CATEGORIES = 256
_SPELT_AT_ONCE = 100_000  # words
_REMEMBERED = 200_000


@dataclass(frozen=True)
class WordList:
    """Patterns are in lower case: `word`, `prefix*`, `*suffix`, or `*` for all the rest.

    A word takes the categories of the first that fits: itself, its longest prefix, its longest suffix, `*`.
    """

    patterns: dict[str, list[str]]  # by category

    def __len__(self) -> int:
        return len(self.patterns)

    def membership(self, words: list[str]) -> csr_array:
        """A row per word, with a 1 for each of its categories."""
        found = list(map(self._columns_of, words))
        starts = np.cumsum([0, *map(len, found)])
        columns = np.fromiter(chain.from_iterable(found), np.int32)
        return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(self)))

    def _columns_of(self, word: str) -> list[int]:
        if (columns := self._seen.get(word)) is None:
            if len(self._seen) > _REMEMBERED:
                self._seen.clear()
            fits = filter(None, map(self._columns.get, self._candidates(word.replace("’", "'").strip("'"))))
            self._seen[word] = columns = next(fits, [])
        return columns

    def _candidates(self, word: str) -> Iterator[str]:
        yield word
        lengths = range(min(len(word), self._longest_affix), 0, -1)
        yield from (word[:length] + "*" for length in lengths)
        yield from ("*" + word[-length:] for length in lengths)
        yield "*"

    @cached_property
    def _longest_affix(self) -> int:
        return max((len(pattern) - 1 for pattern in self._columns if "*" in pattern), default=0)

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, patterns in enumerate(self.patterns.values()):
            for pattern in set(patterns):
                columns.setdefault(pattern, []).append(column)
        return columns

    @cached_property
    def _seen(self) -> dict[str, list[int]]:
        return {}


def count_listed(tokens: Tokens, lists: Mapping[str, WordList]) -> dict[str, Singles]:
    """For each list, a row per text and a column per category."""
    if not lists:
        return {}
    # A prefix cannot be told from a word's hash, so the words are spelt out.
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    slices = np.split(np.arange(len(tokens.keys)), range(0, len(tokens.keys), _SPELT_AT_ONCE))
    spelt = chain.from_iterable(map(tokens.spell_at, slices))
    words = np.fromiter(map(numbers.__getitem__, spelt), np.int32)
    shape = len(tokens.starts) - 1, len(numbers)
    uses = csr_array((np.ones(len(words), np.float32), words, tokens.starts), shape)
    return {name: (uses @ listed.membership(list(numbers))).toarray() for name, listed in lists.items()}
