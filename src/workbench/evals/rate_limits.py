"""Keeping many requests within a provider's rate limits and the run's budget."""

from __future__ import annotations

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from functools import partial

from workbench.core.errors import UsageError
from workbench.models.base import Model
from workbench.models.turn import ModelError, Prompt, Turn

AskModel = Callable[[Prompt], Awaitable[Turn]]

_LONGEST_WAIT = 120.0
#: After this many cases in a row that could not reach the provider, it is taken to be down.
_MOST_UNREACHABLE = 10


class NotAskedError(Exception):
    """The run has stopped asking. The message says why."""


class Budget:
    """What a run may spend. Requests under way when the cap is reached still finish."""

    def __init__(self, cap: float) -> None:
        self.cap = cap
        self.spent = 0.0

    def refuse_over(self, estimate: float, what: str) -> None:
        if self.spent + estimate > self.cap:
            raise UsageError(
                f"{what} would cost about {estimate:.4g}, over the cap of {self.cap:g}. Nothing was sent. "
                "Raise max_cost, or use fewer cases."
            )

    def check(self) -> None:
        if self.spent > 0 and self.spent >= self.cap:
            raise NotAskedError(f"the cost cap of {self.cap:g} was reached")


class Pacer:
    """When the provider tells one request to wait, they all wait."""

    def __init__(self, model: Model, budget: Budget, per_minute: float | None, ask: AskModel | None = None) -> None:
        self._ask = ask or partial(model.turn, retries=0)
        self._model = model
        self._budget = budget
        self._gap = 60 / per_minute if per_minute else 0.0
        self._open_at = 0.0
        self._unreachable = 0
        self._halt: str | None = None

    async def turn(self, prompt: Prompt) -> tuple[Turn, float]:
        """The model's turn and its milliseconds, waits left out. Raises ``ModelError`` or ``NotAskedError``."""
        attempt = 0
        while True:
            await self._wait_for_a_place()
            started = time.perf_counter()
            try:
                turn = await self._ask(prompt)
            except ModelError as error:
                attempt += 1
                await self._back_off(error, attempt)
            else:
                self._unreachable = 0
                self._budget.spent += turn.usage.cost or 0
                return turn, (time.perf_counter() - started) * 1000

    async def _wait_for_a_place(self) -> None:
        while not self._halt and (wait := self._open_at - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        if self._halt:
            raise NotAskedError(self._halt)
        self._budget.check()
        self._open_at = time.monotonic() + self._gap

    async def _back_off(self, error: ModelError, attempt: int) -> None:
        """Wait before another attempt, or raise the error when there is to be none."""
        wait = (
            min(2.0 ** (attempt - 2), 30) * random.uniform(0.75, 1) if error.retry_after is None else error.retry_after
        )
        last = not error.transient or attempt > self._model.options.retries
        self._unreachable += last and error.kind == "connection"
        if wait > _LONGEST_WAIT:
            self._halt = f"the provider asked for a wait of {wait:,.0f} s"
        elif error.kind == "auth" or error.status == 404 or self._unreachable >= _MOST_UNREACHABLE:
            self._halt = str(error).rstrip(".")
        elif error.kind == "rate_limit" and not (last and error.retry_after is None):
            self._open_at = max(self._open_at, time.monotonic() + wait)
        if last or self._halt:
            raise error
        await asyncio.sleep(wait)
