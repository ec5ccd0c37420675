"""English parts of speech, from textblob's list. It is read as data, since importing textblob is slow."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from worker.text.arrays import Keys
from worker.text.tokens import tokenise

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
    others = (word for word, tag in tagged_words().items() if not tag.startswith(_CONTENT_TAGS))
    return _stop_words().union(others)


@cache
def stop_keys() -> Keys:
    return tokenise(sorted(_stop_words())).keys


def _stop_words() -> frozenset[str]:
    from gensim.parsing.preprocessing import STOPWORDS  # slow, and scoring seldom needs it

    return frozenset(STOPWORDS)


def tagged_words() -> dict[str, str]:
    """Lower-case words with their usual Penn Treebank tags."""
    path = package_file("textblob", "textblob/en/en-lexicon.txt")
    entries = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {entry[0]: entry[1] for entry in entries if len(entry) == 2 and entry[0].islower()}


def package_file(package: str, path: str) -> Path:
    return Path(str(distribution(package).locate_file(path)))
