"""The health of the tools."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from workbench.app.base import id_of
from workbench.app.rollouts import RolloutsApi
from workbench.core.jsontext import Json

if TYPE_CHECKING:
    from workbench.evals.catalog_files import CatalogSource
    from workbench.health.checkup import Checkup
    from workbench.health.overlap import Overlaps
    from workbench.tables.read import Table


class HealthApi(RolloutsApi):
    def checkup(self, due: bool = False, *, cases: Table | None = None, model: str | None = None) -> Checkup:
        """Grade every tool and skill on its probes, use, description, dependencies and drift, and store the outcome.

        With ``due``, only the probes and reviews that are due are made, and the rest are carried over. ``cases`` are
        labelled requests; the default is the workspace's. ``model`` proposes and tests new descriptions.
        """
        from filelock import FileLock

        from workbench.health.examiner import Examiner

        # A second checkup waits, and then finds less to do.
        with FileLock(self.workspace.state() / "checkup.lock"):
            made = Examiner(self._clinic, due=due, cases=cases, model=model).checkup()
        made._widget = self._checkup_panel
        return made

    def overlap(self, tools: CatalogSource | None = None) -> Overlaps:
        """The pairs of tools that do the same job: in a saved catalog, else among the live tools and skills."""
        from workbench.evals.catalog_files import read_catalog
        from workbench.health.overlap import find_overlaps
        from workbench.health.reach import examples_of
        from workbench.health.review import Review

        clinic = self._clinic
        if tools is None:
            skills = self.loop.run(self._agent.library.load)
            return Review(clinic, skills, clinic.calls(self.tools), None).overlaps
        catalog = read_catalog(tools)
        return find_overlaps(clinic.router(catalog), {tool.name: examples_of(tool) for tool in catalog}, {})

    def draft_probes(self, tool: str | None = None, *, save: bool = False) -> list[Json]:
        """Probes made from stored good calls, for one tool or every read tool. ``save`` adds them to probes.yaml."""
        from workbench.health.drafting import draft_probes

        return draft_probes(self._clinic, tool, save=save)

    def accept_probe(self, tool: str, number: int | None = None) -> list[Json]:
        """Rule a tool's probes stale, or the one with this number: they expect today's result, and are dated today."""
        from workbench.health.drafting import accept_probes

        return accept_probes(self._clinic, tool, number)

    def accept_change(self, tool: str, note: str = "") -> None:
        """Record that a person reviewed the changes to a tool's definition and results, which are now its norm."""
        from workbench.health.drift import Drift

        Drift(self._clinic).accept(tool, note)

    def rate(self, trace_id: str, rating: str, note: str = "") -> None:
        """Rate a run "good" or "bad". The rating counts for each tool that it used, and replaces an earlier one."""
        from workbench.store.ratings import Ratings

        Ratings(self.store).add(id_of(trace_id), rating, note)

    def _checkup_panel(self, checkup: Checkup) -> Any:
        from workbench.ui.health_panels import CheckupPanel

        return CheckupPanel(
            checkup,
            {"The probe is stale": self.accept_probe, "Accept the change": self.accept_change, "Retire": self.retire},
            lambda: self.checkup(due=True),
        )
