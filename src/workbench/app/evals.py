"""Scoring tool selection, and reading the stored runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.base import PathLike
from workbench.app.runtime import WithRuntime
from workbench.core.catalog import Catalog
from workbench.core.clock import Moment

if TYPE_CHECKING:
    from workbench.core.trace import Trace
    from workbench.evals.catalog_files import CatalogSource
    from workbench.evals.evaluation import Evaluation
    from workbench.evals.evaluator import Evaluator
    from workbench.evals.functions import Function
    from workbench.evals.history import History
    from workbench.tables.read import Table
    from workbench.ui.labeller import Labeller


class EvalsApi(WithRuntime):
    def evaluate(
        self,
        cases: Table,
        tools: CatalogSource | None = None,
        selector: str | Function | None = None,
        model: str | None = None,
        predictions: Table | Evaluation | None = None,
        examples: Table | None = None,
        *,
        name: str | None = None,
        task: bool = False,
        repeats: int = 1,
        batch: bool = False,
        cache: bool = True,
        progress: bool = True,
        concurrency: int | None = None,
        max_cost: float | None = None,
        shortlist: int | None = None,
        scheduler: object = None,
    ) -> Evaluation:
        """Score tool selection on labelled cases, and store the run. No tool is called, unless ``task`` is set.

        ``cases`` and ``examples`` (which the router learns from) are files or DataFrames. ``tools`` is a saved
        catalog; the default is the live one. What is scored is one of:

        - ``selector``: "lexical" (the default), "hybrid", or a function ``(request, tools) -> names to call``;
        - ``model``: "local", "anthropic:MODEL" or "openai:MODEL"; with ``task=True``, the whole agent;
        - ``predictions``: a file made elsewhere, or an earlier evaluation, whose answers are scored again.

        Runs with one ``name`` (the cases' file by default) and one selector form a line of the history. ``batch``
        uses Message Batches, and ``cache=False`` asks afresh. ``concurrency``, ``max_cost`` and ``shortlist``
        override ``[evals]`` settings. ``scheduler`` is a Dask client or address, whose workers answer the cases.
        """
        from workbench.evals.evaluator import Request

        overrides = {"concurrency": concurrency, "max_cost": max_cost, "shortlist": shortlist}
        request = Request(
            cases, tools, selector, model, predictions, examples, name, task, repeats, batch, cache, progress, overrides
        )
        if scheduler is None:
            return self._evaluator().evaluate(request)
        from workbench.app.cluster.evaluation import selector_on

        return self._evaluator().evaluate(request, lambda *given: selector_on(self, scheduler, *given))

    def evaluation(self, id: PathLike | None = None) -> Evaluation:
        """A stored run: by its id, the latest with a name, or a JSON file from ``save``. The default is the latest."""
        from workbench.evals.history import find_run

        return find_run(self.store, id)

    def evaluations(self, since: Moment | None = None, until: Moment | None = None, name: str | None = None) -> History:
        """Accuracy over time. ``to_frame()`` has a row a run."""
        from workbench.evals.history import History

        return History(self.store, *self._period(since, until), name, self.settings.timezone)

    def label_traces(self, path: PathLike, since: Moment | None = None, until: Moment | None = None) -> Labeller:
        """A widget to confirm or correct the tools that stored traces called.

        Each decision becomes a case in ``path`` (JSONL or CSV), and an example that the router learns from.
        """
        from workbench.evals.labelling import Labelling
        from workbench.ui.labeller import Labeller

        return Labeller(Labelling(self.store, Path(path).expanduser(), *self._period(since, until)), self.tools)

    def _evaluator(self) -> Evaluator:
        from workbench.evals.evaluator import Evaluator

        return Evaluator(
            self.workspace, self.settings, self.store, self.loop, self._offered_tools, self._task, self._successors
        )

    def _successors(self) -> dict[str, str | None]:
        switches = self.gateway.switchboard.switches.items()
        return {old: switch.rollout.new for old, switch in switches if switch.rollout.old_is_withdrawn}

    async def _task(self, request: str, model: str) -> Trace:
        from workbench.agent.agent import Question

        return await self._agent.ask(Question(request, model, origin="eval"))

    def _offered_tools(self) -> tuple[Catalog, list[str]]:
        self.loop.run(self.gateway.catalog)
        down = [f'The server "{each.name}" is not connected: {each.error}' for each in self.pool.states() if each.error]
        return self.gateway.listing.offered(), down
