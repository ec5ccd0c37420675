"""English parts of speech, from textblob's list. It is read as data, since importing textblob is slow."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from gensim.parsing.preprocessing import STOPWORDS

_CONTENT_TAGS = ("NN", "JJ", "RB")  # nouns, adjectives and adverbs


def is_content_word(word: str) -> bool:
    """Whether a lower-case word may be a noun, adjective or adverb.

    Unlisted words pass: they are mostly names, jargon and other languages.
    """
    if len(word) < 3 and word.isascii():
        return False
    return len(word) <= 40 and not word[0].isdigit() and word not in _other_words() and _is_plain(word)


def _is_plain(word: str) -> bool:
    return "'" not in word and "’" not in word


@cache
def _other_words() -> frozenset[str]:
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    tagged = (entry for entry in entries if len(entry) == 2 and entry[0].islower())
    return frozenset(STOPWORDS).union(word for word, tag in tagged if not tag.startswith(_CONTENT_TAGS))
