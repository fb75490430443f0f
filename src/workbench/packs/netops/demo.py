"""Four weeks on the lab's invented campus."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from workbench.packs import DemoAction


def prepare(data: Path) -> None:
    data.mkdir(parents=True, exist_ok=True)


def scenario(data: Path, weeks_ago: int) -> Iterator[DemoAction]:
    yield DemoAction("call", "list_devices")
