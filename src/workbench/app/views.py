"""Making the live views."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeVar

from workbench.app.services import Services
from workbench.core import clock
from workbench.core.clock import Moment
from workbench.core.errors import UsageError
from workbench.store.conversations import Conversations

if TYPE_CHECKING:
    from workbench.agent.agent import Question
    from workbench.config.review import ReviewSettings
    from workbench.ui.dashboard.live_dashboard import Dashboard
    from workbench.ui.findings.finding_explorer import FindingExplorer
    from workbench.ui.traces.run_panel import RunPanel
    from workbench.ui.traces.trace_table import StepsTable, TraceTable
    from workbench.ui.widgets.follower import Follower

_Following = TypeVar("_Following", bound="Follower")


def trace_table(services: Services, named: object) -> TraceTable | StepsTable:
    from workbench.ui import kit
    from workbench.ui.traces.trace_table import TraceTable

    try:
        trace = services.trace(named)
    except UsageError:
        if named:
            raise
        # With no trace yet, the table waits for the first.
        return steps_table(services, None, None, None, None)
    alone = trace.kind == "call" and not named
    hint = kit.muted("A single call is a trace of its own. ", kit.code("%trace --all"), " shows every step.")
    table = TraceTable(trace, services.settings.timezone, note=hint if alone else None)
    _follow(services, table)
    return table


def steps_table(
    services: Services, since: Moment | None, until: Moment | None, agent: str | None, version: str | None
) -> StepsTable:
    from workbench.ui.traces.trace_table import StepsTable

    period = services.period(clock.now() if since == "now" else since, until)
    table = StepsTable(services.store, services.settings.timezone, *period)
    if labels := _labels(services, agent, version):
        table.query = {"filters": labels}
    _follow(services, table)
    return table


def run_panel(services: Services, question: Question, *, attended: bool) -> RunPanel:
    from workbench.ui.traces.run_panel import RunPanel

    wait = services.runtime.settings.wait_seconds if attended else 0
    return RunPanel(services.agent, services.loop, question, services.settings.timezone, wait)


def finding_explorer(
    services: Services,
    since: Moment | None,
    until: Moment | None,
    filters: Mapping[str, str | None],
    queue: ReviewSettings | None,
) -> FindingExplorer:
    from workbench.store.findings import Findings
    from workbench.ui.findings.finding_explorer import FindingExplorer
    from workbench.ui.findings.finding_queue import FindingQueue

    given = {name: value for name, value in filters.items() if value}
    # A server is a limit, as the period is: clearing the filters must not bring in another server's findings.
    limited = "source" in given and Findings(services.store).any_reported_by(given["source"])
    server = given.pop("source") if limited else None
    shown = services.store, services.settings.timezone, *services.period(since, until), given, server
    return following(services, FindingQueue(*shown, queue) if queue else FindingExplorer(*shown))


def following(services: Services, view: _Following) -> _Following:
    """From when it is displayed until the workbench closes, the view shows what others write to the store."""
    view.follow_store(services.store, lambda: not services.closed)
    services.on_close[f"view {view.model_id}"] = view.leave
    return view


def dashboard(
    services: Services, since: Moment, tool: str | None, origin: str | None, agent: str | None, version: str | None
) -> Dashboard:
    from workbench.ui.dashboard.live_dashboard import Dashboard

    filters = {"tool": tool or "", "origin": origin or "", **_labels(services, agent, version)}
    board = following(services, Dashboard(services.store, services.settings.timezone, since, filters))
    board.start_following()
    return board


def _follow(services: Services, table: TraceTable | StepsTable) -> None:
    from workbench.ui.traces.trace_table import warn_followers

    table.follow(services.gateway.listeners)
    services.on_close["tables"] = lambda: warn_followers(services.gateway.listeners)


def _labels(services: Services, agent: str | None, version: str | None) -> dict[str, str]:
    known = Conversations(services.store).known(agent, version)
    return {name: value for name, value in zip(("agent", "version"), known, strict=True) if value}
