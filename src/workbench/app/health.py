"""The health of the tools."""

from __future__ import annotations

from workbench.app.runtime import WithRuntime


class HealthApi(WithRuntime):
    def rate(self, trace_id: str, rating: str, note: str = "") -> None:
        """Rate a run "good" or "bad". The rating counts for each tool that it used, and replaces an earlier one."""
        from workbench.store.ratings import Ratings

        Ratings(self.store).add(trace_id, rating, note)
