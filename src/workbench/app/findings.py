"""Findings and verdicts."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import Services
from workbench.core.clock import Moment
from workbench.core.errors import UsageError
from workbench.core.finding import VERDICTS, Verdict
from workbench.core.jsontext import Json
from workbench.models import LOCAL
from workbench.store.findings import Findings, findings_frame
from workbench.store.verdicts import Verdicts

if TYPE_CHECKING:
    import pandas as pd

    from workbench.agent.recheck import Recheck
    from workbench.agent.suggestions import Suggestions


def frame(services: Services, since: Moment | None, until: Moment | None, source: str | None) -> pd.DataFrame:
    return findings_frame(Findings(services.store).between(*services.period(since, until), source=source))


def export(services: Services, path: str | os.PathLike[str], rows: pd.DataFrame | None, source: str | None) -> Path:
    from workbench.tables.finding_report import write_report

    if rows is None:
        rows = frame(services, None, None, source)
    elif source:
        rows = rows[rows["id"].isin(frame(services, None, None, source)["id"])]
    return write_report(rows, path, services.settings.timezone, f"Findings from {source}" if source else "Findings")


def label(services: Services, finding_id: str | Iterable[str], verdict: Verdict | None, note: str | None) -> None:
    if verdict is not None and verdict not in VERDICTS:
        raise UsageError(f'No verdict "{verdict}". Use "confirmed" or "false_positive".')
    ids = finding_id if isinstance(finding_id, Iterable) and not isinstance(finding_id, str) else [finding_id]
    verdicts, listed = Verdicts(services.store), list(map(str, ids))
    verdicts.label(listed, verdict, note)
    if caveat := verdicts.caveat(listed, verdict):
        logging.getLogger(__name__).warning("%s wb.settle() overrules them.", caveat)


def recheck(
    services: Services,
    since: Moment | None,
    until: Moment | None,
    *,
    model: str | None,
    source: str | None,
    rules: Json | None,
) -> Recheck:
    from workbench.agent.recheck import Recheck, Rechecker

    judged = Findings(services.store).between(*services.period(since, until), judged=True, source=source)
    if not judged:
        return Recheck([])
    rechecker = Rechecker(services.runtime, services.settings, services.skills(), model or LOCAL, rules or {})
    return services.loop.run(rechecker.run, judged)


def suggest_rules(services: Services, since: Moment | None, until: Moment | None, source: str | None) -> Suggestions:
    from workbench.agent.recheck import Recheck, Rechecker
    from workbench.agent.suggestions import Suggestions, suggest

    judged = Findings(services.store).between(*services.period(since, until), judged=True, source=source)
    if not any(each.verdict == "false_positive" for each in judged):
        return Suggestions([], Recheck([]))
    rechecker = partial(Rechecker, services.runtime, services.settings, services.skills(), LOCAL)
    return services.loop.run(suggest, services.gateway, rechecker, judged)
