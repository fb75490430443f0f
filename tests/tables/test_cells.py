from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from workbench.tables import cells


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(text, 1234.5) for text in ("1,234.50", "1.234,50", "1 234,5", "¥1234.5", "１２３４．５", "1'234.5", 1234.5)],
        *[("1,234", 1234), ("1.234", 1.234), ("0,125", 0.125), ("(12)", -12), ("15%", 0.15), ("1.2万", 12000)],
        *[("199元", 199), ("1.234.567", 1234567), ("1e3", 1000), ("", None), ("N/A", None)],
    ],
)
def test_numbers(written, value):
    assert cells.number(written) == value


@pytest.mark.parametrize(
    "written",
    [
        *("2026-12-25", "2026/12/25", "2026.12.25", "25/12/2026", "12/25/2026", "2026年12月25日", "20261225"),
        *("Dec 25, 2026", "25-Dec-26", 46381, date(2026, 12, 25)),
    ],
)
def test_dates(written):
    assert cells.day(written) == date(2026, 12, 25)


@pytest.mark.parametrize(
    "written",
    ["2026-12-25 15:30", "2026年12月25日 下午3点30分", "2026-12-25T07:30:00Z", "2026/12/25 15:30 UTC+8", 1798183800],
)
def test_times_take_the_given_zone_unless_they_name_one(written):
    assert cells.moment(written, ZoneInfo("Asia/Shanghai")) == datetime(2026, 12, 25, 7, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("read", "written", "cause"),
    [
        (cells.day, "01/02/2026", "day or the month first"),
        (cells.day, "March", "not a whole date"),
        (cells.day, "soon", "not a date"),
        (cells.number, "1,2,3", "not a number"),
        (cells.number, "1e999", "not a number"),
        (cells.boolean, "maybe", "not yes or no"),
        (lambda value: cells.number(value, dot_decimal=False), "1.234", "thousands or a decimal"),
    ],
)
def test_an_unclear_value_is_refused_with_its_cause(read, written, cause):
    with pytest.raises(ValueError, match=cause):
        read(written)


def test_booleans_lists_and_text():
    assert [cells.boolean(word) for word in ("是", "No", True, 0.0, "")] == [True, False, True, False, None]
    assert all(cells.items(text) == ["a", "b"] for text in ("a, b", "a；b", '["a","b"]', "['a', 'b']", ["a", "b"]))
    assert cells.text(1042.0) == "1042"
