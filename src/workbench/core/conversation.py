"""A conversation, and the outcomes that say whether it got its job done."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from workbench.core.display import Displayable
from workbench.core.jsontext import Json
from workbench.core.trace import CALL_KINDS, Step, Trace

OutcomeSource = Literal["judge", "imported", "person"]
#: Each outranks those before it.
SOURCES: tuple[OutcomeSource, ...] = ("judge", "imported", "person")
OutcomeName = Literal["success", "failure", "unknown"]
#: What conversations can be filtered and split by.
LABELS = ("agent", "version", "environment", "user")

_SUCCESS = "1 true yes y success succeeded successful pass passed good correct ok 成功 通过 是 已解决"
_FAILURE = "0 false no n failure failed fail unsuccessful bad incorrect 失败 未通过 不通过 否 未解决"
_SPELLINGS = dict.fromkeys(_SUCCESS.split(), True) | dict.fromkeys(_FAILURE.split(), False)
_UNKNOWN = ("", "unknown", "none", "null", "nan", "n/a", "未知")


@dataclass(frozen=True, slots=True)
class Outcome:
    """One rater's word on one conversation.

    Attributes:
        conversation: The conversation's id.
        success: Whether it got its job done.
        source: "person", "imported" or "judge". A person outranks an imported record, and that a judge.
        rater: The person's name, the record's field, or "judge:NAME".
        at: When it was given, in epoch seconds.
        note: The rater's reason.
        trace_id: The trace of the first wrong step, if the rater named one.
        step: That step's number.
        settles: Whether it overrules what people said before it.
    """

    conversation: str
    success: bool
    source: OutcomeSource
    rater: str
    at: float
    note: str = ""
    trace_id: str | None = None
    step: int | None = None
    settles: bool = False


@dataclass(slots=True, repr=False)
class Conversation(Displayable):
    """What one person wanted of one agent.

    Attributes:
        id: Its id. A trace that belongs to no other conversation is one, under its own id.
        agent: The agent's name.
        version: The agent's version.
        environment: Where the agent ran, such as "production".
        user: Who spoke to it.
        system: The system text that the model was given.
        tools: The tools that the model was offered, each with name, description and inputSchema.
        metadata: The other fields of the record that it was imported from.
        traces: A trace for each message of the user, oldest first. The message is the trace's ``request``.
        outcomes: Every outcome that was given, oldest first.
    """

    id: str
    agent: str | None = None
    version: str | None = None
    environment: str | None = None
    user: str | None = None
    system: str | None = None
    tools: list[Json] = field(default_factory=list)
    metadata: Json = field(default_factory=dict)
    traces: list[Trace] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Conversation {self.id[:16]}: {len(self.traces)} turns, {len(self.calls)} calls, {self.outcome}>"

    @property
    def started_at(self) -> float:
        """When its first trace began, in epoch seconds."""
        return self.traces[0].started_at

    @property
    def steps(self) -> list[Step]:
        """The steps of all its traces, in order."""
        return [step for trace in self.traces for step in trace.steps]

    @property
    def calls(self) -> list[Step]:
        """The steps that are a request to a tool or a server."""
        return [step for step in self.steps if step.kind in CALL_KINDS]

    @property
    def deciding(self) -> Outcome | None:
        """The outcome that counts: the latest of the highest rank."""
        return max(reversed(self.outcomes), key=lambda each: SOURCES.index(each.source), default=None)

    @property
    def opinions(self) -> list[Outcome]:
        """Each named person's latest outcome, unless it was overruled by settling."""
        latest: dict[str, Outcome] = {}
        for each in self.outcomes:
            if each.source == "person":
                latest = ({} if each.settles else latest) | ({each.rater: each} if each.rater else {})
        return list(latest.values())

    @property
    def disputed(self) -> bool:
        """Whether people disagree on its outcome. The latest counts until someone settles it."""
        return len({each.success for each in self.opinions}) > 1

    @property
    def outcome(self) -> OutcomeName:
        """One of "success", "failure" and "unknown"."""
        deciding = self.deciding
        return "unknown" if deciding is None else "success" if deciding.success else "failure"


def success_of(said: object) -> bool | None:
    """An outcome as people and programs spell it; None for an empty one. Raises ``ValueError`` for any other."""
    word = str(said).strip().casefold()
    if word in _UNKNOWN:
        return None
    whole, _, decimals = word.replace(",", ".").partition(".")
    if whole not in _SPELLINGS or decimals.strip("0"):
        raise ValueError(f'"{str(said)[:40]}" is not an outcome. Use 1 or 0, true or false, success or failure')
    return _SPELLINGS[whole]
