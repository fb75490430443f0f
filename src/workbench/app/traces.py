"""Reading what was recorded. None of this starts a server."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.app.base import Base, id_of
from workbench.core.clock import Moment
from workbench.core.trace import Trace
from workbench.store import chain
from workbench.store.traces import Traces

if TYPE_CHECKING:
    import pandas as pd


class TracesApi(Base):
    def trace(self, id: Trace | str | None = None) -> Trace:
        """One trace, by its id or the start of it; the latest when there is none."""
        return Traces(self.store).get(id_of(id) if id else None)

    def traces(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row a trace, oldest first."""
        return Traces(self.store).frame(*self._period(since, until))

    def steps(self, since: Moment | None = None, until: Moment | None = None) -> pd.DataFrame:
        """A row a step, oldest first, from ``since`` up to but not including ``until``.

        Either is a datetime, an ISO date or time (in the workspace's time zone if it has none), or an age like "7d".
        """
        return Traces(self.store).steps_frame(*self._period(since, until))

    def verify(self, since: Moment | None = None, until: Moment | None = None) -> chain.Verification:
        """Check the traces' hash chains. The outcome has ``ok``, ``problems`` and a ``digest``."""
        return chain.verify(self.store, *self._period(since, until))
