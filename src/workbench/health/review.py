"""The full review: the checks that read results, route requests or compare tools with one another."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from workbench.agent.skills.library import Skills
from workbench.core import clock
from workbench.core.catalog import Catalog, Tool
from workbench.core.errors import UsageError
from workbench.health import lint, reach
from workbench.health.clinic import DAY, Clinic
from workbench.health.flapping import flapping
from workbench.health.overlap import Overlaps, find_overlaps
from workbench.health.probing import tools_of
from workbench.health.rewrite import rewrite
from workbench.health.shapes import Shapes
from workbench.health.symptom import Symptom
from workbench.health.usage import PERIOD_DAYS
from workbench.routing.router import Router
from workbench.store.evals import TraceLabels
from workbench.store.tool_use import Call, Sample, ToolUse
from workbench.tables.read import Table

MOST_SAMPLES = 240
_MOST_OVERLAPS = 3
_UNRELATED = 0.08


class Review:
    """Whatever concerns several tools is worked out once, when the first of them needs it."""

    def __init__(self, clinic: Clinic, skills: Skills, calls: Mapping[str, list[Call]], cases: Table | None) -> None:
        self._clinic, self._skills, self._calls, self._cases = clinic, skills, calls, cases
        self._tools = clinic.gateway.listing.offered()
        self._offered = Catalog([*self._tools, *(skill.as_tool() for skill in skills)])
        self._sampled: dict[str, list[Sample]] = {}
        self.notes: list[str] = []

    def symptoms(self, tool: Tool, accepted_at: float | None, model: str | None) -> list[Symptom]:
        samples = [sample for sample in self._samples(tool.name) if sample.at > (accepted_at or 0)]
        found = Shapes(samples, self._clinic.day).symptoms()
        described = self._reach.get(tool.name, [])
        found += [*described, *self._rivalries.get(tool.name, [])]
        if (words := lint.own_words(tool, samples)) and self._unrelated(words, tool.description):
            found.append(Symptom("unrelated", "yellow", {"names": words[:120]}))
        found += lint.lint(tool, samples, self._offered)
        if described and model:
            found.append(rewrite(self._clinic, model, tool, self._offered, self._routed))
        return found

    @cached_property
    def overlaps(self) -> Overlaps:
        """Skills are compared with skills: one that wraps a tool is meant to resemble it."""
        requests = {tool.name: reach.examples_of(tool) for tool in self._offered}
        asked = [(case.request, name) for case in self.labelled for name in case.expected if len(case.expected) == 1]
        for request, name in (*asked, *self._choices):
            requests[name] = list(dict.fromkeys([request, *requests[name][:20]]))
        samples = {tool.name: self._samples(tool.name) for tool in self._offered}
        found = find_overlaps(self._router, requests, samples)
        board, skills = self._clinic.gateway.switchboard, self._skills.by_name
        planned = {frozenset((name, switch.rollout.new)) for name, switch in board.switches.items()}
        found.pairs = [
            pair
            for pair in found.pairs
            if (pair["tool"] in skills) == (pair["other"] in skills) and {pair["tool"], pair["other"]} not in planned
        ]
        return found

    @cached_property
    def labelled(self) -> list[reach.Labelled]:
        try:
            return reach.labelled_requests(self._clinic, self._offered, self._cases, self.notes.append)
        except UsageError as error:
            if self._cases is not None:
                raise
            # An unattended checkup must not be lost to a file that only one of its checks reads.
            self.notes.append(f"Descriptions were not tried on labelled requests. {error}")
            return []

    @cached_property
    def _router(self) -> Router:
        return self._clinic.router(self._offered)

    @cached_property
    def _routed(self) -> list[reach.Routed]:
        return reach.route(self._clinic, list(self._offered), self.labelled)

    @cached_property
    def _reach(self) -> dict[str, list[Symptom]]:
        twins = {frozenset((pair["tool"], pair["other"])) for pair in self.overlaps.pairs}
        uses = {each.name: {tool.name for tool in tools_of(each, self._skills, self._tools)} for each in self._skills}

        def without(hidden: set[str]) -> list[reach.Routed]:
            return reach.route(self._clinic, [tool for tool in self._offered if tool.name not in hidden], self.labelled)

        found = reach.reach_symptoms(self._routed, uses, lambda one, other: {one, other} in twins, without)
        for symptom in (symptom for symptoms in found.values() for symptom in symptoms):
            symptom.evidence = self._clinic.store.redactor.value(symptom.evidence)
        return found

    @cached_property
    def _choices(self) -> list[tuple[str, str]]:
        """The requests of real runs that called one tool, oldest first."""
        runs = TraceLabels(self._clinic.store).candidates(clock.now() - PERIOD_DAYS * DAY, None, 5_000)
        single = ((request, self._tools.matching(called[0])) for _, request, called in runs[::-1] if len(called) == 1)
        return [(request, found[0].name) for request, found in single if len(found) == 1]

    @cached_property
    def _rivalries(self) -> dict[str, list[Symptom]]:
        found: dict[str, list[Symptom]] = {}
        for name, symptom in self.overlaps.symptoms():
            if symptom.kind == "overlap" and self._told_apart(name, symptom.facts["other"]):
                symptom.level = "note"
            if len(found.setdefault(name, [])) < _MOST_OVERLAPS:
                found[name].append(symptom)
        for name, symptom in flapping(self._choices, self._tools, lambda: self._router):
            found.setdefault(name, []).append(symptom)
        return found

    def _told_apart(self, *names: str) -> bool:
        """Whether one description already points to the other tool, which is what the advice would be."""
        one, other = (self._offered[name] for name in names)
        # A name that is a plain word may be in a description by chance.
        return any(
            not b.bare_name.isalpha()
            and re.search(rf"(?<![\w-]){re.escape(b.bare_name)}(?![\w-])", a.description, re.A)
            for a, b in ((one, other), (other, one))
        )

    def _unrelated(self, words: str, description: str) -> bool:
        # By shared words alone, any paraphrase would look unrelated.
        return self._router.method == "hybrid" and self._router.similarity([words, description])[0, 1] < _UNRELATED

    def _samples(self, name: str) -> list[Sample]:
        if name not in self._sampled:
            self._sampled[name] = ToolUse(self._clinic.store).samples(self._calls.get(name, []), MOST_SAMPLES)
        return self._sampled[name]
