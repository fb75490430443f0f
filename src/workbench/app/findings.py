"""Findings and verdicts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.app.base import Base
from workbench.core.clock import Moment
from workbench.core.errors import UsageError
from workbench.core.finding import VERDICTS, Verdict
from workbench.store.findings import Findings

if TYPE_CHECKING:
    import pandas as pd


class FindingsApi(Base):
    def findings(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row a finding, oldest first."""
        return Findings(self.store).frame(*self._period(since, until))

    def label(self, finding_id: str, verdict: Verdict | None, note: str = "") -> None:
        """Give a finding the verdict "confirmed" or "false_positive"; None takes it back."""
        if verdict is not None and verdict not in VERDICTS:
            raise UsageError(f'No verdict "{verdict}". Use "confirmed" or "false_positive".')
        Findings(self.store).label(finding_id, verdict, note)
