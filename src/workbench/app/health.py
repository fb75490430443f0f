"""The health of the tools."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from workbench.app.services import Services

if TYPE_CHECKING:
    from workbench.evals.catalog_files import CatalogSource
    from workbench.health.checkup import Checkup
    from workbench.health.overlap import Overlaps
    from workbench.tables.read import Table


def overlap(services: Services, tools: CatalogSource | None) -> Overlaps:
    from workbench.evals.catalog_files import read_catalog
    from workbench.health.description_reach import examples_of
    from workbench.health.overlap import find_overlaps
    from workbench.health.review import Review

    context = services.health
    if tools is None:
        skills = services.skills()
        return Review(context, skills, context.calls(services.catalog()), None).overlaps
    catalog = read_catalog(tools)
    return find_overlaps(context.router(catalog), {tool.name: examples_of(tool) for tool in catalog}, {})


def checkup(services: Services, *, due: bool, cases: Table | None, model: str | None) -> Checkup:
    from workbench.health.checkup_runner import CheckupRunner
    from workbench.rollouts.steering.rollout import watched
    from workbench.rollouts.steering.start import retire

    context = services.health
    # A second checkup waits, and then finds less to do.
    with services.store.lock("checkup"):
        retire_unused = partial(retire, context, automatic=True)
        made = CheckupRunner(context, watched(context), retire_unused, due=due, cases=cases, model=model).checkup()
    made._widget = partial(_panel, services)
    return made


def _panel(services: Services, shown: Checkup) -> Any:
    from workbench.health.drift import Drift
    from workbench.health.probe_drafts import accept_probes
    from workbench.rollouts.steering.start import retire
    from workbench.ui.health.panels import CheckupPanel

    context = services.health
    actions: dict[str, Callable[[str], object]] = {
        "The probe is stale": lambda tool: accept_probes(context, tool, None),
        "Accept the change": lambda tool: Drift(context).accept(tool, ""),
        "Retire": lambda tool: retire(context, tool, ""),
    }
    return CheckupPanel(shown, actions, lambda: checkup(services, due=True, cases=None, model=None))
