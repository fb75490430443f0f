"""Four weeks at a suggestion box, from the invented suggestions in its sample folder."""

from __future__ import annotations

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from workbench.packs import DemoAction
from workbench.packs.feedback import intake
from workbench.packs.feedback.box import Box
from workbench.tables.read import read_rows

_SUBMIT = "submit_improvement_suggestion"
_REQUESTS = (
    ("我建议在首页增加常用报表的入口", True),
    ("I suggest adding keyboard shortcuts to the editor", True),
    ("I suggest that you all take the day off", False),
    ("希望能支持按部门筛选", True),
)
_SETTLED = (
    ("Let me sort the project list by name", "done", "Shipped in 2.4."),
    ("希望支持传真发送报表", "declined", "暂无计划。"),
    ("Please add a weekly digest", "planned", ""),
)


def prepare(data: Path) -> None:
    """Three suggestions with known ids for the probes to look up, too old to count in any statistics."""
    box, at = Box(data), datetime(2024, 3, 4, tzinfo=UTC).timestamp()
    for number, (content, state, reply) in enumerate(_SETTLED, 1):
        given = intake.checked(content, "功能建议", "中", f"u-090{number}", None)
        suggestion_id, _ = box.add(given, at, f"S-{number:010}")
        box.set_state(suggestion_id, state, reply, at + 86_400)


def scenario(data: Path, weeks_ago: int) -> Iterator[DemoAction]:
    chance = random.Random(weeks_ago)
    for row in read_rows(data / "suggestions.csv"):
        if row.as_number("weeks_ago") == weeks_ago:
            given = {name: row.text(name) for name in ("category", "priority", "user_id", "contact") if row.text(name)}
            yield DemoAction("call", _SUBMIT, {"content": row.text("content"), **given}, chance.random())
    request, approve = _REQUESTS[weeks_ago % len(_REQUESTS)]
    yield DemoAction("ask", request, when=chance.random(), approve=approve)
    unknown = {"suggestion_id": "S-0000000000", "user_id": "u-1001"}
    yield DemoAction("call", "get_suggestion_status", unknown, chance.random())
    for when in (0.3, 0.6, 0.99):
        yield DemoAction("call", "get_suggestion_statistics", {"days": 7}, when)
