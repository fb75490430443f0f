"""Draft cases from the decisions of conversations that succeeded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.core.catalog import Catalog
from workbench.core.conversation import Conversation
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, content_hash
from workbench.core.rates import counted
from workbench.evals.case import DRAFT
from workbench.evals.dialogue import Decision, decisions
from workbench.evals.labels import meant_by
from workbench.evals.recorded import is_prose, task_of
from workbench.store.conversations import Among, Conversations
from workbench.text.tokenize import search_terms

MOST_CONVERSATIONS = 2_000
#: The share of their words that two requests have in common, from which they are one.
_ALIKE = 0.8


@dataclass(frozen=True)
class _Candidate:
    conversation: str
    #: Its task, whose other trials are no independent evidence.
    group: str
    messages: list[Json]
    decision: Decision
    request: str

    @property
    def tools(self) -> tuple[str, ...]:
        return tuple(sorted({step.tool or "" for step in self.decision.calls}))

    @property
    def follows(self) -> list[str]:
        """The tools whose results it has just seen."""
        before = (each for each in reversed(self.messages[: self.decision.after]) if each["role"] != "tool")
        return [call["name"] for call in next(before).get("tool_calls", ())]

    def row(self) -> Json:
        messages, calls = self.messages[: self.decision.after], self.decision.calls
        # Nobody would write the same free text twice, so it is no part of the label.
        arguments = [{key: v for key, v in (step.arguments or {}).items() if not is_prose(v)} for step in calls]
        return {
            "id": f"draft-{content_hash([self.conversation, self.decision.after])[:10]}",
            "last_message": self.request,
            "expected": [step.tool for step in calls],
            "arguments": [each or None for each in arguments],
            "tags": [DRAFT] + ["no-tool"] * (not calls),
            "conversation": self.conversation,
            "group": self.group or None,
            "basis": "What the agent did in a conversation that succeeded.",
            "request": messages,
        }


def draft(conversations: Conversations, among: Among, catalog: Catalog, per_tool: int) -> tuple[list[Json], list[str]]:
    """The cases, and what to know of them."""
    ids = conversations.ids(among, "success")
    if not ids:
        raise UsageError(
            "No conversation is known to have succeeded. Give outcomes with import_traces(outcome=...), "
            'wb.add_outcomes, wb.review or wb.judge; or use draft_cases("tools").'
        )
    dropped: Counter[str] = Counter()
    ranked = []
    for conversation in conversations.whole(ids[::-1][:MOST_CONVERSATIONS]):
        seen: Counter[tuple[str, ...]] = Counter()
        for candidate in _candidates(conversation, catalog, dropped):
            seen[candidate.tools] += 1
            ranked.append((seen[candidate.tools], candidate))
    kept: dict[tuple[str, ...], list[tuple[_Candidate, set[str]]]] = {}
    # Every conversation gives a tool its first case before any gives a second.
    for _, candidate in sorted(ranked, key=lambda pair: pair[0]):
        others = kept.setdefault(candidate.tools, [])
        if len(others) >= per_tool:
            dropped[f"beyond per_tool={per_tool}"] += 1
            continue
        terms = {term for term in search_terms(candidate.request) if not any(map(str.isdigit, term))}
        alike = (other for other, its in others if len(terms & its) >= _ALIKE * len(terms | its))
        if any(other.follows == candidate.follows for other in alike):
            dropped["nearly the same as another"] += 1
        else:
            others.append((candidate, terms))
    rows = [candidate.row() for tools in sorted(kept, key=lambda t: (not t, t)) for candidate, _ in kept[tools]]
    newest = f"the newest {MOST_CONVERSATIONS:,} of " * (len(ids) > MOST_CONVERSATIONS)
    notes = [f"{counted(len(rows), 'draft')} from {newest}{counted(len(ids), 'conversation')} that succeeded."]
    if dropped:
        notes.append(f"Decisions left out: {', '.join(f'{count:,} {why}' for why, count in dropped.most_common())}.")
    return rows, notes


def _candidates(conversation: Conversation, catalog: Catalog, dropped: Counter[str]) -> Iterator[_Candidate]:
    messages, found = decisions(conversation)
    for decision in found:
        request = next((each["content"] for each in messages[: decision.after][::-1] if each["role"] == "user"), "")
        if not request.strip():
            dropped["before any request"] += 1
        elif not all(step.ok for step in decision.calls):
            dropped["with a failed call"] += 1
        elif catalog and not all(meant_by(step.tool or "", catalog) for step in decision.calls):
            dropped["of a tool that is not in the catalog"] += 1
        else:
            yield _Candidate(conversation.id, task_of(conversation), messages, decision, request)
