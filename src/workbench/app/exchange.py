"""Traces in, traces out, and retention. None of this starts a server."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.base import Base, PathLike
from workbench.core import clock
from workbench.core.clock import Moment
from workbench.core.errors import UsageError

if TYPE_CHECKING:
    from workbench.exchange.exporting import Exported
    from workbench.exchange.importing import Imported
    from workbench.exchange.retention import Pruned


class ExchangeApi(Base):
    def import_traces(self, file: PathLike) -> Imported:
        """Read trace JSONL, OTLP JSON, an Anthropic transcript or an audit pack. Reading it again adds nothing."""
        from workbench.exchange.importing import import_file

        return import_file(self.store, Path(file).expanduser(), self.settings.timezone)

    def export(
        self,
        to: PathLike,
        since: Moment | None = None,
        until: Moment | None = None,
        *,
        format: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Exported:
        """Write a .jsonl, .json (OTLP), .parquet, .csv or .xlsx file; or send OTLP to a URL, with these ``headers``."""
        from workbench.exchange.exporting import export

        return export(self.store, os.fspath(to), format, self._period(since, until), headers or {})

    def prune(self, older_than: Moment, *, archive: PathLike | None = None, dry_run: bool = False) -> Pruned:
        """Write the traces older than a date or an age such as "90d" to the ``archive`` folder, then delete them."""
        from workbench.exchange.retention import prune

        before = clock.epoch(older_than, self.settings.timezone)
        if isinstance(older_than, int | float) and older_than < 1e6:
            raise UsageError(f'Give the age a unit, like "{older_than}d".')
        if before is None or before > clock.now():
            raise UsageError(f"{older_than} is not in the past. Give an age such as 90d, or an earlier date.")
        folder = Path(archive).expanduser() if archive else self.workspace.state("archive")
        return prune(self.store, before, folder, dry_run=dry_run)
