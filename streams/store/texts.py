"""Compresses reviews' texts, each by itself. A call per text would give up the GIL once per text."""

from collections.abc import Callable
from typing import Any

import zstandard

# A review is too short to repeat itself much, so the gain is in coding its letters, not in finding matches.
_QUICK = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=8)


def _convert_all(convert: Callable[[Any], Any], values: list[bytes]) -> list[bytes]:
    """An empty value stays empty."""
    filled = list(filter(None, values))
    converted = iter(convert(filled) if filled else ())
    return [value and next(converted).tobytes() for value in values]


def compress(texts: list[bytes]) -> list[bytes]:
    return _convert_all(zstandard.ZstdCompressor(compression_params=_QUICK).multi_compress_to_buffer, texts)


def decompress(frames: list[bytes]) -> list[bytes]:
    return _convert_all(zstandard.ZstdDecompressor().multi_decompress_to_buffer, frames)
