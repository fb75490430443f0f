"""A language model's evaluation on workers.

The caller sends each request as a task of its own, so one cost cap, rate limit and cache hold for all the workers.
"""

from __future__ import annotations

import asyncio
import secrets
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from workbench.agent.agent import Question
from workbench.app.cluster.connection import connected
from workbench.app.cluster.worker import Blueprint, WorkerServices, services_for
from workbench.app.services import Services
from workbench.core.trace import Trace
from workbench.evals.model_selector import ModelSelector
from workbench.evals.selector import Ask, Selector
from workbench.evals.tasks import TaskSelector
from workbench.models import open_model
from workbench.models.turn import ModelError, Prompt, Turn

T = TypeVar("T")
_LOOK_SECONDS = 0.005


class ModelOnWorkers(Selector):
    def __init__(self, services: Services, scheduler: Any, model: str, local: ModelSelector | TaskSelector) -> None:
        super().__init__(local.name, local.identity)
        self._services, self._scheduler, self._model, self._local = services, scheduler, model, local
        self.notes = local.notes

    def answer(self, ask: Ask) -> None:
        with connected(self._services, self._scheduler) as (client, blueprint):
            workers = _Workers(client, blueprint)

            async def turn(prompt: Prompt) -> Turn:
                if isinstance(said := await workers.do(partial(_turn, self._model, prompt)), ModelError):
                    raise said
                return said

            if isinstance(self._local, TaskSelector):
                self._local.run_agent = lambda request, model: workers.do(partial(_ask, request, model))
            else:
                self._local.turn_elsewhere = turn
            self._local.answer(ask)
        self.identity = self._local.identity


class _Workers:
    def __init__(self, client: Any, blueprint: Blueprint) -> None:
        self._client, self._blueprint = client, blueprint
        self._busy = Counter(dict.fromkeys(client.nthreads(), 0))

    async def do(self, work: Callable[[WorkerServices], T]) -> T:
        """On the worker with the fewest requests under way, or on another if that one is gone."""
        self._busy[worker := min(self._busy, key=self._busy.__getitem__)] += 1
        task, key = partial(_beside_others, self._blueprint, work), f"workbench-{secrets.token_hex(8)}"
        future = self._client.submit(task, key=key, workers=[worker], allow_other_workers=True)
        try:
            while not future.done():
                await asyncio.sleep(_LOOK_SECONDS)
            done: T = await asyncio.to_thread(future.result)
            return done
        finally:
            self._busy[worker] -= 1
            future.release()


def _beside_others(blueprint: Blueprint, work: Callable[[WorkerServices], T]) -> T:
    import distributed

    dask: Any = distributed
    with services_for(blueprint) as services:
        # It only waits for the model, so the worker's thread may take the next task.
        dask.secede()
        return work(services)


def _turn(model: str, prompt: Prompt, services: WorkerServices) -> Turn | ModelError:
    async def ask() -> Turn | ModelError:
        if model not in services.models:
            services.models[model] = open_model(model, services.settings)
        try:
            return await services.models[model].turn(prompt, retries=0)
        except ModelError as error:
            return error

    return services.loop.run(ask)


def _ask(request: str, model: str, services: WorkerServices) -> Trace:
    async def ask() -> Trace:
        return await services.agent.ask(Question(request, model, origin="eval"))

    return services.loop.run(ask)
