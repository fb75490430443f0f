"""The widget in which a person confirms, corrects or drops drafted cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

import pandas as pd

from workbench.core.catalog import Catalog, Tool
from workbench.core.jsontext import Json, dumps
from workbench.core.rates import counted
from workbench.evals.case import Case, some_names, tools_text
from workbench.evals.dialogue import in_order
from workbench.evals.draft_file import TO_CONFIRM, DraftFile
from workbench.evals.labels import meant_by
from workbench.ui import kit
from workbench.ui.evals.tool_choice import ToolChoice
from workbench.ui.kit import Column, Markup, el, join
from workbench.ui.widgets.actions import Action, Click
from workbench.ui.widgets.live import Panel
from workbench.ui.widgets.paged import PagedTable
from workbench.ui.widgets.paging import FrameSource

_COLUMNS = (Column("state", "State", "124px"), Column("request", "Request"), Column("tool", "Should call", "34%"))
_TONES: dict[str, kit.Tone] = {TO_CONFIRM: "neutral", "confirmed": "good", "dropped": "bad"}
_SPEAKERS = {"user": "User", "assistant": "Agent", "tool": "Result", "system": "System"}
_LAST_MESSAGES = 6
_LONGEST_MESSAGE = 1_500


class _Table(PagedTable):
    styles: ClassVar[tuple[str, ...]] = (*PagedTable.styles, "conversation.css")

    def __init__(self, file: DraftFile, draw: Callable[[], tuple[FrameSource, Markup]], actions: list[Action]) -> None:
        self._file, self._draw = file, draw
        source, header = draw()
        super().__init__(
            source, header=header, page_size=15, noun="case", actions=actions, state=lambda key: file.drafts[key].line
        )

    def _is_current(self, seen: Mapping[str, str]) -> bool:
        self._file.read()
        return super()._is_current(seen)

    def _redraw(self) -> None:
        self.source, self.header = self._draw()
        super()._redraw()


class DraftTable(Panel):
    """``to_frame()`` gives the cases as they are filtered, with their states."""

    def __init__(self, file: DraftFile, tools: Catalog) -> None:
        self._file = file
        named = dict.fromkeys(label.name for draft in file.drafts.values() for label in draft.case.expected)
        others = [Tool("", name) for name in named if not meant_by(name, tools)]
        # Drafts from another agent's log say nothing of the servers that happen to be connected.
        self._tools = Catalog([*tools, *others] if len(others) < len(named) or not named else others)
        choice = ToolChoice(Catalog([*tools, *others]))
        self.right_tools = choice.field

        def correct(click: Click) -> None:
            file.confirm(click.ids, choice.names())

        actions = [
            Action("Confirm", lambda click: file.confirm(click.ids), "c", moves_on=True),
            Action("Correct", correct, "t", moves_on=True),
            Action("No tool", lambda click: file.confirm(click.ids, []), "n", moves_on=True),
            Action("Drop", lambda click: file.drop(click.ids), "d", moves_on=True),
            Action("Undo", lambda click: file.undo(click.ids), "u"),
        ]
        self.table = _Table(file, lambda: (self._source(), self._header()), actions)
        super().__init__(self.table, choice.box)

    def to_frame(self) -> pd.DataFrame:
        return self.table.to_frame()

    def _source(self) -> FrameSource:
        drafts = self._file.drafts
        rows = [
            (key, draft.state, draft.case.request, tools_text(label.name for label in draft.case.expected))
            for key, draft in drafts.items()
        ]
        frame = pd.DataFrame(rows, list(drafts), ["id", "state", "request", "tool"], dtype=object)
        return FrameSource(frame, _COLUMNS, cells=self._cells, detail=self._detail, facets=["state", "tool"])

    def _header(self) -> Markup:
        drafts = self._file.drafts.values()
        states = Counter(draft.state for draft in drafts)
        labels = (label for draft in drafts if draft.state != "dropped" for label in draft.case.expected)
        untested = set(self._tools.names) - {tool.name for each in labels for tool in meant_by(each.name, self._tools)}
        return join(
            kit.headline(
                f"{counted(states[TO_CONFIRM], 'draft')} to confirm" if states[TO_CONFIRM] else "No draft is left",
                f"{states['confirmed']:,} confirmed",
                f"{states['dropped']:,} dropped",
                f"each decision is saved to {self._file.path.name}",
                "keys: c confirm, t correct, n no tool, d drop, u undo",
            ),
            bool(untested) and kit.notice(f"Tools with no case: {some_names(untested)}.", tone="neutral"),
        )

    def _cells(self, row: dict[Any, Any]) -> list[object]:
        case = self._file.drafts[row["id"]].case
        made = [call["name"] for each in case.context if "answering" in each for call in each.get("tool_calls", ())]
        request = join(kit.shorten(case.request, 200), bool(made) and el("div", kit.muted("after ", made[-1])))
        given = [label.arguments for label in case.expected if label.arguments]
        tools = join(row["tool"], " ", kit.muted(kit.shorten(" ".join(map(dumps, given)), 120)))
        return [kit.badge(row["state"], _TONES[row["state"]]), request, tools]

    def _detail(self, row: dict[Any, Any]) -> Markup:
        draft = self._file.drafts[row["id"]]
        case, messages = draft.case, in_order(draft.case)
        earlier, last = messages[:-_LAST_MESSAGES], messages[-_LAST_MESSAGES:]
        return el(
            "div",
            bool(earlier) and kit.fold(counted(len(earlier), "earlier message"), _dialogue(earlier)),
            _dialogue(last),
            kit.facts(
                {
                    "Should call": _calls(case),
                    "Drafted from": draft.basis,
                    "Conversation": case.conversation,
                    "Tags": ", ".join(case.tags),
                }
            ),
        )


def _calls(case: Case) -> Markup:
    calls = [_call(label.name, label.arguments, _LONGEST_MESSAGE) for label in case.expected]
    return join(calls or tools_text(()))


def _call(name: str, arguments: Json | None, most: int) -> Markup:
    return el("div", name, " ", bool(arguments) and kit.muted(kit.shorten(dumps(arguments), most)))


def _dialogue(messages: Iterable[Json]) -> Markup:
    said = (
        el(
            "div",
            el("div", el("b", _SPEAKERS.get(each["role"], each["role"])), cls="wb-speaker"),
            el(
                "div",
                kit.prose(each["content"][:_LONGEST_MESSAGE] + "…" * (len(each["content"]) > _LONGEST_MESSAGE)),
                [_call(call["name"], call["arguments"], 300) for call in each.get("tool_calls", ())],
                cls="wb-speech",
            ),
            cls="wb-said" + " wb-user" * (each["role"] == "user"),
        )
        for each in messages
    )
    return el("div", said, cls="wb-dialogue")
