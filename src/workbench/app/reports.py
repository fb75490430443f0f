"""Reports: the weekly audit, and any other notebook run the same way."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.base import Base, PathLike

if TYPE_CHECKING:
    from workbench.core.period import Period
    from workbench.reports.audit import Audit
    from workbench.reports.runner import Report


class ReportsApi(Base):
    def report(
        self,
        name: PathLike = "weekly-audit",
        week: str | None = None,
        out: PathLike | None = None,
        *,
        refresh: bool | None = None,
        notify: bool = False,
        **parameters: object,
    ) -> Report:
        """Run a report's notebook, by its name or path, into one self-contained page in the folder ``out``.

        ``week`` is like "2026-W52", or "last"; the default is this week so far. ``refresh`` first stores what the
        servers' report tools say about the period; by default it does so only if the servers are running already.
        ``notify`` sends the summary to the channels in ``[notify]``.
        """
        from workbench.reports.runner import ReportJob
        from workbench.reports.template import Template

        template = Template.find(name, self.home)
        job = ReportJob(self.workspace, self.settings, template, {"week": week, **parameters})
        running = "pool" in vars(self) and not self._closed
        if template.unit and (running if refresh is None else refresh):
            self._take_snapshots(job.period)
        report = job.run(self.store, Path(out) if out else None)
        if notify:
            report._send(self.settings, self.workspace.state())
        return report

    def audit(
        self,
        week: str | None = None,
        *,
        day: str | None = None,
        timezone: str | None = None,
        language: str | None = None,
    ) -> Audit:
        """The audit of a week, or of one ``day``, to show in a notebook. It reads the store alone."""
        from workbench.config.reports import ReportSettings
        from workbench.config.settings import zone
        from workbench.core.period import Period
        from workbench.reports.audit import Audit

        own = self.settings.section("reports", ReportSettings)
        place = zone(timezone) if timezone else self.settings.timezone
        period = Period.named("week", week, place) if day is None else Period.named("day", day, place)
        return Audit(self.store, period, language or own.language, self.home / own.folder)

    def _take_snapshots(self, period: Period) -> None:
        from workbench.reports.snapshots import take_snapshots

        self.loop.run(take_snapshots, self.gateway, period)
