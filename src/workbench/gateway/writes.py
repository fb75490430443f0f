"""Sending a call that changes something: what is known of it afterwards, and what is asked of a ledger before."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Protocol

from workbench.client.errors import NotSent
from workbench.core.classify import WordedError
from workbench.core.errors import CallError, StoreError, WorkbenchError
from workbench.core.jsontext import Json
from workbench.core.trace import Step, Trace

#: In the detail of a write that was sent and not answered.
UNKNOWN = "outcome_unknown"
UNKNOWN_WORDS = "Sent; outcome unknown."
#: In the detail of a step that an earlier write stands for, or holds back: that write's trace and step.
EARLIER = "earlier_write"

#: Whether the client or the tool reports these, the request may have taken effect.
_UNSURE = ("cancelled", "timeout", "connection", "protocol", "invalid_result")


@dataclass(frozen=True)
class Write:
    """A call that must not be made twice, with its real arguments."""

    trace_id: str
    step: int
    tool: str
    arguments: Json
    #: The skill's step that makes it, and the item of that step's list.
    place: str


@dataclass(frozen=True)
class Earlier:
    """A write of an earlier run, because of which this one is not sent."""

    trace_id: str
    step: int
    words: str
    #: Whether it is the same write and was made, so that its ``result`` stands for this one's.
    made: bool
    result: Any = None


class Claims(Protocol):
    """A ledger, as a run sees it."""

    async def recall(self, write: Write) -> Earlier | None: ...

    async def claim(self, write: Write) -> bool:
        """Enter the write as sent. False when the run has lost its row to another."""

    async def settle(self, write: Write, made: bool, result: Any) -> None:
        """Enter the server's answer. A write that gets none is left as it was claimed."""


class OutcomeNotStored(StoreError):
    """The step happened, but the store could not take its outcome. ``step`` has it."""

    def __init__(self, step: Step, cause: StoreError | str) -> None:
        what = f"Step {step.step} ({step.tool or step.kind})"
        if step.kind == "call_tool" and (step.reply or step.detail.get(UNKNOWN)):
            super().__init__(f"{UNKNOWN_WORDS} {what} ran, but its outcome was not stored. {cause}")
        else:
            super().__init__(f"{what} ended, but its outcome was not stored. {cause}")
        self.step, self._cause = step, str(cause)

    def __reduce__(self) -> tuple[type[OutcomeNotStored], tuple[Step, str]]:
        return OutcomeNotStored, (self.step, self._cause)


def not_repeated(step: Step, earlier: Earlier) -> Step:
    """Turn the open step into a note. The caller gets the earlier result, or a ``CallError`` if there is none."""
    step.kind, step.detail[EARLIER] = "note", {"trace_id": earlier.trace_id, "step": earlier.step}
    if not earlier.made:
        raise CallError("cancelled", earlier.words)
    step.status, step.result = "skipped", earlier.words
    return replace(step, status="ok", result=earlier.result)


@asynccontextmanager
async def sending(step: Step, repeatable: bool, ledger: Claims | None, write: Write | None) -> AsyncIterator[None]:
    """Around the request of any call that is not a read. It marks the step when the outcome is unknown."""
    if ledger and write and not await _claimed(ledger, write):
        raise NotSent("cancelled", "Not sent: another batch has taken over this row.")

    async def settle(made: bool) -> None:
        try:
            if ledger and write:
                await ledger.settle(write, made, step.result)
        except BaseException as error:
            step.detail[UNKNOWN] = True
            if isinstance(error, StoreError):
                raise OutcomeNotStored(step, error) from error
            raise

    try:
        yield
    except (CallError, asyncio.CancelledError) as error:
        # "Paid, but the receipt failed" reads as an error too. A ledger must not pay again on the strength of that.
        guessed = write is not None and isinstance(error, WordedError)
        if isinstance(error, CallError) and not (guessed or _may_have_acted(error, answered=step.reply is not None)):
            await settle(made=False)
        else:
            step.detail |= {UNKNOWN: True} | ({"repeatable": True} if repeatable else {})
        raise
    await settle(made=True)


async def _claimed(ledger: Claims, write: Write) -> bool:
    try:
        return await ledger.claim(write)
    except asyncio.CancelledError:
        # The claim may have been entered, and nothing was sent.
        with suppress(WorkbenchError):
            await ledger.settle(write, False, None)
        raise


def _may_have_acted(error: CallError, *, answered: bool) -> bool:
    # A gateway's 502 or 504 says nothing of what the server behind it did.
    return not isinstance(error, NotSent) and (error.kind in _UNSURE or (error.kind == "unavailable" and not answered))


def in_doubt(step: Step) -> bool:
    """Whether a person must look before this step's write is made again."""
    unknown = step.detail.get(UNKNOWN) and not step.detail.get("repeatable")
    return bool(unknown or (EARLIER in step.detail and step.status == "failed"))


def doubts(trace: Trace, said: str = "") -> list[str]:
    """A sentence on each of the first few such steps that ``said`` does not tell of already."""
    steps = [step for step in trace.steps if in_doubt(step) and (step.error or "") not in said]
    more = [f"The same goes for {len(steps) - 3:,} more steps."] if len(steps) > 3 else []
    return [f"Step {step.step} ({step.tool}): {step.error}" for step in steps[:3]] + more
