"""A language model as the selector: one turn a case, with nothing executed and nothing repaired."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from workbench.client.loop import Loop
from workbench.config.evals import EvalSettings
from workbench.core.catalog import Catalog
from workbench.core.errors import UsageError
from workbench.core.jsontext import content_hash
from workbench.core.rates import counted
from workbench.evals import dialogue
from workbench.evals.asking import TRANSPORT
from workbench.evals.case import Answer, Call
from workbench.evals.rate_limits import AskModel, Budget, NotAskedError, Pacer
from workbench.evals.redaction import redacted_answer, restored
from workbench.evals.routers import RouterSelector
from workbench.evals.selector import Ask, Selector, in_parallel
from workbench.models.base import Model
from workbench.models.toolset import Toolset
from workbench.models.turn import ModelError, Prompt, Turn
from workbench.store.database import Store
from workbench.store.evals import AnswerCache

#: Well under the 256 MB that one batch may hold.
_BATCH_TOKENS = 20_000_000
_BATCH_REQUESTS = 10_000


class ModelSelector(Selector):
    """``announce`` is told what a run will cost before it starts."""

    def __init__(
        self,
        open_model: Callable[[], Model],
        settings: EvalSettings,
        shortlister: RouterSelector,
        store: Store,
        loop: Loop,
        announce: Callable[[str], None],
        *,
        batch: bool,
        cache: bool,
    ) -> None:
        self._open = open_model
        self._model = model = open_model()
        options = model.options.model_dump(exclude=TRANSPORT)
        super().__init__(model.name, content_hash([model.name, options, settings.system]))
        self._settings, self._shortlister, self._announce = settings, shortlister, announce
        self._cache, self._redactor, self._loop = AnswerCache(store), store.redactor, loop
        self._batch, self._reuse = batch, cache
        self._budget = Budget(settings.max_cost)
        self._toolset = lru_cache(maxsize=256)(Toolset)
        self._shortlists: dict[int, list[str]] = {}
        self._base = self.identity
        #: Makes one try of a request, in place of this process.
        self.turn_elsewhere: AskModel | None = None

    def answer(self, ask: Ask) -> None:
        if ask.repeat:
            self._model = self._open()
        try:
            if not ask.repeat:
                self._shortlist(ask)
                self._estimate(ask)
            waiting = self._waiting(ask, ask.repeat, deliver=True)
            if waiting:
                self._loop.run(self._in_batches if self._batch else self._one_by_one, ask, waiting)
        finally:
            self._loop.run(self._model.close)

    def _shortlist(self, ask: Ask) -> None:
        size = self._settings.shortlist
        long = [n for n, case in enumerate(ask.cases) if size and len(case.offered(ask.catalog)) > size]
        if not long:
            return
        for batch, routes, _ in self._shortlister.routes([ask.cases[n] for n in long], ask.catalog, size):
            self._shortlists |= {long[n]: route.ranking for n, route in zip(batch, routes, strict=True)}
        self.identity = content_hash([self._base, size, self._shortlister.identity])
        self.note(f"The model was offered the router's best {size} tools for each request. shortlist=0 offers all.")
        for note in self._shortlister.notes:
            self.note(note)

    def _offered(self, ask: Ask, position: int) -> Catalog:
        tools, names = ask.cases[position].offered(ask.catalog), self._shortlists.get(position)
        return tools if names is None else Catalog(tools[name] for name in names)

    def _prompt(self, ask: Ask, position: int) -> Prompt:
        case = ask.cases[position]
        system = [self._settings.system, *(said["content"] for said in case.context if said["role"] == "system")]
        tools = self._toolset(self._offered(ask, position))
        return Prompt("\n\n".join(system), dialogue.for_model(case, self._model, tools), tools)

    def _waiting(self, ask: Ask, repeat: int, *, deliver: bool) -> dict[str, list[int]]:
        """The positions that have no cached answer, by cache key. The key leaves the labels out: they may change."""
        waiting: dict[str, list[int]] = {}
        for position, case in enumerate(ask.cases):
            key = content_hash([self._base, case.request, case.context, self._offered(ask, position).hash, repeat])
            said = self._cache.get(key) if self._reuse else None
            if said is None or "batch" in said:
                waiting.setdefault(key, []).append(position)
            elif deliver:
                answer = restored(replace(Answer.from_dict(said), cached=True), case, self._redactor)
                self._deliver(ask, position, answer)
        return waiting

    def _estimate(self, ask: Ask) -> None:
        share = 1.0
        if self._batch:
            from workbench.models.batches import PRICE_SHARE, Batches

            share, _ = PRICE_SHARE, Batches(self._model)
        waiting = (self._waiting(ask, repeat, deliver=False) for repeat in range(ask.repeats))
        firsts = [each[0] for found in waiting for key, each in found.items() if not self._submitted(key)]
        if not firsts:
            return
        usages = [self._model.estimate(self._prompt(ask, position)) for position in firsts]
        what = f"{counted(len(firsts), 'request')} to {self.name} (about {sum(u.tokens for u in usages):,} tokens)"
        if self._model.price is None:
            unknown = f"{self.name} has no price under [prices] in workbench.toml"
            if "max_cost" in self._settings.model_fields_set:
                raise UsageError(f"{unknown}, so max_cost cannot be kept. Nothing was sent.")
            self.note(f"{unknown}, so its cost is unknown and not capped.")
            self._announce(f"{what}; cost unknown.")
            return
        cost = share * sum(usage.cost or 0 for usage in usages)
        self._budget.refuse_over(cost, what)
        self._announce(f"{what}; estimated cost {cost:.4g}, capped at {self._budget.cap:g}.")

    async def _one_by_one(self, ask: Ask, waiting: dict[str, list[int]]) -> None:
        pacer = Pacer(self._model, self._budget, self._settings.requests_per_minute, self.turn_elsewhere)
        keys = list(waiting)

        async def one(index: int) -> None:
            positions = waiting[keys[index]]
            try:
                answer = _answer(*await pacer.turn(self._prompt(ask, positions[0])))
            except ModelError as error:
                answer = Answer(error=str(error))
            except NotAskedError as reason:
                answer = Answer(error=f"Not asked: {reason}.")
            self._settle(ask, keys[index], positions, answer)

        await in_parallel(one, range(len(keys)), self._settings.concurrency)

    async def _in_batches(self, ask: Ask, waiting: dict[str, list[int]]) -> None:
        from workbench.models.batches import Batches

        batches = Batches(self._model)
        prompts = {key: self._prompt(ask, positions[0]) for key, positions in waiting.items()}
        # Each key remembers its batch, so an interrupted run collects what was submitted and does not pay twice.
        members: dict[str | None, list[str]] = {}
        for key in waiting:
            members.setdefault(self._submitted(key), []).append(key)
        fresh = members.pop(None, [])
        largest = max((self._model.estimate(prompts[key]).tokens for key in fresh), default=1)
        size = max(1, min(_BATCH_REQUESTS, _BATCH_TOKENS // largest))
        for keys in (fresh[start : start + size] for start in range(0, len(fresh), size)):
            new_id = await batches.submit({key: prompts[key] for key in keys})
            self._cache.put({key: {"batch": new_id} for key in keys})
            members[new_id] = keys
        for batch_id, keys in members.items():
            try:
                wait = min(0.5, self._settings.batch_poll_seconds)
                while not (await batches.poll(str(batch_id))).ended:
                    await asyncio.sleep(wait)
                    wait = min(wait * 2, self._settings.batch_poll_seconds)
                outcomes = await batches.results(str(batch_id), {key: prompts[key] for key in keys})
            except ModelError as error:
                if error.status != 404:
                    raise
                outcomes = {}
            self._cache.forget(keys)
            for key in keys:
                outcome = outcomes.get(key) or f"The batch {batch_id} has no answer to it."
                answer = _answer(outcome, None) if isinstance(outcome, Turn) else Answer(error=str(outcome))
                self._settle(ask, key, waiting[key], answer)

    def _submitted(self, key: str) -> str | None:
        return (self._cache.get(key) or {}).get("batch") if self._batch and self._reuse else None

    def _settle(self, ask: Ask, key: str, positions: list[int], answer: Answer) -> None:
        if not answer.error:
            self._cache.put({key: redacted_answer(answer, self._redactor).to_dict()})
        for number, position in enumerate(positions):
            self._deliver(ask, position, replace(answer, cached=number > 0))

    def _deliver(self, ask: Ask, position: int, answer: Answer) -> None:
        shortlist = self._shortlists.get(position)
        ask.deliver(position, replace(answer, ranking=shortlist, shortlisted=shortlist is not None))


def _answer(turn: Turn, milliseconds: float | None) -> Answer:
    usage = turn.usage
    whole = turn.stop in ("done", "tool_use", "refusal")
    calls = (Call(call.name, {"(unreadable)": call.problem} if call.problem else call.arguments) for call in turn.calls)
    return Answer(
        tuple(calls) if whole and turn.stop != "refusal" else (),
        error=None if whole else f"The reply was not whole: {turn.stop_detail or turn.stop}.",
        latency_ms=milliseconds,
        input_tokens=usage.tokens - usage.output_tokens,
        output_tokens=usage.output_tokens,
        cost=usage.cost,
    )
