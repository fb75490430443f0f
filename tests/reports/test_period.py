from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from workbench.core import clock
from workbench.core.period import Period

BERLIN, SHANGHAI, UTC = map(ZoneInfo, ["Europe/Berlin", "Asia/Shanghai", "UTC"])


@pytest.mark.parametrize(("week", "hours"), [("2026-W13", 167), ("2026-W43", 169), ("2026-W53", 168)])
def test_a_week_runs_from_midnight_to_midnight(week, hours):
    start, end = Period.named("week", week, BERLIN).bounds
    assert end - start == hours * 3600


@pytest.mark.parametrize(("zone", "last"), [(SHANGHAI, "2026-W53"), (UTC, "2026-W52")])
def test_the_last_full_week_depends_on_the_zone(zone, last):
    with clock.sample_time(datetime(2027, 1, 3, 17, tzinfo=UTC).timestamp()):
        assert Period.named("week", "last", zone).label == last
