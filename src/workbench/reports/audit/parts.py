"""What the audit's sections are given, and what they give back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from workbench.config.models import Price
from workbench.core.period import Period
from workbench.core.rates import clearly_lower
from workbench.core.words import Words
from workbench.problems.listing import Problems
from workbench.reports.audit.links import Links
from workbench.store.agents import AgentVersion, OutcomeCounts, by_agent
from workbench.store.conversations import Among
from workbench.store.database import Store
from workbench.store.usage import UsageRecords
from workbench.ui import kit

if TYPE_CHECKING:
    import pandas as pd

#: The week itself and those before it, in every trend.
TREND_WEEKS = 6


class Urgency(IntEnum):
    NOW = 0
    THIS_WEEK = 1
    LATER = 2


@dataclass(frozen=True)
class Recommendation:
    urgency: Urgency
    text: str
    #: Whether it is something wrong with an agent or a tool, which page one lists apart from the chores.
    is_problem: bool = False
    #: Where it leads, if not to its section.
    link: kit.Markup | None = None
    #: What to try.
    advice: str = ""


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    #: Its conclusion. A section with no ``body`` is this line alone.
    line: str
    body: object = None
    actions: Sequence[Recommendation] = ()
    #: Whether page one repeats the line.
    leads: bool = False
    #: What differs from before, for page one.
    changes: Sequence[str] = ()


@dataclass(frozen=True)
class VersionChange:
    """A version against the one before it, over the weeks of the trend."""

    agent: str | None
    old: str
    new: str
    before: OutcomeCounts
    after: OutcomeCounts

    @property
    def better(self) -> bool:
        return clearly_lower(self.after.failed, self.after.rated, self.before.failed, self.before.rated)

    @property
    def worse(self) -> bool:
        return clearly_lower(self.before.failed, self.before.rated, self.after.failed, self.after.rated)


@dataclass
class Week:
    store: Store
    period: Period
    say: Words
    prices: Mapping[str, Price]
    find_problems: Callable[[Among], Problems]
    #: Where set, the figures are of this agent or version alone.
    agent: str | None = None
    version: str | None = None
    #: Whether the workspace has servers, which a checkup needs.
    has_servers: bool = False
    #: A tool whose median rose by less is not called slower.
    slower_ms: float = 100
    links: Links = field(init=False)
    usage: UsageRecords = field(init=False)

    def __post_init__(self) -> None:
        self.links, self.usage = Links(self.store, self.period.zone, self.say), UsageRecords(self.store, self.among())

    def among(self, since: float | None = None, until: float | None = None) -> Among:
        return Among(since, until, self.agent, self.version)

    @cached_property
    def problems(self) -> Problems:
        return self.find_problems(self.among(*self.period.bounds))

    @cached_property
    def problems_before(self) -> Problems:
        return self.find_problems(self.among(*self.period.earlier().bounds))

    @cached_property
    def agents(self) -> dict[AgentVersion, OutcomeCounts]:
        return by_agent(self.store, self.among(*self.period.bounds))

    @cached_property
    def agents_before(self) -> dict[AgentVersion, OutcomeCounts]:
        return by_agent(self.store, self.among(*self.period.earlier().bounds))

    @cached_property
    def outcomes(self) -> list[OutcomeCounts]:
        """For each week of the trend."""
        earlier = [by_agent(self.store, self.among(*period.bounds)) for period in self.trend[:-2]]
        return [OutcomeCounts.total(each.values()) for each in (*earlier, self.agents_before, self.agents)]

    @cached_property
    def version_changes(self) -> dict[AgentVersion, VersionChange]:
        """For each version of this week that has outcomes and follows another that has."""
        seen = by_agent(self.store, self.among(self.trend[0].bounds[0], self.period.bounds[1]))
        changes: dict[AgentVersion, VersionChange] = {}
        for agent in dict.fromkeys(agent for agent, _ in seen):
            rated = [version for (name, version), counts in seen.items() if name == agent and version and counts.rated]
            for old, new in pairwise(rated):
                if (agent, new) in self.agents:
                    changes[agent, new] = VersionChange(agent, old, new, seen[agent, old], seen[agent, new])
        return changes

    @cached_property
    def calls(self) -> pd.DataFrame:
        return self.usage.calls(*self.period.bounds)

    @cached_property
    def calls_before(self) -> pd.DataFrame:
        return self.usage.calls(*self.period.earlier().bounds)

    @cached_property
    def findings(self) -> pd.DataFrame:
        return self.usage.findings(*self.period.bounds)

    @cached_property
    def findings_before(self) -> pd.DataFrame:
        return self.usage.findings(*self.period.earlier().bounds)

    @cached_property
    def tasks(self) -> list[pd.DataFrame]:
        """For each week of the trend."""
        return [self.usage.tasks(*period.bounds) for period in self.trend]

    @property
    def trend(self) -> list[Period]:
        """Oldest first, ending with this one."""
        return [self.period.earlier(count) for count in reversed(range(TREND_WEEKS))]

    @property
    def this(self) -> str:
        """The period in words. An audit may also be of one day."""
        return self.say("this week", "本周") if self.period.unit == "week" else self.say("on this day", "当日")

    @property
    def last(self) -> str:
        return self.say(f"the {self.period.unit} before", "上周" if self.period.unit == "week" else "前一日")

    @property
    def lately(self) -> str:
        """The periods of the trend in words."""
        unit = self.period.unit
        return self.say(f"the last {TREND_WEEKS} {unit}s", f"最近 {TREND_WEEKS} {'周' if unit == 'week' else '天'}")

    def before(self, figure: object, moved: int = 0) -> str:
        """``moved`` is 1 where the figure has clearly risen since, and -1 where it has fallen."""
        if not figure:
            return self.say(f"no figure for {self.last}", f"{self.last}无数据")
        english, chinese = {1: ("up from ", "高于"), -1: ("down from ", "低于"), 0: ("", "")}[moved]
        return self.say(f"{english}{figure} {self.last}", f"{chinese}{self.last}{'的' * bool(moved)} {figure}")

    def source(self, method: str, condition: str = "") -> kit.Markup:
        """The expression that gives the rows behind a section's figures."""
        bounds = f'"{self.period.start.isoformat()}", "{self.period.end.isoformat()}"'
        expression = f"wb.{method}({bounds})" + (f".query({condition!r})" if condition else "")
        return kit.fold(self.say("The rows behind these figures", "这些数字的来源"), kit.el("pre", expression))
