"""What real calls and ratings say about each tool."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from workbench.core import clock
from workbench.core.classify import fault_of
from workbench.core.errors import TOOL_FAULTS
from workbench.core.jsontext import Json
from workbench.core.significance import binomial
from workbench.health import change_tests
from workbench.health.checkup import Use
from workbench.health.context import DAY, HealthContext
from workbench.health.symptom import Level, Symptom, share
from workbench.store.evals import TraceLabels
from workbench.store.ratings import Ratings
from workbench.store.tool_use import RecordedCall, ToolUse

PERIOD_DAYS = 28
#: A call that the breaker refused would most likely have failed.
_FAULTS = TOOL_FAULTS | {"breaker_open"}
_DAYS_KEPT = 42
_MOST_ERRORS_READ = 500
_USUAL_SLIPS = 0.2
_USUAL_COMPLAINTS = 0.2


class UsageCheck:
    def __init__(self, context: HealthContext, calls: dict[str, list[RecordedCall]]) -> None:
        self._context, self._calls, self._now = context, calls, clock.now()
        self._stored = ToolUse(context.store)
        self._real = {name: self._in_use(made) for name, made in calls.items()}
        self._daily = {name: self._by_day(made) for name, made in self._real.items()}
        self._all_daily = [sum(counts) for counts in zip(*self._daily.values(), strict=True)]
        self._ratings = Ratings(context.store).by_tool(self._now - PERIOD_DAYS * DAY, self._now + 1)
        self._labels = {trace: tools for trace, (_, tools) in TraceLabels(context.store).all().items()}
        self._first_use = self._stored.first_use()

    @property
    def sample(self) -> bool:
        return any(call.origin == "sample" for made in self._real.values() for call in self._since(made, PERIOD_DAYS))

    def figures(self, name: str, *, bound: bool = False) -> Use:
        """``bound`` says that the host sets some arguments, which is stored like a repair and is none."""
        calls = self._since(self._real.get(name, []), PERIOD_DAYS)
        judged = _judged(calls)
        times = [call.duration_ms for call in calls if call.error_kind is None and call.duration_ms is not None]
        rated = Counter(rating.rating for rating in self._ratings.get(name, ()))
        return Use(
            calls=len(calls),
            judged=len(judged),
            succeeded=sum(call.error_kind is None for call in judged),
            median_ms=round(median(times), 1) if times else None,
            retries=sum(call.retried for call in calls),
            corrections=sum((call.repaired and not bound) or self._slipped(name, call) for call in calls),
            rated_good=rated["good"],
            rated_bad=rated["bad"],
            daily_calls=self._by_day(calls)[-PERIOD_DAYS:],
            daily_failures=self._by_day([call for call in judged if call.error_kind])[-PERIOD_DAYS:],
        )

    def symptoms(self, name: str, listed_since: float | None) -> list[Symptom]:
        calls = self._real.get(name, [])
        recent = self._since(calls, PERIOD_DAYS)
        probes = [call for call in self._calls.get(name, ()) if call.origin == "probe"]
        least_ms = self._context.options.slower_ms
        found = [
            self._success(_judged(self._since(calls, 2 * PERIOD_DAYS))) if recent else None,
            self._retries(recent),
            self._slowdown(self._since(calls, 2 * PERIOD_DAYS), least_ms) or self._slowdown(probes, 5 * least_ms),
            self._corrections(name, recent),
            self._complaints(name),
            self._disuse(name, listed_since, probed=any(call.error_kind is None for call in probes)),
        ]
        return [symptom for symptom in found if symptom]

    def is_idle(self, name: str, listed_since: float | None) -> bool:
        """Whether it was there to be called for long enough, while other tools were, and was not."""
        days = self._context.options.unused_days
        watched_since = max(self._first_use or self._now, listed_since or 0)
        if watched_since > self._now - days * DAY or self._since(self._real.get(name, []), days):
            return False
        return any(self._since(made, days) for made in self._real.values())

    def _in_use(self, calls: list[RecordedCall]) -> list[RecordedCall]:
        """Without the probes. An error that only states a rule counts as a refusal, and so not against the tool."""
        real = [call for call in calls if call.origin != "probe"]
        errors = [call for call in real if call.error_kind == "tool_error"][-_MOST_ERRORS_READ:]
        refused = {call for call in errors if fault_of("tool_error", self._stored.error(call)) == "caller"}
        return [call._replace(error_kind="refused") if call.error_kind and call in refused else call for call in real]

    def _success(self, calls: list[RecordedCall]) -> Symptom | None:
        flags = [call.error_kind is not None for call in calls]
        fell = change_tests.rate_rise(flags)
        late = calls[fell:] if fell else self._since(calls, PERIOD_DAYS)[-200:]
        failed = [call for call in late if call.error_kind]
        if not failed or change_tests.is_over(flags, len(failed) / len(late)):
            return None
        # One that has never worked is not green, however few its calls.
        if not fell and not all(flags) and binomial(len(failed), len(late), 0.1) > change_tests.CHANCE:
            return None
        level: Level = "red" if binomial(len(failed), len(late), 0.3) <= 0.05 else "yellow"
        facts: Json = {"now": share(len(late) - len(failed), len(late))}
        if fell:
            facts["before"] = share(fell - sum(flags[:fell]), fell)
        evidence = list(self._errors([call for call in failed if call.error_kind != "breaker_open"] or failed))
        facts["error"] = evidence[0]["error"].rstrip(".") + "."
        return Symptom("success_fell" if fell else "success_low", level, facts, evidence)

    def _errors(self, failed: list[RecordedCall]) -> Iterator[Json]:
        latest = {call.error_kind: call for call in failed}
        for kind, count in Counter(call.error_kind for call in failed).most_common():
            error = " ".join(self._stored.error(latest[kind]).split())[:200] or kind
            yield {"failure": kind, "calls": count, "error": error, "trace": latest[kind].trace_id[:8]}

    def _retries(self, calls: list[RecordedCall]) -> Symptom | None:
        # Only those that ended well: the others are counted as failures.
        flags = [call.retried for call in calls if call.error_kind is None]
        if not (start := change_tests.rate_rise(flags)):
            return None
        facts = {"before": share(sum(flags[:start]), start), "now": share(sum(flags[start:]), len(flags) - start)}
        return Symptom("retries_rose", "yellow", facts)

    def _slowdown(self, calls: list[RecordedCall], least_ms: float) -> Symptom | None:
        timed = [call for call in calls if call.error_kind is None and not call.retried and call.duration_ms]
        if not (rise := change_tests.slowdown([call.duration_ms or 0 for call in timed], least_ms)):
            return None
        since = str(self._context.day(timed[rise.start].at))
        return Symptom("slower", "yellow", {"before": round(rise.before), "now": round(rise.now), "since": since})

    def _slipped(self, name: str, call: RecordedCall) -> bool:
        label = self._labels.get(call.trace_id)
        relabelled = label is not None and name not in label and name.partition(".")[2] not in label
        return call.error_kind == "invalid_arguments" or relabelled

    def _corrections(self, name: str, calls: list[RecordedCall]) -> Symptom | None:
        slips = sum(self._slipped(name, call) for call in calls)
        if binomial(slips, len(calls), _USUAL_SLIPS) > change_tests.CHANCE:
            return None
        return Symptom("corrections", "yellow", {"now": share(slips, len(calls))})

    def _complaints(self, name: str) -> Symptom | None:
        week = [rating for rating in self._ratings.get(name, ()) if rating.at >= self._now - 7 * DAY]
        bad, own = [rating for rating in week if rating.rating == "bad"], {rating.trace_id for rating in week}
        if len(bad) < 3:
            return None
        # Where people rate mostly to complain, a tool must stand out from the rest.
        rest = {each.trace_id: each.rating for rated in self._ratings.values() for each in rated}
        others = [rating == "bad" for trace, rating in rest.items() if trace not in own]
        usual = max(_USUAL_COMPLAINTS, (sum(others) + 1) / (len(others) + 5))
        if binomial(len(bad), len(week), usual) > 0.01:
            return None
        evidence = [{"trace": rating.trace_id[:8], "note": rating.note[:300]} for rating in reversed(bad)]
        return Symptom("complaints", "yellow", {"now": share(len(bad), len(week))}, evidence)

    def _disuse(self, name: str, listed_since: float | None, *, probed: bool) -> Symptom | None:
        if self.is_idle(name, listed_since):
            # With no probes either, its grade stays unknown.
            return Symptom("unused", "yellow" if probed else "note", {"days": self._context.options.unused_days})
        if not self._real.get(name):
            return Symptom("not_called")
        own = self._daily[name]
        others = [total - count for total, count in zip(self._all_daily, own, strict=True)]
        if fall := change_tests.use_fall(own, others):
            return Symptom("use_fell", "yellow", {"before": round(fall[0]), "now": round(fall[1])})
        return None

    def _since(self, calls: list[RecordedCall], days: float) -> list[RecordedCall]:
        return calls[bisect_left(calls, self._now - days * DAY, key=lambda call: call.at) :]

    def _by_day(self, calls: Sequence[RecordedCall]) -> list[int]:
        ages = Counter(int((self._now - call.at) // DAY) for call in calls)
        return [ages[age] for age in range(_DAYS_KEPT - 1, -1, -1)]


def _judged(calls: list[RecordedCall]) -> list[RecordedCall]:
    return [call for call in calls if call.error_kind is None or call.error_kind in _FAULTS]
