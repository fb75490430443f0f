"""One cause that recurs across conversations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from itertools import pairwise
from math import inf, nextafter
from os import PathLike
from typing import TYPE_CHECKING, Literal

from workbench.agent.costs import cost_of
from workbench.config.models import Price
from workbench.core.display import Displayable
from workbench.core.jsontext import Json, loads
from workbench.core.problem import Mark, Occurrence, ProblemStatus
from workbench.core.rates import clearly_lower, counted, wilson
from workbench.core.words import Words
from workbench.problems.marks import Standing
from workbench.problems.wording import advice_for, title_of
from workbench.store.checked import Checked
from workbench.store.conversations import Among
from workbench.store.database import Store
from workbench.store.problems import Cause, Hit, ProblemRecords

if TYPE_CHECKING:
    import pandas as pd

ENGLISH = Words("en")
COLUMNS = (
    *("id", "kind", "title", "tool", "status", "traces", "conversations", "count", "share", "low", "high"),
    *("occurrences", "failed", "recovered", "fault", "harm", "trend", "first_seen", "last_seen"),
    *("agents", "versions", "tokens", "cost", "advice", "follows", "marked_by"),
)
_STRETCHES = 12
#: A record with no times gets those of its import, which show no trend.
_SHORTEST_TREND = 3600
#: How likely a conversation with no outcome is to have failed, by whether the agent recovered.
_LIKELY_FAILED = {0: 0.8, None: 0.5, 1: 0.2}
#: A conversation that succeeded all the same was still slower and dearer.
_HARM_IN_A_SUCCESS = 0.05


@dataclass
class Scope:
    """The conversations that problems are counted among."""

    store: Store
    among: Among
    zone: tzinfo
    prices: Mapping[str, Price]

    @cached_property
    def counts(self) -> tuple[int, int, int]:
        """All, those that failed, and those that succeeded."""
        return Checked(self.store).counts(self.among)

    @cached_property
    def stretches(self) -> list[tuple[float, float, int]]:
        """Equal stretches of time from the first conversation to the last, each with how many began in it."""
        first, last = Checked(self.store).span(self.among) or (0.0, 0.0)
        if last - first < _SHORTEST_TREND:
            return []
        edges = [*(first + (last - first) * n / _STRETCHES for n in range(_STRETCHES)), nextafter(last, inf)]
        count = Checked(self.store).counts
        return [(start, end, count(replace(self.among, since=start, until=end))[0]) for start, end in pairwise(edges)]


class Problem(Displayable):
    """One cause that recurs across conversations. Its figures are for the period that was asked for.

    Attributes:
        id: Made from its kind, tool and cause, so it stays as data arrives.
        kind: The name of the check that found it.
        tool: The tool that it is about, if any.
        cause: What sets it apart from the check's other problems, such as the pattern of an error message.
        status: "open", "fixed", "ignored" or "regressed", whatever the period.
        conversations: The ids of those that it touches, oldest first.
        first_seen: When it first happened, in any period, in epoch seconds.
        last_seen: When it last did.
        merged: The ids of the problems that were merged into it.
        follows: The id of the open problem that this one only follows from, as a retry does from an error.
        is_note: Whether its check only gives notes, which are listed apart and never alert.
    """

    def __init__(
        self,
        scope: Scope,
        cause: Cause,
        standing: Standing,
        members: list[str],
        hits: list[Hit],
        seen: tuple[float, float],
        *,
        is_note: bool,
    ) -> None:
        self.id, self.kind, self.tool, self.cause, self.is_note = cause.id, cause.kind, cause.tool, cause.cause, is_note
        self.merged, (self.first_seen, self.last_seen) = members[1:], seen
        self.status: ProblemStatus = standing.status(self.last_seen)
        self.follows: str | None = None
        self.scope, self.standing, self._cause = scope, standing, cause
        self._all_hits = sorted(hits, key=lambda hit: hit.started_at)
        # Merged problems may share a conversation. It recovered only if it did from each.
        worst_last = sorted(self._all_hits, key=lambda hit: hit.recovered != 1) if self.merged else self._all_hits
        self._hits = {hit.conversation: hit for hit in worst_last}
        self.conversations = list(dict.fromkeys(hit.conversation for hit in self._all_hits))

    def __repr__(self) -> str:
        return f"<Problem {self.id} {self.status}: {self.sentence()}>"

    @property
    def title(self) -> str:
        """What goes wrong, in plain words."""
        return self.title_in(ENGLISH)

    @property
    def advice(self) -> str:
        """What to try."""
        return self.advice_in(ENGLISH)

    @property
    def count(self) -> int:
        """How many conversations it touches."""
        return len(self.conversations)

    @property
    def share(self) -> float:
        """``count`` as a share of all conversations."""
        return self.count / max(self.scope.counts[0], 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of ``share``."""
        return wilson(self.count, self.scope.counts[0])

    @property
    def occurrences(self) -> int:
        """How often it happened. One conversation may have it several times."""
        return sum(hit.times for hit in self._all_hits)

    @property
    def traces(self) -> list[str]:
        """The ids of the traces that show it."""
        return list(dict.fromkeys(key for hit in self._all_hits for key in sorted(loads(hit.traces))))

    @cached_property
    def failed_conversations(self) -> list[str]:
        """The ids of those of its conversations that are known to have failed."""
        return [key for key, hit in self._hits.items() if hit.success == 0]

    @property
    def failed(self) -> int:
        """How many those are."""
        return len(self.failed_conversations)

    @property
    def succeeded(self) -> int:
        """How many are known to have succeeded all the same."""
        return sum(hit.success == 1 for hit in self._hits.values())

    @property
    def recovered(self) -> int | None:
        """In how many the agent got past it; None when the check cannot tell."""
        known = [hit.recovered for hit in self._hits.values() if hit.recovered is not None]
        return sum(known) if known else None

    @property
    def came_back(self) -> int:
        """In how many it happened after it was marked fixed."""
        fixed_at = self.standing.fixed_at or inf
        return len({hit.conversation for hit in self._all_hits if hit.last_at > fixed_at})

    @cached_property
    def fault(self) -> str | None:
        """Whose fault it mostly is: "tool", "caller" (the agent), "policy" or "model"."""
        faults = Counter(hit.fault for hit in self._all_hits if hit.fault)
        return faults.most_common(1)[0][0] if faults else None

    @cached_property
    def harm(self) -> float:
        """About how many of its conversations failed. One with no outcome counts by whether the agent recovered."""
        return sum(
            _LIKELY_FAILED[hit.recovered] if hit.success is None else _HARM_IN_A_SUCCESS if hit.success else 1
            for hit in self._hits.values()
        )

    @cached_property
    def agents(self) -> dict[tuple[str | None, str | None], int]:
        """Its conversations by agent and version, the most first."""
        return dict(Counter((hit.agent, hit.version) for hit in self._hits.values()).most_common())

    @cached_property
    def spending(self) -> tuple[int, float | None]:
        """The tokens of its conversations, and what those with a price cost; None if none has one."""
        spent = Checked(self.scope.store).spent(self.conversations)
        costs = [cost for each in spent if (cost := cost_of(each, self.scope.prices)[0]) is not None]
        return sum(sum(each.tokens) for each in spent), sum(costs) if costs else None

    @cached_property
    def shares(self) -> list[tuple[int, int]]:
        """Its conversations and all, in twelve equal stretches of the period. Empty for less than an hour."""
        starts = [hit.started_at for hit in self._hits.values()]
        return [(sum(start <= at < end for at in starts), total) for start, end, total in self.scope.stretches]

    @property
    def trend(self) -> Literal["rising", "falling", "no clear change"]:
        """Its share in the later half of the period against the earlier, where the difference is more than chance."""
        half = len(self.shares) // 2
        before, after = (
            [sum(pair[n] for pair in part) for n in (0, 1)] for part in (self.shares[:half], self.shares[half:])
        )
        rose, fell = clearly_lower(*before, *after), clearly_lower(*after, *before)
        return "rising" if rose else "falling" if fell else "no clear change"

    @property
    def marked_by(self) -> str | None:
        """Who last set its status."""
        return (self.standing.marked.by or None) if self.standing.marked else None

    @property
    def history(self) -> list[Mark]:
        """What people did to it and noted on it, oldest first."""
        return self.standing.history

    def examples(self, most: int = 5) -> list[Occurrence]:
        """Where it first shows in each of a few conversations: the newest, and failed ones before others."""
        fixed_at = self.standing.fixed_at or inf
        ranked = sorted(self._hits.values(), key=lambda hit: (hit.last_at <= fixed_at, hit.success == 1, -hit.last_at))
        chosen = [hit.conversation for hit in ranked[:most]]
        found = ProblemRecords(self.scope.store).occurrences([self.id, *self.merged], chosen)
        firsts = {each.conversation: each for each in reversed(found)}
        return [firsts[key] for key in chosen if key in firsts]

    def to_cases(self, path: str | PathLike[str] | None = None, most: int = 20) -> pd.DataFrame:
        """Its examples as cases that ``evaluate`` takes.

        Args:
            path: A .jsonl file to add them to. A case that the file has already is left as it is.
            most: How many conversations to draw on.

        Example:
            ``wb.evaluate(problem.to_cases(), model="anthropic:claude-sonnet-5-6")``
        """
        from workbench.problems.cases import cases_of

        return cases_of(self, path, most)

    def bug_report(self, path: str | PathLike[str] | None = None) -> str:
        """A Markdown report for whoever is to fix it, from the redacted record.

        Args:
            path: A file to write it to.

        Example:
            ``problem.bug_report("booking-fails.md")``
        """
        from workbench.problems.bug_report import bug_report

        return bug_report(self, path)

    def to_dict(self) -> Json:
        """Its row of ``wb.problems().to_frame()``, with times as epoch seconds."""
        (low, high), (tokens, cost) = self.interval, self.spending
        agents, versions = (sorted({name for pair in self.agents if (name := pair[n])}) for n in (0, 1))
        made = {"low": low, "high": high, "tokens": tokens, "cost": cost, "agents": agents, "versions": versions}
        return {name: made[name] if name in made else getattr(self, name) for name in COLUMNS}

    def title_in(self, say: Words) -> str:
        return self.standing.titled.value if self.standing.titled else title_of(self._cause, say)

    def advice_in(self, say: Words) -> str:
        return advice_for(self._cause, self.fault, say)

    def reach(self, say: Words = ENGLISH) -> str:
        """Its count, and what became of those conversations."""
        total = self.scope.counts[0]
        said = say(f"{self.count:,} of {counted(total, 'conversation')}", f"{total:,} 个对话中有 {self.count:,} 个")
        if self.count in (self.failed, self.succeeded) and self.count:
            who = {1: "it", 2: "both"}.get(self.count, f"all {self.count:,}")
            ended = "failed" if self.failed else "succeeded"
            return said + say(f"; {who} {ended}", "，均告失败" if self.failed else "，最终均成功")
        if self.failed or self.succeeded:
            return said + say(f", of which {self.failed:,} failed", f"，其中 {self.failed:,} 个失败")
        if self.recovered:
            return said + say(f"; the agent recovered in {self.recovered:,}", f"，其中 {self.recovered:,} 个随后恢复")
        return said

    def sentence(self, say: Words = ENGLISH) -> str:
        return say(f"{self.title_in(say)} ({self.reach(say)}).", f"{self.title_in(say)}（{self.reach(say)}）。")

    def since_the_fix(self, say: Words = ENGLISH) -> str:
        """Whether it stayed fixed, and how much traffic that rests on. Empty unless it was marked fixed."""
        from workbench.problems.fixes import since_the_fix

        return since_the_fix(self, say)
