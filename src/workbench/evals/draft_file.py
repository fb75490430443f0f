"""A person's decisions on the drafts in a file of cases.

The file is the only record. A decision changes one line, and the file is saved as UTF-8, as ``add_cases`` saves it.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps, loads
from workbench.evals.case import DRAFT, DROPPED, NEEDS_LABEL, Case
from workbench.evals.case_files import COLUMNS, read_cases
from workbench.tables.headers import Columns
from workbench.tables.write import replacing
from workbench.text.decode import encoding_of

TO_CONFIRM = "to confirm"
_UNDECIDED = (DRAFT, NEEDS_LABEL, DROPPED)


@dataclass(frozen=True)
class Draft:
    case: Case
    #: Where the label came from.
    basis: str
    #: Its place among the file's lines, and that line.
    position: int
    line: str

    @property
    def state(self) -> str:
        return "dropped" if DROPPED in self.case.tags else TO_CONFIRM if self.case.is_draft else "confirmed"


class DraftFile:
    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl" or not path.is_file():
            raise UsageError(
                f"Drafts are confirmed in a .jsonl file, and {path} is not one that exists. "
                'wb.draft_cases(path="cases.jsonl") writes it.'
            )
        self.path = path
        self._data: bytes | None = None
        self._lines: list[str] = []
        self._drafts: dict[str, Draft] = {}
        #: For each case that was decided here: its line before the first decision, and after the last.
        self._history: dict[str, tuple[str, str]] = {}
        self.read()

    @property
    def drafts(self) -> dict[str, Draft]:
        """By id, as of the last ``read``."""
        return self._drafts

    def read(self) -> None:
        """Take up what an editor or another notebook has changed."""
        try:
            data = self.path.read_bytes()
        except OSError as error:
            raise UsageError(f"Cannot read {self.path}: {error.strerror}.") from error
        if data == self._data:
            return
        cases = read_cases(self.path, with_dropped=True)
        text = data.decode(encoding_of(data) or "utf_8")
        lines = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()
        drafts: dict[str, Draft] = {}
        for case in cases:
            if case.id in drafts:
                raise UsageError(f'{case.where}: the id "{case.id}" is used twice. Give each case its own.')
            position = int(case.where.rpartition(" ")[2]) - 1
            drafts[case.id] = Draft(
                case, str(self._record(lines[position]).get("basis", "")), position, lines[position]
            )
        self._data, self._lines, self._drafts = data, lines, drafts

    def confirm(self, ids: Iterable[str], tools: Sequence[str] | None = None) -> None:
        """Accept each label, or put ``tools`` in its place. A tool that stays keeps its arguments."""

        def confirmed(draft: Draft) -> Json:
            tags = {"tags": [tag for tag in draft.case.tags if tag not in _UNDECIDED]}
            if tools is None:
                return tags
            known = {label.name: label.arguments for label in draft.case.expected}
            arguments = [known.get(name) or known.get(name.partition(".")[2]) for name in tools]
            kept = [tag for tag in tags["tags"] if tag != "no-tool" or not tools]
            return {"expected": list(tools), "arguments": arguments if any(arguments) else None, "tags": kept}

        self._change(ids, lambda draft: self._edited(draft, confirmed(draft)))

    def drop(self, ids: Iterable[str]) -> None:
        """The line stays, so that drafting again does not bring the case back."""
        self._change(ids, lambda draft: self._tagged(draft, DROPPED))

    def undo(self, ids: Iterable[str]) -> None:
        """Back to the line as it was, or, for a decision made elsewhere, to a draft with the label that it has now."""

        def undone(draft: Draft) -> str:
            before, after = self._history.get(draft.case.id, ("", ""))
            if after == draft.line != before:
                return before
            return draft.line if draft.state == TO_CONFIRM else self._tagged(draft, DRAFT)

        self._change(ids, undone)

    def _change(self, ids: Iterable[str], new_line: Callable[[Draft], str]) -> None:
        self.read()
        lines, history = list(self._lines), {}
        for case_id in ids:
            draft = self._drafts[case_id]
            before, after = self._history.get(case_id, ("", ""))
            lines[draft.position] = new_line(draft)
            history[case_id] = (before if after == draft.line else draft.line, lines[draft.position])
        with replacing(self.path) as target:
            target.write_bytes("".join(lines).encode(errors="backslashreplace"))
        self._history |= history
        self.read()

    def _tagged(self, draft: Draft, tag: str) -> str:
        return self._edited(draft, {"tags": [tag, *(each for each in draft.case.tags if each not in _UNDECIDED)]})

    def _edited(self, draft: Draft, fields: Json) -> str:
        """Under the line's own spelling of each column."""
        record = self._record(draft.line)
        keys = dict(zip(Columns(COLUMNS, ()).names(list(record)), record, strict=True))
        changed = {keys.get(name, name): value for name, value in fields.items() if value is not None or name in keys}
        return dumps(record | changed) + draft.line[len(draft.line.rstrip("\r\n")) :]

    def _record(self, line: str) -> Json:
        try:
            record = loads(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise UsageError(f"To confirm the drafts in {self.path.name}, put each case on one line of plain JSON.")
        return record
