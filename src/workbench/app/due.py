"""What a scheduled run does. What is due is read from the store, so cron may call it as often as it likes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from workbench.app.problems import problems
from workbench.config.reports import ReportSettings, Schedule, ScheduledEvaluation, ScheduledReport
from workbench.core.errors import WorkbenchError
from workbench.core.period import Period
from workbench.core.rates import counted, rate
from workbench.notify.channels import NotifySettings
from workbench.problems.alerts import announce, unannounced
from workbench.reports.template import Template
from workbench.store.conversations import Among
from workbench.store.reports import ReportRuns

if TYPE_CHECKING:
    from workbench.app.services import Services
    from workbench.app.workbench import Workbench

Work = tuple[str, Callable[[], str]]


@dataclass(frozen=True)
class Job:
    """One thing that a scheduled run did, or found due: its ``name``, its ``outcome`` and a ``detail``."""

    name: str
    outcome: Literal["due", "done", "failed", "skipped"]
    detail: str = ""


def run_due(workbench: Workbench, services: Services, *, backfill: int, dry_run: bool) -> Iterator[Job]:
    """Do each thing that is due. One failing does not stop the others."""
    with services.store.lock("due", wait=False) as had:
        if not had:
            yield Job("everything", "skipped", "Another run is under way.")
            return
        schedule = services.settings.section("schedule", Schedule)
        yield from _done(_checks(workbench, schedule), dry_run)
        try:
            yield from _done(_alerts(services, schedule), dry_run)
        except WorkbenchError as error:
            yield Job("problems", "failed", str(error))
        for report in schedule.reports:
            try:
                yield from _done(_reports(workbench, services, report, backfill), dry_run)
            except WorkbenchError as error:
                yield Job(report.name, "failed", str(error))


def _done(due: Iterator[Work], dry_run: bool) -> Iterator[Job]:
    for name, work in list(due):
        try:
            yield Job(name, "due") if dry_run else Job(name, "done", work())
        except (WorkbenchError, OSError) as error:
            yield Job(name, "failed", str(error))


def _checks(workbench: Workbench, schedule: Schedule) -> Iterator[Work]:
    files = Counter(path.name for path in {Path(each.cases) for each in schedule.evaluations})
    for evaluation in schedule.evaluations:
        since = Period.current(evaluation.every, workbench.timezone).bounds[0]
        path, selector = Path(evaluation.cases), evaluation.model or evaluation.selector or "lexical"
        # Runs of one name are compared with each other, so a/cases.csv and b/cases.csv must not share theirs.
        name = path.name if files[path.name] == 1 else path.as_posix()
        runs = workbench.evaluations(since, name=name).runs
        # A run that a provider's errors spoiled is tried again; the cache asks only for what is missing.
        if not any(run.selector == selector and not run.metrics["errors"] for run in runs):
            yield f"evaluation of {name} by {selector}", partial(_evaluate, workbench, evaluation, name)
    if schedule.checkup and workbench.status().servers:
        yield "checkup", partial(_check_up, workbench)


def _alerts(services: Services, schedule: Schedule) -> Iterator[Work]:
    if schedule.problems and (news := unannounced(problems(services, Among()))):
        channels, folder = services.settings.section("notify", NotifySettings), services.workspace.state()
        yield "problems", partial(announce, services.store, news, channels, folder)


def _evaluate(workbench: Workbench, wanted: ScheduledEvaluation, name: str) -> str:
    tools, examples = (workbench.home / path if path else None for path in (wanted.tools, wanted.examples))
    cases = workbench.home / wanted.cases
    metrics = workbench.evaluate(
        cases, tools, wanted.selector, wanted.model, examples=examples, name=name, progress=False
    ).metrics
    if metrics["errors"]:
        raise WorkbenchError(f"{counted(metrics['errors'], 'case')} ended in an error. The next run asks for them.")
    return rate(metrics["correct"], metrics["scored"])


def _check_up(workbench: Workbench) -> str:
    grades = workbench.checkup(due=True).to_frame()["grade"].value_counts()
    return ", ".join(f"{count} {grade}" for grade, count in grades.items())


def _reports(workbench: Workbench, services: Services, wanted: ScheduledReport, backfill: int) -> Iterator[Work]:
    template = Template.find(wanted.name, workbench.home)
    language = wanted.language or services.settings.section("reports", ReportSettings).language
    speaks, unit = "language" in template.parameters, template.unit or "day"
    current = Period.current(unit, workbench.timezone)
    periods = [current.earlier(back) for back in range(backfill + 1, 0, -1)] if template.unit else [current]
    for period in periods:
        parameters = wanted.parameters | ({"language": language} if speaks else {})
        parameters |= {unit: period.label} if template.unit else {}
        runs = ReportRuns(services.store)
        if not runs.done(template.name, period.label, language if speaks else "en", whole=bool(template.unit)):
            # Only the newest is news.
            notify = wanted.notify and period is periods[-1]
            yield f"{template.name} {period.label}", partial(_report, workbench, template.path, notify, parameters)


def _report(workbench: Workbench, path: Path, notify: bool, parameters: dict[str, Any]) -> str:
    return str(workbench.report(path, refresh=True, notify=notify, **parameters).html)
