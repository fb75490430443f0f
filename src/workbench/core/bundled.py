"""Where the files that ship with the package are."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).parent.parent


def bundled(folder: Literal["widgets", "notebooks", "data_samples"]) -> Path:
    """The folder inside an installed wheel, or beside ``src`` in a checkout."""
    in_checkout = _PACKAGE.parent.name == "src"
    return (_PACKAGE.parent.parent if in_checkout else _PACKAGE / "_bundled") / folder
