"""Turning a user's file into text."""

from __future__ import annotations

import math
from pathlib import Path

from workbench.core.errors import UsageError

MAX_BYTES = 256 * 2**20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "gb18030", "cp1252"]


def decode(data: bytes, name: str) -> str:
    """Text saved as UTF-8, UTF-16, GBK or Windows-1252. ``name`` is for the error."""
    from charset_normalizer import from_bytes

    # No threshold: the text may be as messy as it likes (disguised brands are); only the encoding is in question.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=math.inf)
    # Bytes are hardly ever valid UTF-8 by accident, so that reading wins however odd it looks.
    match = min(matches, key=lambda m: (m.encoding != "utf_8", m.chaos, _ENCODINGS.index(m.encoding)), default=None)
    if match is None:
        raise UsageError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return str(match)


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a file, or an error that names it."""
    try:
        size = path.stat().st_size
        if size > max_bytes:
            raise UsageError(f"{path.name} is {size / 2**20:,.1f} MB; the limit is {max_bytes / 2**20:,.0f} MB.")
        return decode(path.read_bytes(), path.name)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
