"""Reports: the weekly audit, and any other notebook run the same way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import PathLike, Services
from workbench.config.models import own_prices
from workbench.core.clock import Moment
from workbench.core.errors import UsageError
from workbench.store.conversations import Among, Conversations

if TYPE_CHECKING:
    import pandas as pd

    from workbench.core.period import Period
    from workbench.reports.audit import Audit
    from workbench.reports.runner import Report


def report(
    services: Services,
    name: PathLike,
    week: str | None,
    out: PathLike | None,
    *,
    refresh: bool | None,
    notify: bool,
    parameters: Mapping[str, object],
) -> Report:
    from workbench.reports.runner import ReportJob
    from workbench.reports.template import Template

    template = Template.find(name, services.workspace.home)
    job = ReportJob(services.workspace, services.settings, template, {"week": week, **parameters})
    running = services.connected
    if template.unit and (running if refresh is None else refresh):
        take_snapshots(services, job.period)
    report = job.run(services.store, Path(out) if out else None)
    if notify:
        report.send(services.settings, services.workspace.state())
    return report


def audit(
    services: Services,
    week: str | None,
    *,
    day: str | None,
    timezone: str | None,
    language: str | None,
    agent: str | None,
    version: str | None,
) -> Audit:
    from workbench.app.problems import problems
    from workbench.config.health import CheckupSettings
    from workbench.config.reports import ReportSettings
    from workbench.config.settings import zone
    from workbench.core.period import Period
    from workbench.core.words import Words
    from workbench.reports.audit import Audit
    from workbench.reports.audit.parts import Week

    own = services.settings.section("reports", ReportSettings)
    place = zone(timezone) if timezone else services.settings.timezone
    period = Period.named("week", week, place) if day is None else Period.named("day", day, place)
    say, labels = Words(language or own.language), Conversations(services.store).known(agent, version)
    about = Week(services.store, period, say, own_prices(services.settings), partial(problems, services), *labels)
    about.has_servers = bool(services.servers)
    about.slower_ms = 2 * services.settings.section("checkup", CheckupSettings).slower_ms
    return Audit(about, services.workspace.home / own.folder)


def costs(services: Services, since: Moment | None, until: Moment | None, by: str | Sequence[str]) -> pd.DataFrame:
    from workbench.reports.costs import costs

    groups = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    if not groups or not set(groups) <= {"model", "agent", "version"}:
        raise UsageError(f'Costs are split by "model", "agent" or "version", not by {by!r}.')
    return costs(services.store, own_prices(services.settings), Among(*services.period(since, until)), groups)


def take_snapshots(services: Services, period: Period) -> None:
    from workbench.reports.snapshots import take_snapshots

    services.loop.run(take_snapshots, services.gateway, period)
