"""Measures of how a review is written, which need no word list and so suit any language."""

import numpy as np

from worker.text.arrays import Singles
from worker.text.bags import Bags
from worker.text.characters import BRACKET, COMMA, DASH, EXCLAMATION, NEWLINE, QUESTION, QUOTE, STOP, SYMBOL
from worker.text.tokens import CAPITALISED, LETTERS, NUMBERS, SHOUTED, Tokens

_RATES = {
    "stops": STOP,
    "exclamations": EXCLAMATION,
    "questions": QUESTION,
    "commas": COMMA,
    "lines": NEWLINE,
    "quotes": QUOTE,
    "brackets": BRACKET,
    "dashes": DASH,
    "symbols": SYMBOL,
    "capitalised": CAPITALISED,
    "shouted": SHOUTED,
    "numbers": NUMBERS,
}
MEASURES = ("length", "sentences", "variety", "word_length", "title_length", "title_shouted", *_RATES)
PER_WORD = ("variety", "word_length", *_RATES)


def measure_style(text: Tokens, words: Bags, title: Tokens) -> Singles:
    """A row per review, and a column for each of MEASURES."""
    length, title_length = np.diff(text.starts), np.diff(title.starts)
    divisor = np.maximum(length, 1)
    measures = np.empty((len(length), len(MEASURES)), np.float32)
    measures[:, 0] = np.log1p(length)
    measures[:, 1] = np.log1p(text.tallies[:, STOP : QUESTION + 1].sum(axis=1))
    measures[:, 2] = np.diff(words.starts) / divisor
    measures[:, 3] = np.log1p(text.tallies[:, LETTERS] / divisor)
    measures[:, 4] = np.log1p(title_length)
    measures[:, 5] = title.tallies[:, SHOUTED] / np.maximum(title_length, 1)
    measures[:, 6:] = np.sqrt(text.tallies[:, list(_RATES.values())] / divisor[:, None])
    return measures
