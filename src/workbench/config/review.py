"""The ``[review]`` section of ``workbench.toml``."""

from __future__ import annotations

from pydantic import Field

from workbench.text.structured import Strict


class ReviewSettings(Strict):
    #: The share of a queue's items that two people rate.
    overlap: float = Field(default=0.0, ge=0, le=1)
    #: How long an item stays with a person who does nothing.
    hold_minutes: float = Field(default=15.0, gt=0, le=7 * 24 * 60)
