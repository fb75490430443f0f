"""Findings and verdicts."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.base import PathLike
from workbench.app.runtime import WithRuntime
from workbench.core.clock import Moment
from workbench.core.errors import UsageError
from workbench.core.finding import VERDICTS, Verdict
from workbench.store.findings import Findings
from workbench.store.verdicts import Verdicts

if TYPE_CHECKING:
    import pandas as pd

    from workbench.agent.recheck import Recheck


class FindingsApi(WithRuntime):
    def findings(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row a finding, oldest first."""
        return Findings(self.store).frame(*self._period(since, until))

    def label(self, finding_id: str | Iterable[str], verdict: Verdict | None, note: str | None = None) -> None:
        """Give a finding, or several, the verdict "confirmed" or "false_positive"; None takes it back."""
        if verdict is not None and verdict not in VERDICTS:
            raise UsageError(f'No verdict "{verdict}". Use "confirmed" or "false_positive".')
        ids = finding_id if isinstance(finding_id, Iterable) and not isinstance(finding_id, str) else [finding_id]
        Verdicts(self.store).label(list(map(str, ids)), verdict, note)

    def verdicts(self) -> pd.DataFrame:
        """Every change of a verdict or a note, oldest first: finding_id, verdict, note, at, person."""
        return Verdicts(self.store).frame()

    def recheck(self, since: Moment | None = None, until: Moment | None = None, *, model: str = "local") -> Recheck:
        """Run the checks behind the findings that have a verdict again, and show which would flip.

        Nothing is written or alerted, and no finding changes. A model is used only when one is named here.
        """
        from workbench.agent.recheck import Recheck, Rechecker

        judged = Findings(self.store).between(*self._period(since, until), judged=True)
        if not judged:
            return Recheck([])
        skills = self.loop.run(self._agent.library.load)
        return self.loop.run(Rechecker(self._runtime, self.settings, skills, model).run, judged)

    def export_findings(self, path: PathLike, findings: pd.DataFrame | None = None) -> Path:
        """Write all findings, or these rows of ``findings()``, as .md or .xlsx with their evidence, or as a table."""
        from workbench.tables.finding_report import write_report

        return write_report(self.findings() if findings is None else findings, path, self.settings.timezone)
