"""Four weeks of a brand analyst's checks, on the invented listings in the sample folder."""

import random
from collections.abc import Iterator
from pathlib import Path

from workbench.packs import DemoAction
from workbench.tables.read import read_rows

_WEEKS = 4
_CLEAN_A_WEEK = 10


def prepare(data: Path) -> None:
    """The sample folder is complete as it is."""


def scenario(data: Path, weeks_ago: int) -> Iterator[DemoAction]:
    chance = random.Random(weeks_ago)
    labelled = list(read_rows(data / "labels.csv"))
    # Images take most of the time, so only a few are looked at, and all in the current week.
    rows = [row for row in labelled if not row.as_boolean("has_image")][weeks_ago % _WEEKS :: _WEEKS]
    flagged = [row.text("id") for row in rows if row.text("case") != "ordinary"]
    ordinary = [row.text("id") for row in rows if row.text("case") == "ordinary"][:_CLEAN_A_WEEK]
    pictured = ["L-1042", "L-1057", "P-2003"] if weeks_ago == 0 else []
    yield DemoAction("call", "collect_listings", {"limit": 5}, 0.02)
    yield DemoAction("call", "deduplicate_listings", {"file": "2026-12-14.xlsx", "limit": 3}, 0.03)
    for listing in (*flagged, *ordinary, *pictured):
        yield DemoAction("run", "brand-check", {"listing": listing}, chance.uniform(0.05, 0.95))
    yield DemoAction("call", "write_brand_report", {"days": 7}, 0.98)
