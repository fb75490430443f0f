"""What several people say of one finding, worked out from the history of its verdicts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from workbench.core.finding import Verdict

#: "" is a change stored before each person had a verdict of their own: it replaced whoever's came before.
Deed = Literal["verdict", "note", "settle", "undo", ""]


class Change(NamedTuple):
    """What one action did to one finding. ``verdict`` is the person's own, and ``note`` the finding's, afterwards."""

    action: int
    finding_id: str
    verdict: Verdict | None
    note: str
    at: float
    person: str
    verdict_before: Verdict | None
    note_before: str
    deed: Deed
    undoes: int | None = None

    @property
    def new_note(self) -> str:
        """The note, if this change wrote it."""
        return self.note if self.note != self.note_before and self.deed != "undo" else ""


@dataclass
class Opinions:
    #: Each person's verdict that still counts, in the order given.
    standing: dict[str, Verdict] = field(default_factory=dict)
    #: Each person's own verdict, overruled or not. Settling gives none: it is done with the others' in sight.
    own: dict[str, Verdict] = field(default_factory=dict)
    #: The note that each person last wrote.
    notes: dict[str, str] = field(default_factory=dict)
    note: str = ""
    settled_by: str | None = None

    @classmethod
    def of(cls, history: Sequence[Change]) -> Opinions:
        """An action that was undone counts as never made, so undoing cannot disturb what others did since."""
        if not history:
            return cls()
        first, undone = history[0], {each.undoes for each in history}
        made = cls({"": first.verdict_before} if first.verdict_before else {}, note=first.note_before)
        for change in history:
            if change.action not in undone and change.deed != "undo":
                made._take(change)
        return made

    @property
    def disputed(self) -> bool:
        return len(set(self.standing.values())) > 1

    @property
    def verdict(self) -> Verdict | None:
        """None while people disagree."""
        return None if self.disputed else next(iter(self.standing.values()), None)

    @property
    def people(self) -> str:
        return ", ".join(filter(None, self.standing))

    def _take(self, change: Change) -> None:
        if change.note != change.note_before:
            self.note = self.notes[change.person] = change.note
        if change.deed == "note" or (not change.deed and change.verdict == change.verdict_before):
            return
        if change.deed != "verdict":
            self.standing.clear()
            self.settled_by = change.person if change.deed and change.verdict else None
        # Nobody can be asked about a verdict that has no name.
        self.standing.pop("", None)
        for verdicts in (self.standing,) if change.deed == "settle" else (self.standing, self.own):
            verdicts.pop(change.person, None)
            if change.verdict:
                verdicts[change.person] = change.verdict
        if self.settled_by not in self.standing or self.disputed:
            self.settled_by = None
