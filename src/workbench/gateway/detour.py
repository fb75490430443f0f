"""One call under a rollout: which tool answers it, in whose terms, and what is learned from it."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from workbench.config.policy import Rules
from workbench.core import clock
from workbench.core.catalog import Tool
from workbench.core.errors import CallError
from workbench.core.jsontext import Json, dumps
from workbench.core.paths import filled_values
from workbench.core.reply import Reply
from workbench.core.trace import USAGE_ORIGINS, Step
from workbench.gateway import validate
from workbench.gateway.listing import Listing
from workbench.gateway.maps import MapError, mapped
from workbench.gateway.switchboard import Switch
from workbench.store.rollouts import SHARES, Arm, Outcome, StoredRollout

_APPROVALS = ("never", "model", "always")
_EFFECTS = ("read", "write", "destructive")


def bucket(rollout_id: str, subject: object) -> float:
    """A place from 0 to 1 that is the same in every process, so that whoever has the new tool keeps it as it widens."""
    return int.from_bytes(hashlib.sha256(dumps([rollout_id, subject], sort=True).encode()).digest()[:8]) / 2**64


@dataclass(frozen=True)
class Copy:
    """A call to repeat on the new tool, once the caller has its answer."""

    switch: Switch
    new: Tool
    arguments: Json


class Detour:
    """The caller speaks the old tool's contract throughout. A replacement may itself be under replacement."""

    def __init__(
        self, listing: Listing, step: Step, permits: Callable[[Tool], bool], resting: Callable[[str], bool]
    ) -> None:
        self._listing, self._board, self._step = listing, listing.switchboard, step
        self._permits, self._resting = permits, resting
        self._counts = step.origin in USAGE_ORIGINS
        self._legs: list[tuple[StoredRollout, Arm, Switch | None]] = []
        self.copy: Copy | None = None

    def choose(self, tool: Tool, rules: Rules, sent: Json, bound: Callable[[Tool], Json]) -> tuple[Tool, Rules, Json]:
        """The tool that answers, the rules that hold, and the arguments in its terms."""
        if (arriving := self._board.arriving.get(tool.name)) and arriving.stage == "observing":
            self._legs.append((arriving, "new", None))
        while (switch := self._switch(tool)) and (new := self._turn(switch, tool, sent)):
            self._legs.append((switch.rollout, "new", switch))
            said = {"id": switch.rollout.id, "stage": switch.rollout.stage, "served_by": new.name}
            self._step.detail["rollout"] = said
            try:
                said["arguments"] = sent = mapped(switch.maps.arguments, sent) | bound(new)
                if problems := validate.problems_with(sent, new.input_schema):
                    raise MapError(" ".join(problems))
            except (MapError, TypeError) as error:
                self._record("invalid_arguments", None)
                raise CallError("invalid_arguments", f"As a call to {new.name}: {error}") from None
            own = self._listing.rules(new)
            approval = max(rules.approval, own.approval, key=_APPROVALS.index)
            tool, rules = new, replace(own, approval=approval, effect=max(rules.effect, own.effect, key=_EFFECTS.index))
        return tool, rules, sent

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Around the sending: gives the result the old tool's form, and records how the call went."""
        began = time.perf_counter()
        try:
            yield
            for _, arm, switch in reversed(self._legs):
                if switch and arm == "new":
                    self._translate(switch)
        except CallError as error:
            self._record(error.kind, began)
            raise
        self._record(None, began)

    def _switch(self, tool: Tool) -> Switch | None:
        switch = self._board.switches.get(tool.name)
        if switch and self._counts and self._listing.serves(tool.name):
            # Time alone can complete a breach, and the process that saw the failures may be gone.
            self._board.guard(switch.rollout)
            switch = self._board.switches.get(tool.name)
        return switch if switch and switch.rollout.new else None

    def _turn(self, switch: Switch, tool: Tool, sent: Json) -> Tool | None:
        """The new tool, if this call goes to it."""
        rollout = switch.rollout
        found = self._listing.catalog.matching(rollout.new or "")
        new = found[0] if found and self._permits(found[0]) else None
        if not self._listing.serves(tool.name):
            if new is None:
                raise CallError("denied", f"{tool.name} is gone, and its replacement {rollout.new} may not be used.")
            return new
        # A probe or a shadow is about the tool that it names.
        if self._step.origin in ("probe", "shadow"):
            return None
        key = rollout.dossier["key"]
        subject = sent.get(key, sent) or self._step.trace_id
        if new and bucket(rollout.id, subject) < SHARES[rollout.stage]:
            if not self._resting(new.name):
                return new
            # Nothing was sent, so the old tool can step in, for a write too. It still counts against the new one.
            self._add(rollout, "new", Outcome(clock.now(), "breaker_open", None, None, self._step.trace_id))
        elif new and rollout.stage == "shadow" and self._counts and self._only_reads(tool, new):
            self.copy = Copy(switch, new, sent)
        self._legs.append((rollout, "old", switch))
        return None

    def _only_reads(self, old: Tool, new: Tool) -> bool:
        return old.effect == new.effect == "read" and self._listing.rules(new).approval == "never"

    def _translate(self, switch: Switch) -> None:
        step = self._step
        if not switch.maps.result or step.reply is None:
            return
        try:
            step.result = result = mapped(switch.maps.result, step.result)
        except MapError as error:
            step.reply = None
            raise CallError("invalid_result", f"{switch.rollout.new} answered. {error}") from None
        text = {"type": "text", "text": result if isinstance(result, str) else dumps(result)}
        step.reply = Reply([text, *step.reply.attachments], result if isinstance(result, dict) else None)

    def _record(self, error_kind: str | None, began: float | None) -> None:
        took = began and (time.perf_counter() - began) * 1000
        for rollout, arm, switch in self._legs:
            # A direct call to the new tool has another form of result, and its caller's mistakes are its own.
            size = filled_values(self._step.result) if switch and not error_kind else None
            self._add(rollout, arm, Outcome(clock.now(), error_kind, took, size, self._step.trace_id))

    def _add(self, rollout: StoredRollout, arm: Arm, outcome: Outcome) -> None:
        if self._counts and rollout.under_way:
            self._board.rollouts.add_call(rollout.id, arm, outcome)
            if arm == "new" and all(map(self._listing.serves, rollout.old)):
                self._board.guard(rollout)
