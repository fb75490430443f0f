"""Anthropic's Message Batches: many single turns at half price, answered within a day."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import UsageError
from workbench.models.anthropic import AnthropicModel
from workbench.models.base import Model
from workbench.models.turn import ModelError, Prompt, Turn

PRICE_SHARE = 0.5
MAX_REQUESTS = 100_000


@dataclass(frozen=True)
class BatchProgress:
    ended: bool
    done: int
    total: int


class Batches:
    """Keys are the caller's, of 1 to 64 letters, digits, ``_`` or ``-``. A batch's id outlives the process."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, AnthropicModel):
            raise UsageError(f"Message Batches need an anthropic: model, not {model.name}.")
        self._model = model
        self._api = model.client.with_options(max_retries=model.options.retries).messages.batches

    async def submit(self, prompts: Mapping[str, Prompt]) -> str:
        """The id of the new batch."""
        if len(prompts) > MAX_REQUESTS:
            raise UsageError(f"A batch holds at most {MAX_REQUESTS:,} requests, not {len(prompts):,}.")
        requests: Any = [{"custom_id": key, "params": self._model.body(prompt)} for key, prompt in prompts.items()]
        with self._model.translated_errors():
            # Not retried: a request that arrived twice would be paid for twice.
            return (await self._model.client.messages.batches.create(requests=requests)).id

    async def poll(self, batch_id: str) -> BatchProgress:
        with self._model.translated_errors():
            batch = await self._api.retrieve(batch_id)
        counts = batch.request_counts
        done = counts.succeeded + counts.errored + counts.canceled + counts.expired
        return BatchProgress(batch.processing_status == "ended", done, done + counts.processing)

    async def results(self, batch_id: str, prompts: Mapping[str, Prompt]) -> dict[str, Turn | ModelError]:
        """The outcome under each key of ``prompts`` that an ended batch holds. The prompts give the real tool names."""
        outcomes: dict[str, Turn | ModelError] = {}
        with self._model.translated_errors():
            async for entry in await self._api.results(batch_id):
                key, result = entry.custom_id, entry.result
                if key not in prompts:
                    continue
                if result.type == "succeeded":
                    outcomes[key] = self._model.read(result.message, prompts[key].tools, PRICE_SHARE)
                elif result.type == "errored":
                    cause = result.error.error
                    invalid = cause.type == "invalid_request_error"
                    message = f"{self._model.name}: {cause.type}: {cause.message}"
                    outcomes[key] = ModelError("bad_request" if invalid else "overloaded", message)
                else:
                    outcomes[key] = ModelError(
                        "cut", f"The request was {result.type} before {self._model.name} ran it."
                    )
        return outcomes
