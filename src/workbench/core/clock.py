"""The time that records are stamped with, and times as users give them."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date, datetime, tzinfo

from workbench.core.errors import UsageError
from workbench.core.trace import Origin

Moment = str | float | date | datetime

_UNIT_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_sample_offset: ContextVar[float | None] = ContextVar("sample_offset", default=None)


def now() -> float:
    """Epoch seconds: the real time, unless inside ``sample_time``."""
    return time.time() + (_sample_offset.get() or 0.0)


def origin(usual: Origin = "live") -> Origin:
    """The origin of what is recorded now. Made-up times are never passed off as live."""
    return "sample" if usual == "live" and is_set() else usual


def is_set() -> bool:
    return _sample_offset.get() is not None


@contextmanager
def sample_time(at: float) -> Iterator[None]:
    """Run the clock on from ``at``, in this context and the tasks that it starts."""
    token = _sample_offset.set(at - time.time())
    try:
        yield
    finally:
        _sample_offset.reset(token)


def epoch(moment: Moment | None, zone: tzinfo) -> float | None:
    """Epoch seconds for an ISO date or time, a datetime, epoch seconds, or an age such as ``"7d"``."""
    if moment is None or isinstance(moment, int | float):
        return moment
    if isinstance(moment, str):
        if age := re.fullmatch(r"(\d+)\s*([mhdw])", moment.strip()):
            return now() - int(age[1]) * _UNIT_SECONDS[age[2]]
        try:
            moment = datetime.fromisoformat(moment.strip())
        except ValueError:
            raise UsageError(f'Cannot read "{moment}" as a time. Write 2026-12-21, 2026-12-21T09:30 or 7d.') from None
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day, tzinfo=zone)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()
