"""A selector whose cases are answered on workers. They are scored and stored by the caller."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from workbench.app.cluster.connection import connected, first_done, worker_count
from workbench.app.cluster.worker import Blueprint, services_for
from workbench.app.services import Services
from workbench.core.catalog import Catalog
from workbench.evals.case import Answer, Case
from workbench.evals.evaluator import EvaluationRequest, Examples
from workbench.evals.labels import gist
from workbench.evals.routers import RouterSelector
from workbench.evals.selector import Ask, Selector
from workbench.store import transfer

if TYPE_CHECKING:
    from workbench.evals.model_selector import ModelSelector
    from workbench.evals.tasks import TaskSelector

#: Each task builds a router, so there are only a few for each worker.
_TASKS_A_WORKER = 3


@dataclass(frozen=True)
class _Share:
    request: EvaluationRequest
    examples: Examples
    cases: Sequence[Case]
    catalog: Catalog
    scored: frozenset[str]
    rollouts: transfer.Tables | None


def selector_on(services: Services, scheduler: Any, request: EvaluationRequest, examples: Examples) -> Selector:
    local = services.evaluator().selector(request, examples)
    if request.model in (None, "local"):
        return SpreadSelector(services, scheduler, request, examples, local)
    if request.batch or request.model in services.settings.given_models:
        why = "it is the provider that runs a batch" if request.batch else "it is an object of this program"
    elif not services.store.shared:
        why = "they have no shared store"
    else:
        from workbench.app.cluster.model_requests import ModelOnWorkers

        return ModelOnWorkers(services, scheduler, str(request.model), cast("ModelSelector | TaskSelector", local))
    local.note(f"The language model was asked from this process and not from workers, because {why}.")
    return local


class SpreadSelector(Selector):
    def __init__(
        self, services: Services, scheduler: Any, request: EvaluationRequest, examples: Examples, local: Selector
    ) -> None:
        super().__init__(local.name, local.identity)
        self._services, self._scheduler, self._examples = services, scheduler, examples
        self._request = replace(request, cases="", tools=None, examples=None, progress=False)

    def answer(self, ask: Ask) -> None:
        store = self._services.store
        with connected(self._services, self._scheduler) as (client, blueprint):
            size = -(-len(ask.cases) // (_TASKS_A_WORKER * worker_count(client)))
            scored = frozenset(gist(case.request) for case in ask.cases)
            rollouts = None if store.shared else transfer.rollouts_of(store)
            share = _Share(self._request, self._examples, (), ask.catalog, scored, rollouts)
            out = {}
            for start in range(0, len(ask.cases), size):
                task = partial(_answer, blueprint, replace(share, cases=ask.cases[start : start + size]))
                out[client.submit(task, key=f"workbench-{secrets.token_hex(8)}")] = start
            try:
                while out:
                    for future in first_done(list(out)):
                        answers, identity, notes, parcel = future.result()
                        if (start := out.pop(future)) == 0:
                            self.identity = identity
                        if parcel:
                            transfer.give(store, parcel)
                        for note in notes:
                            self.note(note)
                        for position, answer in answers.items():
                            ask.deliver(start + position, answer)
            finally:
                client.cancel(list(out))


def _answer(blueprint: Blueprint, share: _Share) -> tuple[dict[int, Answer], str, list[str], transfer.Parcel | None]:
    answers: dict[int, Answer] = {}
    with services_for(blueprint, share.rollouts) as services:
        selector = services.evaluator().selector(share.request, share.examples)
        if isinstance(selector, RouterSelector):
            selector.also_scored = share.scored
        selector.answer(Ask(share.cases, share.catalog, answers.__setitem__))
        return answers, selector.identity, selector.notes, None if blueprint.database else transfer.take(services.store)
