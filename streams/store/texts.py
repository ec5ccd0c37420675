"""Compresses reviews' texts, each by itself. A call per text would give up the GIL once per text."""

import zstandard


def compress(texts: list[bytes]) -> list[bytes]:
    """An empty text stays empty."""
    if not (filled := list(filter(None, texts))):
        return texts
    frames = iter(zstandard.ZstdCompressor(level=1).multi_compress_to_buffer(filled))  # type: ignore[call-overload]
    return [text and next(frames).tobytes() for text in texts]


def decompress(frames: list[bytes]) -> list[str]:
    if not (filled := list(filter(None, frames))):
        return [""] * len(frames)
    texts = iter(zstandard.ZstdDecompressor().multi_decompress_to_buffer(filled))  # type: ignore[call-overload]
    return [str(next(texts), "utf-8") if frame else "" for frame in frames]
