"""Asking the agent, deciding on runs that wait, and going over a run again."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.base import PathLike, id_of
from workbench.app.runtime import WithRuntime
from workbench.core.errors import UsageError, WorkbenchError
from workbench.core.jsontext import Json
from workbench.core.trace import Trace
from workbench.store.traces import Traces

if TYPE_CHECKING:
    import pandas as pd

    from workbench.agent.agent import Question
    from workbench.agent.provenance import Provenance
    from workbench.agent.replay import Replay
    from workbench.exchange.trail import Trail


class AgentApi(WithRuntime):
    def ask(
        self,
        request: str,
        model: str | None = None,
        skill: str | None = None,
        *,
        after: Trace | str | None = None,
        bind: Json | None = None,
    ) -> Trace:
        """Have the agent carry out a request. A call that needs approval leaves the run waiting for ``resume``.

        ``model`` is "local", "anthropic:MODEL" or "openai:MODEL". ``after`` is a trace whose conversation goes on.
        ``bind`` sets arguments, such as ``user_id``, that the model can neither see nor change.
        """
        return self.loop.run(self._agent.ask, self._question(request, model, skill, after, bind))

    def resume(
        self, id: Trace | str, approve: bool | None = None, *, reason: str = "", input: Json | str | None = None
    ) -> Trace:
        """Go on with a run that waits: approve or reject its calls, or give the ``input`` that it lacks."""
        from workbench.gateway.approval import Decision

        # Any text is true, also "no".
        if approve not in (None, True, False):
            raise UsageError(f"approve must be True or False, not {approve!r}.")
        decision = None if approve is None else Decision(bool(approve), reason, "resume")
        return self.loop.run(self._agent.resume, id_of(id), decision, input)

    def stop(self, id: Trace | str) -> Trace:
        """End a run that waits, without making its calls."""
        return self.loop.run(self._agent.stop, id_of(id))

    def approvals(self) -> pd.DataFrame:
        """A row for each call that waits: trace_id, step, tool, effect, and the exact arguments, unredacted."""
        import pandas as pd

        from workbench.agent.suspended import Suspended

        pending = Suspended(self.workspace).all_pending(self.store)
        return pd.DataFrame(map(vars, pending), columns=["trace_id", "step", "tool", "effect", "arguments"])

    def sent(self, id: Trace | str | None = None) -> list[Json]:
        """The body of each request that a trace sent to a model, redacted."""
        from workbench.agent.sent import requests_in

        return requests_in(Traces(self.store).get(id_of(id) if id else None))

    def replay(self, id: Trace | PathLike, *, live: bool = False, model: str | None = None) -> Replay:
        """Play a trace, or an audit pack's, from its record, with no server or model.

        ``live`` sends its reads to today's servers, and ``model`` gives its request to another model. A write is never
        repeated. The outcome is a trace with ``same`` and ``diff()``.
        """
        from workbench.agent.replay import Replay, rerun

        trail = self._intact_trail(id)
        if not (live or model):
            return Replay.of(trail.trace, trail.trace)
        return self.loop.run(
            lambda: rerun(self._runtime, self.settings, trail.trace, trail.catalog, live=live, model=model)
        )

    def provenance(self, id: Trace | str | None = None) -> Provenance:
        """Each claim of a trace's answer, held against the trace's results. No model is asked."""
        from workbench.agent.provenance.checker import check

        return check(Traces(self.store).get(id_of(id) if id else None))

    def audit_pack(self, id: Trace | str | None = None, out: PathLike | None = None) -> Path:
        """Write a trace as one self-contained HTML file that can be read, verified and replayed anywhere."""
        from workbench.reports.audit_pack import write_pack

        trace_id = Traces(self.store).get(id_of(id) if id else None).id
        name = "".join(filter(str.isalnum, trace_id))[:12]
        path = Path(out).expanduser() if out else self.home / "reports" / f"audit-pack-{name}.html"
        return write_pack(self.store, trace_id, path, self.settings.timezone)

    def _question(
        self, request: str, model: str | None, skill: str | None, after: Trace | str | None, bind: Json | None
    ) -> Question:
        from workbench.agent.agent import Question

        return Question(request, self._runtime.model_name(model), skill, id_of(after) if after else None, bind or {})

    def _intact_trail(self, source: Trace | PathLike) -> Trail:
        from workbench.exchange.sealed_files import open_sealed
        from workbench.exchange.trail import Trail

        if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".html", ".docx"):
            sealed = open_sealed(Path(source).expanduser())
            trail, problems = sealed.trail, sealed.problems
        else:
            trail = Trail.of(self.store, id_of(source))
            problems = trail.problems
        if problems:
            raise WorkbenchError(f"This record cannot be trusted: {'; '.join(problems[:5])}.")
        return trail
