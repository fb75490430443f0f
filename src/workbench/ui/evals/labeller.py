"""The labelling widget: confirm or correct the tools that stored traces called."""

from __future__ import annotations

import threading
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
from workbench.ui.widgets.follower import Follower
from workbench.ui.widgets.live import Panel
from workbench.ui.widgets.paging import FrameSource
from workbench.ui.widgets.shared_table import SharedTable

_COLUMNS = (
    Column("state", "State", "116px"),
    Column("request", "Request"),
    Column("called", "Called", "20%"),
    Column("label", "Should call", "20%"),
    Column("by", "By", "14%"),
)
_TONES: dict[str, kit.Tone] = {"to label": "neutral", "confirmed": "good", "corrected": "info"}


class Labeller(Follower, Panel):
    """``to_frame()`` gives the traces as they are filtered, with their labels."""

    def __init__(self, labelling: Labelling, tools: Catalog) -> None:
        self._labelling, choice = labelling, ToolChoice(tools)
        self.right_tools, self._reading = choice.field, threading.Lock()
        self.table = SharedTable(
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

    def catch_up(self) -> None:
        with self._reading:
            self._labelling.read_labels()
            self.table.source, self.table.header = self._source(), self._header()
        self.table.refresh_in_place()

    def say_behind(self, why: str) -> None:
        self.table.warning = why

    def _deciding(self, tools_for: Callable[[Asked], Sequence[str] | None]) -> Callable[[Click], None]:
        def decide(click: Click) -> None:
            with self._reading:
                self._labelling.decide({each: tools_for(self._labelling.traces[each]) for each in click.ids})
                self.table.source, self.table.header = self._source(), self._header()

        return decide

    def _source(self) -> FrameSource:
        traces = self._labelling.traces
        rows = [(asked.state, asked.request, asked.called, asked.label, _by(asked)) for asked in traces.values()]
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


def _by(asked: Asked) -> str:
    """With their label, where the file has another or none."""
    return (
        asked.by
        if asked.stored in (None, asked.label)
        else f"{asked.by or 'Someone'}: {tools_text(asked.stored or [])}"
    )


def _cells(row: dict[Any, Any]) -> list[object]:
    label = "" if row["label"] is None else tools_text(row["label"])
    by = el("span", row["by"], title=row["by"])
    return [kit.badge(row["state"], _TONES[row["state"]]), row["request"], tools_text(row["called"]), label, by]


def _detail(row: dict[Any, Any]) -> Markup:
    return el("div", kit.facts({"Request": kit.prose(row["request"]), "Called": tools_text(row["called"])}))
