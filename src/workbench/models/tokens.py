"""Estimating tokens without a tokenizer, which the providers do not publish."""

from __future__ import annotations

from math import ceil
from typing import Any

from workbench.core.jsontext import dumps

_ASCII_PER_TOKEN = 3.5


def estimate_tokens(value: Any) -> int:
    """A token for 3.5 ASCII characters, and one for each other character. Anything but text is taken as JSON."""
    text = value if isinstance(value, str) else dumps(value)
    narrow = len(text.encode("ascii", errors="ignore"))
    return ceil(narrow / _ASCII_PER_TOKEN) + len(text) - narrow
