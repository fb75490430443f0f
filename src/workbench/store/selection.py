"""What a paged view asks of the store."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True)
class Selection:
    """The rows of a period that hold ``search`` and pass every filter."""

    since: float | None = None
    until: float | None = None
    search: str = ""
    filters: Mapping[str, str] = field(default_factory=dict)
    sort: str | None = None
    descending: bool = False

    def without(self, *names: str) -> Self:
        return replace(self, filters={name: value for name, value in self.filters.items() if name not in names})
