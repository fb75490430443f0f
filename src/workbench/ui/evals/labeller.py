"""The labelling widget: confirm or correct the tools that stored traces called."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from workbench.core.catalog import Catalog
from workbench.core.rates import counted
from workbench.evals.case import tools_text
from workbench.evals.trace_labels import Asked, Labelling
from workbench.ui import kit
from workbench.ui.evals.tool_choice import ToolChoice
from workbench.ui.kit import Column, Markup, el
from workbench.ui.widgets.actions import Action, Click
from workbench.ui.widgets.live import Panel
from workbench.ui.widgets.paged import PagedTable
from workbench.ui.widgets.paging import FrameSource

_COLUMNS = (
    Column("state", "State", "116px"),
    Column("request", "Request"),
    Column("called", "Called", "24%"),
    Column("label", "Should call", "24%"),
)
_TONES: dict[str, kit.Tone] = {"to label": "neutral", "confirmed": "good", "corrected": "info"}


class Labeller(Panel):
    """``to_frame()`` gives the traces as they are filtered, with their labels."""

    def __init__(self, labelling: Labelling, tools: Catalog) -> None:
        self._labelling, choice = labelling, ToolChoice(tools)
        self.right_tools = choice.field
        self.table = PagedTable(
            self._source(),
            header=self._header(),
            page_size=15,
            noun="request",
            actions=[
                Action("Confirm", self._deciding(lambda asked: asked.called), "c", moves_on=True),
                Action("Correct", self._deciding(lambda _: choice.names()), "t", moves_on=True),
                Action("No tool", self._deciding(lambda _: []), "n", moves_on=True),
                Action("Undo", self._deciding(lambda _: None), "u"),
            ],
            state=lambda trace_id: labelling.traces[trace_id].label,
        )
        super().__init__(self.table, choice.box)

    def to_frame(self) -> pd.DataFrame:
        return self.table.to_frame()

    def _deciding(self, tools_for: Callable[[Asked], Sequence[str] | None]) -> Callable[[Click], None]:
        def decide(click: Click) -> None:
            self._labelling.decide({each: tools_for(self._labelling.traces[each]) for each in click.ids})
            self.table.source, self.table.header = self._source(), self._header()

        return decide

    def _source(self) -> FrameSource:
        traces = self._labelling.traces
        rows = [(asked.state, asked.request, asked.called, asked.label) for asked in traces.values()]
        frame = pd.DataFrame(rows, list(traces), [column.key for column in _COLUMNS], dtype=object)
        return FrameSource(frame.rename_axis("trace_id"), _COLUMNS, cells=_cells, detail=_detail, facets=["state"])

    def _header(self) -> Markup:
        states = Counter(asked.state for asked in self._labelling.traces.values())
        return kit.headline(
            f"{counted(states['to label'], 'request')} to label",
            f"{states['confirmed']:,} confirmed",
            f"{states['corrected']:,} corrected",
            f"each decision is saved to {self._labelling.path.name}",
            "keys: c confirm, t correct, n no tool, u undo",
        )


def _cells(row: dict[Any, Any]) -> list[object]:
    label = "" if row["label"] is None else tools_text(row["label"])
    return [kit.badge(row["state"], _TONES[row["state"]]), row["request"], tools_text(row["called"]), label]


def _detail(row: dict[Any, Any]) -> Markup:
    return el("div", kit.facts({"Request": kit.prose(row["request"]), "Called": tools_text(row["called"])}))
