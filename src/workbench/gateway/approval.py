"""A person's decision on one call."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from workbench.config.person import current_person
from workbench.core.catalog import Effect
from workbench.core.jsontext import Json, dumps


@dataclass(frozen=True)
class ApprovalRequest:
    trace_id: str
    step: int
    tool: str
    effect: Effect
    #: Exactly what would be sent, unredacted.
    arguments: Json


@dataclass(frozen=True)
class Decision:
    approved: bool
    reason: str = ""
    #: Where it was given, such as "notebook" or "resume".
    via: str = ""
    by: str = field(default_factory=current_person)


#: Returns None when nobody is there to decide.
Approver = Callable[[ApprovalRequest], Awaitable[Decision | None]]


class Approvals:
    """One run's source of decisions. Nothing that a tool or a model says can reach it."""

    def __init__(self) -> None:
        self.approver: Approver | None = None
        #: The calls that nobody was there to decide.
        self.pending: list[ApprovalRequest] = []
        self._given: dict[str, list[Decision]] = {}

    def give(self, tool: str, arguments: Json, decision: Decision) -> None:
        """Decide ahead, as a resumed run does. It covers this tool with exactly these arguments, once."""
        self._given.setdefault(_key(tool, arguments), []).append(decision)

    async def decide(self, request: ApprovalRequest) -> Decision | None:
        if given := self._given.get(_key(request.tool, request.arguments)):
            return given.pop(0)
        decision = await self.approver(request) if self.approver else None
        if decision is None:
            self.pending.append(request)
        return decision


def _key(tool: str, arguments: Json) -> str:
    return dumps([tool, arguments], sort=True)
