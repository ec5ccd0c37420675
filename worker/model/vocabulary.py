"""The words that topics are made of: the stream's most frequent content words, as it moves."""

import heapq

import numpy as np

from worker.model.topics import Topics
from worker.text.bags import Bags
from worker.text.index import KeyIndex
from worker.text.lexicon import is_content_word
from worker.text.tokens import Tokens

SIZE = 10_000
_CANDIDATES = 60_000
_MEMORY = 50_000  # texts; older counts fade
_MAX_SHARE = 0.4  # a word in more of the texts is a stop word, in whatever language
_INCUMBENCY = 1.3  # keeps words near the cut from going in and out


class Vocabulary:
    """Counts in how many texts each word occurs, and gives the chosen words a row each."""

    def __init__(self, topics: Topics, texts: float) -> None:
        keys = topics.keys.tolist()
        self.keys: list[int] = keys
        self._texts = texts
        # The topics count occurrences, not texts, and a chosen word must not pass for a stop word.
        counts = topics.counts.sum(axis=1).clip(max=_MAX_SHARE * texts / 2)
        self._counts: dict[int, float] = dict(zip(keys, counts.tolist(), strict=True))
        self._spellings = dict(zip(keys, topics.words, strict=True))  # "" for other parts of speech

    @property
    def words(self) -> list[str]:
        return [self._spellings[key] for key in self.keys]

    def count(self, tokens: Tokens, words: Bags) -> None:
        distinct, counts = np.unique(words.keys, return_counts=True)
        keys = distinct.tolist()
        self._texts += len(words)
        new = []
        for key, count in zip(keys, counts.tolist(), strict=True):
            self._counts[key] = total = self._counts.get(key, 0) + count
            if total >= 2 and key not in self._spellings:
                new.append(key)
        if new:
            found = KeyIndex(np.array(new, np.uint32)).find(tokens.keys)
            positions = np.empty(len(new), np.int32)
            positions[found[found >= 0]] = np.flatnonzero(found >= 0)
            for key, word in zip(new, tokens.spell(positions), strict=True):
                self._spellings[key] = word if is_content_word(word) else ""
        if len(self._counts) > 2 * _CANDIDATES:
            self._prune()

    def revise(self) -> None:
        """Choose the words anew."""
        if self._texts > 1.5 * _MEMORY:
            self._prune()
        ceiling, chosen = max(_MAX_SHARE * self._texts, 50), set(self.keys)
        merit = {
            key: self._counts[key] * (_INCUMBENCY if key in chosen else 1)
            for key, word in self._spellings.items()
            if word and self._counts[key] <= ceiling
        }
        self.keys = sorted(merit, key=merit.__getitem__, reverse=True)[:SIZE]

    def _prune(self) -> None:
        fade = min(1.0, _MEMORY / self._texts)
        kept = [*self.keys, *heapq.nlargest(_CANDIDATES, self._counts, key=self._counts.__getitem__)]
        self._texts *= fade
        self._counts = {key: self._counts[key] * fade for key in kept}
        self._spellings = {key: self._spellings[key] for key in kept if key in self._spellings}
