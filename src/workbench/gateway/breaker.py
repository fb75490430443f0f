"""Resting a tool that keeps failing."""

from __future__ import annotations

import math
import time

from workbench.core.errors import CallError


class Breakers:
    """A breaker for each tool, in this process."""

    def __init__(self, failures: int, seconds: float) -> None:
        self._limit = failures
        self._seconds = seconds
        self._failures: dict[str, int] = {}
        self._rest_until: dict[str, float] = {}

    def admit(self, tool: str) -> None:
        """Refuse while the tool rests. After the rest, let one call through to try it."""
        if tool not in self._rest_until:
            return
        left = self._rest_until[tool] - time.monotonic()
        if left > 0:
            raise CallError(
                "breaker_open",
                f"{tool} failed {self._failures[tool]} times in a row and was not called. "
                f"It will be tried again in {math.ceil(left)} s.",
            )
        self._rest_until[tool] = time.monotonic() + self._seconds

    def resting(self, tool: str) -> bool:
        return self._rest_until.get(tool, 0) > time.monotonic()

    def failed(self, tool: str) -> None:
        self._failures[tool] = self._failures.get(tool, 0) + 1
        if self._failures[tool] >= self._limit:
            self._rest_until[tool] = time.monotonic() + self._seconds

    def answered(self, tool: str) -> None:
        self._failures.pop(tool, None)
        self._rest_until.pop(tool, None)
