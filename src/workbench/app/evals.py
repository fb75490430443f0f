"""Scoring tool selection, and labelling traces."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import PathLike, Services
from workbench.core.clock import Moment
from workbench.store.conversations import Among, Conversations

if TYPE_CHECKING:
    import pandas as pd

    from workbench.evals.catalog_files import CatalogSource
    from workbench.evals.comparison import Measure
    from workbench.evals.evaluation import Evaluation
    from workbench.evals.evaluator import EvaluationRequest
    from workbench.evals.leaderboard import Leaderboard
    from workbench.ui.evals.draft_table import DraftTable
    from workbench.ui.evals.labeller import Labeller


def evaluate(services: Services, request: EvaluationRequest, scheduler: object) -> Evaluation:
    if scheduler is None:
        return services.evaluator().evaluate(request)
    from workbench.app.cluster.evaluation import selector_on

    return services.evaluator().evaluate(request, partial(selector_on, services, scheduler))


def consistency(
    services: Services, by: str, since: Moment | None, until: Moment | None, agent: str | None, version: str | None
) -> pd.DataFrame:
    from workbench.evals.consistency import of_conversations

    conversations = Conversations(services.store)
    among = Among(*services.period(since, until), *conversations.known(agent, version))
    return of_conversations(conversations, among, by)


def leaderboard(services: Services, runs: Iterable[Evaluation | PathLike] | None, on: Measure) -> Leaderboard:
    from workbench.evals.evaluation import Evaluation
    from workbench.evals.history import find_run, rivals
    from workbench.evals.leaderboard import Leaderboard

    named = rivals(services.store) if runs is None else [runs] if isinstance(runs, str | Evaluation) else runs
    return Leaderboard([each if isinstance(each, Evaluation) else find_run(services.store, each) for each in named], on)


def draft_table(services: Services, path: PathLike, tools: CatalogSource | None) -> DraftTable:
    from workbench.evals.catalog_files import read_catalog
    from workbench.evals.draft_file import DraftFile
    from workbench.ui.evals.draft_table import DraftTable

    file = DraftFile(Path(path).expanduser())
    return DraftTable(file, services.catalog() if tools is None else read_catalog(tools))


def labeller(services: Services, path: PathLike, since: Moment | None, until: Moment | None) -> Labeller:
    from workbench.app.views import following
    from workbench.evals.trace_labels import Labelling
    from workbench.ui.evals.labeller import Labeller

    labelling = Labelling(services.store, Path(path).expanduser(), *services.period(since, until))
    return following(services, Labeller(labelling, services.catalog()))
