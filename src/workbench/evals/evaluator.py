"""From what the user passed to ``evaluate``, to a run."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.client.loop import Loop
from workbench.config.evals import EvalSettings
from workbench.config.models import own_prices
from workbench.config.routing import RoutingSettings
from workbench.config.settings import Settings
from workbench.config.workspace import Workspace
from workbench.core import clock
from workbench.core.catalog import Catalog
from workbench.core.display import remark
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.evals import labels
from workbench.evals.case import Case
from workbench.evals.case_files import read_cases, undropped
from workbench.evals.catalog_files import CatalogSource, read_catalog
from workbench.evals.evaluation import OWN_NAMES, Evaluation
from workbench.evals.functions import Function, FunctionSelector
from workbench.evals.predictions import Predictions, StoredAnswers
from workbench.evals.recorded import Recorded
from workbench.evals.retired_tools import followed
from workbench.evals.runner import Runner
from workbench.evals.scorers import Scorer, named
from workbench.evals.selector import Selector
from workbench.models import LOCAL, open_model
from workbench.models.prices import own_price
from workbench.store.database import Store
from workbench.store.evals import TraceLabels
from workbench.store.traffic import successful_requests
from workbench.tables.read import Table
from workbench.text.structured import validated

if TYPE_CHECKING:
    from workbench.evals.routers import Routing
    from workbench.evals.tasks import RunAgent

MAX_REPEATS = 100
_METHODS = ("lexical", "hybrid")

Examples = list[tuple[str, list[str]]]


@dataclass(frozen=True)
class EvaluationRequest:
    """The arguments of ``Workbench.evaluate``. ``overrides`` are those that stand in for ``[evals]`` settings."""

    cases: Table
    tools: CatalogSource | None = None
    selector: str | Function | None = None
    model: str | None = None
    predictions: Table | Evaluation | None = None
    examples: Table | None = None
    name: str | None = None
    task: bool = False
    repeats: int = 1
    batch: bool = False
    cache: bool = True
    progress: bool = True
    overrides: Json = field(default_factory=dict)
    scorers: Sequence[Scorer] | Scorer = ()
    recorded: bool = False
    reads: bool = False
    ordered: bool = False
    writes: Sequence[str] | None = None

    def __post_init__(self) -> None:
        given = [name for name in ("selector", "model", "predictions") if getattr(self, name) is not None]
        if len(given) > 1:
            raise UsageError(f"Give one of selector, model and predictions, not {' and '.join(given)}.")
        if not (self.selector is None or callable(self.selector) or self.selector in _METHODS):
            said = str(self.selector)
            hint = (
                f' For a model, use model="{said}".' if said == LOCAL or ":" in said else did_you_mean(said, _METHODS)
            )
            raise UsageError(f'No selector "{said}". Use "lexical", "hybrid" or a function.{hint}')
        if not isinstance(self.repeats, int) or not 1 <= self.repeats <= MAX_REPEATS:
            raise UsageError(f"repeats must be from 1 to {MAX_REPEATS}, not {self.repeats}.")
        others = self.selector is not None or self.predictions is not None
        conflicts = {
            "recorded=True scores what is stored: give no selector, model, predictions, examples, task or "
            "repeats.": self.recorded and (bool(given) or self.task or self.examples is not None or self.repeats > 1),
            "reads, ordered and writes go with recorded=True.": not self.recorded
            and (self.reads or self.ordered or self.writes is not None),
            "Give reads=True to count every call, or writes to name those that count, not both.": self.reads
            and self.writes is not None,
            "Task mode runs the agent on the live servers: give it a model, and no tools, selector, predictions or "
            "examples.": self.task and (others or self.tools is not None or self.examples is not None),
            'batch needs an "anthropic:" model, and not task mode.': self.batch
            and (self.task or self.model in (None, LOCAL)),
            "Predictions hold one answer a case, so they cannot be repeated.": self.predictions is not None
            and self.repeats > 1,
            "Only the router learns from examples; a function and predictions do not.": self.examples is not None
            and (callable(self.selector) or self.predictions is not None),
        }
        for message, applies in conflicts.items():
            if applies:
                raise UsageError(message)


@dataclass(frozen=True)
class Evaluator:
    workspace: Workspace
    settings: Settings
    store: Store
    loop: Loop
    #: The tools that a model would be offered now, and a sentence for each server that is down.
    live_tools: Callable[[], tuple[Catalog, list[str]]]
    run_agent: RunAgent
    #: For each tool that a rollout has withdrawn, its successor; None if it is retired.
    successors: Callable[[], dict[str, str | None]]

    def evaluate(
        self, request: EvaluationRequest, make_selector: Callable[[EvaluationRequest, Examples], Selector] | None = None
    ) -> Evaluation:
        scorers = named(request.scorers, taken=OWN_NAMES)
        listed = read_cases(request.cases, recorded=request.recorded, with_dropped=True)
        written = undropped(listed)
        name = Path(request.cases).name if isinstance(request.cases, str | os.PathLike) else "cases"
        if request.recorded:
            return self._recorded(request, written, request.name or name, scorers)
        earlier = request.predictions if isinstance(request.predictions, Evaluation) else None
        made: Predictions | StoredAnswers | None = None
        if request.predictions is not None:
            said = request.predictions
            made = StoredAnswers(said, self.store.redactor) if isinstance(said, Evaluation) else Predictions(said)
        catalog, notes = self._catalog(request, written, earlier)
        if dropped := len(listed) - len(written):
            notes.append(f"Left out: {counted(dropped, 'dropped draft')}.")
        if request.tools is None and not earlier and catalog:
            written, changes = followed(written, catalog, self.successors())
            notes += changes
        try:
            cases = labels.resolved(written, catalog, made.names if made else ())
        except UsageError as error:
            raise UsageError("\n".join([str(error), *notes])) from None
        duplicates, conflicts = labels.repetitions(cases)
        notes += labels.repetition_notes(duplicates, conflicts)
        if drafts := sum(case.is_draft for case in cases):
            notes.append(f"Drafts that no person has confirmed: {drafts:,} of {counted(len(cases), 'case')}.")
        reads_dialogue = made or (request.model not in (None, LOCAL) and not request.task)
        if not reads_dialogue and (longer := sum(case.has_dialogue for case in cases)):
            notes.append(
                f"Only the user's last message was read in {counted(longer, 'case')} with a dialogue. "
                "A language model, outside task mode, gets all of it."
            )
        examples = self._examples(request, catalog, {case.conversation for case in cases}, notes)
        runner = Runner(
            self.store,
            lambda: made or (make_selector or self.selector)(request, examples),
            request.name or (earlier.header.name if earlier else name),
            kind=earlier.header.kind if earlier else "task" if request.task else "selection",
            repeats=1 + len(earlier.results[0].repeats) if earlier else request.repeats,
            progress=request.progress,
            repeatable=not (made or request.task),
            notes=notes,
            counts={"duplicates": len(duplicates), "conflicts": len(conflicts)},
            live=request.tools is None and not earlier and bool(catalog),
            scorers=scorers,
        )
        return runner.run(cases, catalog)

    def _recorded(
        self, request: EvaluationRequest, written: Sequence[Case], name: str, scorers: dict[str, Scorer]
    ) -> Evaluation:
        made = Recorded(self.store, written)
        catalog = made.catalog if request.tools is None else read_catalog(request.tools)
        cases = labels.resolved(written, catalog, made.names)
        labels.repetitions(cases)
        cases = made.prepared(cases, catalog, reads=request.reads, ordered=request.ordered, writes=request.writes)
        notes = [] if catalog else ["With no catalog, the labels were not checked."]
        runner = Runner(
            self.store, lambda: made, name, "recorded", progress=False, repeatable=False, notes=notes, scorers=scorers
        )
        return runner.run(cases, catalog)

    def _catalog(
        self, request: EvaluationRequest, cases: Sequence[Case], earlier: Evaluation | None
    ) -> tuple[Catalog, list[str]]:
        if request.tools is not None:
            return read_catalog(request.tools), []
        if earlier:
            return earlier.catalog, []
        if all(isinstance(case.tools, Catalog) for case in cases) and not request.task:
            return Catalog(), []
        catalog, down = self.live_tools()
        if not catalog and request.predictions is None:
            problem = "There are no tools to select from. Connect a server, or give a saved catalog as tools."
            raise UsageError("\n".join([problem, *down]))
        return catalog, down if catalog else [*down, "With no catalog, the labels were not checked."]

    def _examples(self, request: EvaluationRequest, catalog: Catalog, scored: set[str], notes: list[str]) -> Examples:
        """The given examples and, with the live tools, what the agent's router knows from other conversations."""
        routed = not (callable(request.selector) or request.predictions is not None or request.task)
        live = routed and request.tools is None and bool(catalog)
        examples = TraceLabels(self.store).examples() if live else []
        if examples:
            notes.append(f"The router's examples include {counted(len(examples), 'confirmed trace')}.")
        learns = live and self.settings.section("routing", RoutingSettings).learn_from_traffic
        if learns and (traffic := successful_requests(self.store, catalog, without=scored)):
            notes.append(f"The router's examples include {counted(len(traffic), 'request')} that went well.")
            examples = traffic + examples
        if request.examples is not None:
            for case in labels.resolved(read_cases(request.examples, "examples"), catalog):
                examples.append((case.request, [label.tool for label in case.expected]))
        return examples

    def selector(self, request: EvaluationRequest, examples: Examples) -> Selector:
        given: dict[str, Any] = {name: value for name, value in request.overrides.items() if value is not None}
        own = self.settings.section("evals", EvalSettings).model_dump(exclude_unset=True)
        settings = validated(EvalSettings, own | given, "evaluate")
        if callable(request.selector):
            concurrency = given.get("concurrency", 1)
            return FunctionSelector(request.selector, self.store, self.loop, concurrency, resume=request.cache)
        if request.task:
            from workbench.evals.tasks import TaskSelector

            model = request.model or LOCAL
            if (
                model != LOCAL
                and "max_cost" in settings.model_fields_set
                and not own_price(own_prices(self.settings), model)
            ):
                raise UsageError(f"{model} has no price under [prices] in workbench.toml, so max_cost cannot be kept.")
            return TaskSelector(model, self.run_agent, settings, self.loop)
        from workbench.evals.routers import PlannerSelector, RouterSelector

        routing = self._routing(examples)
        if request.model is None:
            return RouterSelector(
                request.selector or "lexical", "hybrid" if request.selector == "hybrid" else "lexical", routing
            )
        if request.model == LOCAL:
            return PlannerSelector(routing, datetime.fromtimestamp(clock.now(), self.settings.timezone))
        from workbench.evals.model_selector import ModelSelector

        return ModelSelector(
            lambda: open_model(str(request.model), self.settings),
            settings,
            RouterSelector("shortlist", "hybrid", routing, fallback=True),
            self.store,
            self.loop,
            lambda sentence: remark(sentence) if request.progress else None,
            batch=request.batch,
            # Nothing shows whether the code of a user's own model has changed.
            cache=request.cache and request.model not in self.settings.given_models,
        )

    def _routing(self, examples: Examples) -> Routing:
        from workbench.evals.routers import Routing

        return Routing(self.settings.section("routing", RoutingSettings), self.workspace.state("vectors"), examples)
