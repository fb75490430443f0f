"""Four weeks of a brand analyst's checks, on the invented listings in the sample folder."""

import random
from collections.abc import Iterator
from pathlib import Path

from workbench.core.finding import Verdict
from workbench.packs import DemoAction
from workbench.tables.read import read_rows

_WEEKS = 4
_CLEAN_A_WEEK = 10
_PICTURED = ("L-1042", "L-1057", "P-2003")


def prepare(data: Path) -> None:
    """The sample folder is complete as it is."""


def scenario(data: Path, weeks_ago: int) -> Iterator[DemoAction]:
    chance = random.Random(weeks_ago)
    labelled = list(read_rows(data / "labels.csv"))
    # Images take most of the time, so only a few are looked at, and all in the current week.
    rows = [row for row in labelled if not row.as_boolean("has_image")][weeks_ago % _WEEKS :: _WEEKS]
    cases = [row for row in rows if row.text("case") != "ordinary"]
    ordinary = [row for row in rows if row.text("case") == "ordinary"][:_CLEAN_A_WEEK]
    pictured = [row for row in labelled if weeks_ago == 0 and row.text("id") in _PICTURED]
    yield DemoAction("call", "collect_listings", {"limit": 5}, 0.02)
    yield DemoAction("call", "deduplicate_listings", {"file": "2026-12-14.xlsx", "limit": 3}, 0.03)
    for row in (*cases, *ordinary, *pictured):
        when = chance.uniform(0.05, 0.95)
        verdict: Verdict = "confirmed" if row.as_boolean("abuse") else "false_positive"
        # The analyst has got halfway through the current week.
        reviewed = weeks_ago > 0 or when < 0.5
        yield DemoAction("run", "brand-check", {"listing": row.text("id")}, when, verdict=verdict if reviewed else None)
    yield DemoAction("call", "write_brand_report", {"days": 7}, 0.98)
