"""The live dashboard."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.app.base import Base
from workbench.core.clock import Moment
from workbench.store.database import Store

if TYPE_CHECKING:
    from workbench.ui.dashboard import Dashboard


class DashboardApi(Base):
    def dashboard(self, since: Moment = "7d", tool: str | None = None, origin: str | None = None) -> Dashboard:
        """A widget of calls, failures, latency and what waits, which follows the store. It starts no server.

        ``origin`` is one origin, or "all". The default is real use: live, imported and sample.
        """
        from workbench.ui.dashboard import Dashboard

        # Connections of its own, so that closing the workbench cannot close one in the middle of a query.
        store = Store(self.store.path, self.store.redactor)
        return Dashboard(store, self.settings.timezone, since, tool or "", origin or "", lambda: not self._closed)
