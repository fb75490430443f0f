"""The weeks and days that reports cover."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal, Self
from zoneinfo import ZoneInfo

from workbench.core import clock
from workbench.core.errors import UsageError

Unit = Literal["week", "day"]


@dataclass(frozen=True)
class Period:
    """An ISO week or a day, from midnight to midnight in its zone, however many hours that is."""

    unit: Unit
    first_day: date
    zone: ZoneInfo

    @classmethod
    def current(cls, unit: Unit, zone: ZoneInfo) -> Self:
        return cls.around(clock.now(), unit, zone)

    @classmethod
    def around(cls, at: float, unit: Unit, zone: ZoneInfo) -> Self:
        """The one that holds this time, in epoch seconds."""
        day = datetime.fromtimestamp(at, zone).date()
        return cls(unit, day - timedelta(days=day.weekday() if unit == "week" else 0), zone)

    @classmethod
    def named(cls, unit: Unit, name: object, zone: ZoneInfo) -> Self:
        """From ``2026-W52`` or ``2026-12-21``, or ``last`` for the last full one. With no name, the current one."""
        text = str(name or "").strip()
        if text.lower() in ("", "last"):
            return cls.current(unit, zone).earlier(bool(text))
        try:
            if unit == "week" and (week := re.fullmatch(r"(\d{4})-?W(\d\d?)", text, re.IGNORECASE)):
                day = date.fromisocalendar(int(week[1]), int(week[2]), 1)
            else:
                day = date.fromisoformat(text)
            if not 1971 <= day.year <= 9000:
                raise ValueError
        except ValueError:
            example = "2026-W52 (only some years have a week 53)" if unit == "week" else "2026-12-21"
            raise UsageError(f'There is no {unit} "{text}". Write it like {example}, or "last".') from None
        return cls(unit, day - timedelta(days=day.weekday() if unit == "week" else 0), zone)

    def earlier(self, count: int = 1) -> Self:
        return replace(self, first_day=self.first_day - timedelta(days=count * self._length))

    @property
    def label(self) -> str:
        return self.first_day.strftime("%G-W%V" if self.unit == "week" else "%Y-%m-%d")

    @property
    def days(self) -> list[date]:
        return [self.first_day + timedelta(days=offset) for offset in range(self._length)]

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first_day, time(), self.zone)

    @property
    def end(self) -> datetime:
        """The first moment after it."""
        return self.earlier(-1).start

    @property
    def bounds(self) -> tuple[float, float]:
        return self.start.timestamp(), self.end.timestamp()

    @property
    def over(self) -> bool:
        return clock.now() >= self.bounds[1]

    @property
    def _length(self) -> int:
        return 7 if self.unit == "week" else 1
