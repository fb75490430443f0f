"""What the rest of a table says about a cell or a row that could be read in two ways."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from workbench.tables import cells

_DECIMAL_COMMA = re.compile(r"\D{0,4}(\d+,\d\d?|\d{1,3}(\.\d{3})+,\d+)\D{0,4}")
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "合计", "总计"})


class Survey:
    """``walk`` gives the numbered rows from the header on. It is called only when there is something to settle."""

    def __init__(self, walk: Callable[[], Iterable[tuple[int, list[Any]]]], names: list[str]) -> None:
        self._walk, self._names = walk, names

    def day_first(self, column: str) -> bool | None:
        """None unless some date in the column can be read only one way, and none only the other."""
        seen = self._spellings[column] & {"day first", "month first"}
        return "day first" in seen if len(seen) == 1 else None

    def has_decimal_comma(self, column: str) -> bool:
        return "decimal comma" in self._spellings[column]

    def is_total(self, number: int, row: list[Any]) -> bool:
        """Whether this is the last row, is labelled as a total, and has the sum of a column above it."""
        label = row[0] or next(filter(None, row), None)
        if not isinstance(label, str) or label.rstrip(":： ").casefold() not in _TOTALS or number != self._last:
            return False
        sums: defaultdict[int, float] = defaultdict(float)
        for at, above in islice(self._walk(), 1, None):
            for position, value in _numbers(above if at < number else []):
                sums[position] += value
        return any(own and math.isclose(own, sums[position], abs_tol=0.01) for position, own in _numbers(row))

    @cached_property
    def _last(self) -> int:
        return max(number for number, _ in self._walk())

    @cached_property
    def _spellings(self) -> defaultdict[str, set[str]]:
        seen = defaultdict[str, set[str]](set)
        for _, row in self._walk():
            for name, cell in zip(self._names, row, strict=False):
                if not isinstance(cell, str):
                    continue
                if (short := cells.SHORT_DATE.match(cell)) and max(int(short[1]), int(short[2])) > 12:
                    seen[name].add("day first" if int(short[1]) > 12 else "month first")
                elif _DECIMAL_COMMA.fullmatch(cell):
                    seen[name].add("decimal comma")
        return seen


def _numbers(row: list[Any]) -> Iterable[tuple[int, float]]:
    for position, cell in enumerate(row):
        with suppress(ValueError):
            yield position, cells.number(cell) or 0
