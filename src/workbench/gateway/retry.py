"""Trying a repeatable call again."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Awaitable, Callable

from workbench.core.errors import CallError
from workbench.core.trace import Step
from workbench.gateway.classify import SettledError

MAX_WAIT_SECONDS = 5.0


async def with_retries(attempt: Callable[[], Awaitable[None]], step: Step, retries: int, backoff: float) -> None:
    """Run ``attempt`` until it raises no ``CallError`` or may not be repeated. The step counts the attempts."""
    while True:
        try:
            return await attempt()
        except CallError as error:
            if step.attempts > retries or not _worth_repeating(error, step.attempts):
                raise
            step.detail.setdefault("retried", []).append({"error_kind": error.kind, "error": str(error)})
        await asyncio.sleep(min(MAX_WAIT_SECONDS, backoff * 2 ** (step.attempts - 1)) * random.uniform(0.5, 1))
        step.attempts += 1


def _worth_repeating(error: CallError, attempts: int) -> bool:
    # A lost connection fails at once: this call may be what killed the server. A timeout is dear, so it gets one more.
    if isinstance(error, SettledError):
        return False
    return error.kind in ("tool_error", "unavailable", "protocol") or (error.kind == "timeout" and attempts == 1)
