"""Asking the agent, deciding on runs that wait, and going over a run again."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import PathLike, Services, id_of
from workbench.core.errors import UsageError, WorkbenchError
from workbench.core.jsontext import Json
from workbench.core.trace import Trace
from workbench.store.conversations import Conversations

if TYPE_CHECKING:
    import pandas as pd

    from workbench.agent.agent import Question
    from workbench.agent.replay import Replay
    from workbench.exchange.trail import Trail
    from workbench.models.base import Model
    from workbench.provenance import Provenance


def resume(
    services: Services, id: Trace | str, approve: bool | None, *, reason: str, input: Json | str | None
) -> Trace:
    from workbench.gateway.approval import Decision

    # Any text is true, also "no".
    if approve not in (None, True, False):
        raise UsageError(f"approve must be True or False, not {approve!r}.")
    decision = None if approve is None else Decision(bool(approve), reason, "resume")
    return services.loop.run(services.agent.resume, id_of(id), decision, input)


def approvals(services: Services) -> pd.DataFrame:
    import pandas as pd

    from workbench.agent.suspended import Suspended

    pending = Suspended(services.store).all_pending()
    return pd.DataFrame(map(vars, pending), columns=["trace_id", "step", "tool", "effect", "arguments"])


def replay(services: Services, id: Trace | PathLike, *, live: bool, model: str | None) -> Replay:
    from workbench.agent.replay import Replay, rerun

    trail = _intact_trail(services, id)
    if not (live or model):
        return Replay.of(trail.trace, trail.trace)
    return services.loop.run(
        lambda: rerun(services.runtime, services.settings, trail.trace, trail.catalog, live=live, model=model)
    )


def provenance(services: Services, id: Trace | str | None) -> Provenance:
    from workbench.provenance.checker import check

    trace = services.trace(id)
    return check(trace, Conversations(services.store).get(trace.conversation))


def audit_pack(services: Services, id: Trace | str | None, out: PathLike | None) -> Path:
    from workbench.reports.audit_pack import write_pack

    trace_id = services.trace(id).id
    name = "".join(filter(str.isalnum, trace_id))[:12]
    path = Path(out).expanduser() if out else services.workspace.home / "reports" / f"audit-pack-{name}.html"
    return write_pack(services.store, trace_id, path, services.settings.timezone)


def question(
    services: Services,
    request: str,
    model: str | Model | None,
    skill: str | None,
    after: Trace | str | None,
    bind: Json | None,
) -> Question:
    from workbench.agent.agent import Question

    return Question(request, services.runtime.model_name(model), skill, id_of(after) if after else None, bind or {})


def _intact_trail(services: Services, source: Trace | PathLike) -> Trail:
    from workbench.exchange.sealed_files import open_sealed
    from workbench.exchange.trail import Trail

    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".html", ".docx"):
        sealed = open_sealed(Path(source).expanduser())
        trail, problems = sealed.trail, sealed.problems
    else:
        trail = Trail.of(services.store, id_of(source))
        problems = trail.problems
    if problems:
        raise WorkbenchError(f"This record cannot be trusted: {'; '.join(problems[:5])}.")
    return trail
