"""Turning stored traces into labelled cases."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.config.person import current_person
from workbench.core.errors import UsageError
from workbench.evals.case_sheet import CaseSheet
from workbench.store.database import Store
from workbench.store.evals import TraceLabels

MAX_TRACES = 5_000


@dataclass
class Asked:
    trace_id: str
    request: str
    called: list[str]
    #: The tools that it should have called; None until someone says.
    label: list[str] | None
    #: Who last labelled it in the store, and with which tools. A colleague may keep a cases file of their own.
    by: str = ""
    stored: list[str] | None = None

    @property
    def state(self) -> str:
        if self.label is None:
            return "to label"
        return "confirmed" if sorted(self.label) == sorted(self.called) else "corrected"


class Labelling:
    """Each decision goes at once to the cases file, whose other rows are kept, and to the store, for the router."""

    def __init__(self, store: Store, path: Path, since: float | None, until: float | None) -> None:
        self.path = path
        self._labels = TraceLabels(store)
        self._sheet = CaseSheet(path)
        known = self._labels.all()
        newest: dict[str, Asked] = {}
        # A request that was asked many times is one case: the trace that has a label, else the newest.
        for trace_id, request, called in self._labels.candidates(since, until, MAX_TRACES):
            if request not in newest or trace_id in known:
                newest[request] = Asked(trace_id, request, called, None)
        self.traces = {asked.trace_id: asked for asked in newest.values()}
        self.read_labels()

    def read_labels(self) -> None:
        saved, known, people = self._sheet.labels(), self._labels.all(), self._labels.people()
        for key, asked in self.traces.items():
            asked.label, asked.by = saved.get(asked.request.strip()), people.get(key, "")
            asked.stored = known[key][1] if key in known else None

    def decide(self, labels: Mapping[str, Sequence[str] | None]) -> None:
        """Give each trace its tools; None takes its label back. When the file cannot be written, nothing changes."""
        people, own = self._labels.people(), ("", current_person())
        for key, tools in labels.items():
            if (
                tools is None
                and people.get(key, "") not in own
                and self.traces[key].label in (None, self.traces[key].stored)
            ):
                raise UsageError(f"That label is {people[key]}'s, and you can undo only your own. You can correct it.")
        self._sheet.change(
            {self.traces[key].request.strip(): (f"trace-{key[:12]}", tools) for key, tools in labels.items()}
        )
        for trace_id, tools in labels.items():
            asked = self.traces[trace_id]
            asked.label = None if tools is None else list(tools)
            if tools is not None:
                self._labels.put(trace_id, asked.request, tools)
                asked.by, asked.stored = current_person(), asked.label
            elif people.get(trace_id, "") in own:
                self._labels.remove(trace_id)
                asked.by, asked.stored = "", None
