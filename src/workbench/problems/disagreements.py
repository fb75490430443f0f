"""Findings and conversations on which people disagree, until someone settles them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Literal

from workbench.config.person import current_person
from workbench.core import clock
from workbench.core.conversation import Outcome
from workbench.core.errors import UsageError
from workbench.core.finding import VERDICTS
from workbench.store.conversations import Among, Conversations
from workbench.store.database import Store
from workbench.store.findings import Findings
from workbench.store.outcomes import Outcomes
from workbench.store.reviews import Reviews
from workbench.store.verdicts import Verdicts

if TYPE_CHECKING:
    import pandas as pd

_OUTCOMES = ("success", "failure")


@dataclass(frozen=True)
class Disagreement:
    about: Literal["finding", "conversation"]
    id: str
    summary: str
    #: Each person's verdict or outcome, and the notes of those who wrote one.
    said: dict[str, str]
    notes: dict[str, str]
    trace_id: str


def disagreements(store: Store, among: Among) -> list[Disagreement]:
    """Findings first, the gravest first; then conversations, oldest first. A finding is of no agent or version."""
    verdicts, found = Verdicts(store), []
    opinions = verdicts.opinions(verdicts.disputed(among.since, among.until))
    for finding in Findings(store).among(list(opinions)):
        said, notes = opinions[finding.id].standing, opinions[finding.id].notes
        notes = {person: notes[person] for person in said if notes.get(person)}
        summary = f"{finding.subject}: {finding.summary or finding.kind}"
        found.append(Disagreement("finding", finding.id, summary, dict(said), notes, finding.trace_id))
    for each in Conversations(store).whole(Reviews(store).disputed(among)):
        words = {said.rater: "success" if said.success else "failure" for said in each.opinions}
        notes = {said.rater: said.note for said in each.opinions if said.note}
        request = next((trace.request for trace in each.traces if trace.request), "")
        found.append(Disagreement("conversation", each.id, request, words, notes, each.traces[0].id))
    return found


def disagreements_frame(found: Sequence[Disagreement]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(map(vars, found), columns=[field.name for field in fields(Disagreement)])


def settle(store: Store, ids: Sequence[str], word: str | None, note: str | None) -> None:
    """The word tells whether the ids are of findings or of conversations."""
    for verdict in (*VERDICTS, None):
        if word == verdict:
            Verdicts(store).settle(ids, verdict, note)
            return
    if word not in _OUTCOMES:
        raise UsageError(
            f'Cannot settle anything as "{word}". A finding is "confirmed" or "false_positive", and a conversation is '
            'a "success" or a "failure".'
        )
    stored = Conversations(store).stored_ids(ids)
    if missing := [each for each in ids if each not in stored]:
        raise UsageError(f'No conversation "{missing[0]}", so nothing was changed. wb.disagreements() lists the ids.')
    person, now, text = current_person(), clock.now(), (note or "").strip()
    Outcomes(store).add(
        Outcome(key, word == "success", "person", person, now, text, settles=True)
        for key in dict.fromkeys(stored.values())
    )
