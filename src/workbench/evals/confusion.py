"""Which tool was selected in place of which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from workbench.core.display import Displayable
from workbench.core.errors import UsageError, did_you_mean
from workbench.evals.case import NO_TOOL, Result

if TYPE_CHECKING:
    import pandas as pd

Pair = tuple[str, str]


class Confusion(Displayable):
    """Each expected call falls in one cell. A missed call is paired with an extra one, else with "(no tool)"."""

    def __init__(self, results: Sequence[Result], tool: str | None = None) -> None:
        #: The results for each pair of expected and selected tool.
        self.cells: dict[Pair, list[Result]] = {}
        for result in results:
            for pair in _pairs(result):
                self.cells.setdefault(pair, []).append(result)
        self.tools = sorted({name for pair in self.cells for name in pair})
        self.focus = self._named(tool) if tool else None
        around = (pair for pair in self.cells if pair[0] != pair[1] and (not self.focus or self.focus in pair))
        #: The pairs that are mistakes, commonest first.
        self.mistakes = sorted(around, key=lambda pair: (-len(self.cells[pair]), pair))

    def __repr__(self) -> str:
        lines = (f"{len(self.cells[pair])}  {pair[0]} → {pair[1]}" for pair in self.mistakes[:10])
        return "\n".join(lines) or "No mistakes."

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair that is a mistake, commonest first: expected, selected, cases."""
        import pandas as pd

        rows = [(*pair, len(self.cells[pair])) for pair in self.mistakes]
        return pd.DataFrame(rows, columns=["expected", "selected", "cases"])

    def shown(self, most: int) -> list[str]:
        """All tools when they are few, else those of the commonest mistakes. Confused tools stand side by side."""
        names = dict.fromkeys([self.focus] if self.focus else [])
        # Abstaining says little about which descriptions overlap, so pairs of real tools get the places first.
        real = [pair for pair in self.mistakes if NO_TOOL not in pair]
        for pair in (*real, *self.mistakes):
            if len(names.keys() | set(pair) - {NO_TOOL}) <= most:
                names |= dict.fromkeys(name for name in pair if name != NO_TOOL)
        if len(self.tools) <= most and not self.focus:
            names |= dict.fromkeys(self.tools)
        return [name for name in names if name != NO_TOOL] + [NO_TOOL] * (NO_TOOL in self.tools)

    def _named(self, tool: str) -> str:
        found = [tool] if tool in self.tools else [name for name in self.tools if name.partition(".")[2] == tool]
        if len(found) != 1:
            raise UsageError(f'No one tool "{tool}" was expected or selected.{did_you_mean(tool, self.tools)}')
        return found[0]


def _pairs(result: Result) -> set[Pair]:
    if result.correct is None:
        return set()
    hits = Counter(label.tool for label in result.nearest) - Counter(result.missing)
    pairs = {(tool, tool) for tool in hits} | set(zip_longest(result.missing, result.extra, fillvalue=NO_TOOL))
    return pairs or {(NO_TOOL, NO_TOOL)}
