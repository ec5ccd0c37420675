"""Users' text and times, made fit for a terminal or a log."""

from datetime import UTC, datetime


def printable(text: str) -> str:
    """Text with its line breaks and terminal escapes spelt out, so that it cannot forge output."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def excerpt(text: str, length: int = 70) -> str:
    words = " ".join(text[: 4 * length].split())
    return words if len(words) <= length else words[: length - 1] + "…"


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
