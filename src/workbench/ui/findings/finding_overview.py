"""Findings counted: the headline, the facets, and what a threshold on confidence would keep."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from workbench.core.finding import SEVERITIES, STATES
from workbench.core.jsontext import Json
from workbench.core.rates import counted, percent, wilson
from workbench.store.finding_pages import NONE, FindingPages
from workbench.store.selection import Selection
from workbench.ui import kit
from workbench.ui.findings.finding_card import STATE_NAMES, words
from workbench.ui.kit import Markup, el, join
from workbench.ui.traces import trace_view
from workbench.ui.widgets.paging import MAX_FACET_VALUES

BARS = 5
_DAYS = 35
_FACETS = ("severity", "kind", "subject", "source")


@dataclass(frozen=True)
class Overview:
    selection: Selection
    tallies: dict[str, dict[str, int]]
    days: dict[date, Counter[str]]
    confidences: dict[tuple[int, str | None], int]
    has_samples: bool

    @classmethod
    def of(cls, pages: FindingPages, selection: Selection) -> "Overview":
        tallies = {name: pages.tally(name, selection, MAX_FACET_VALUES) for name in ("state", *_FACETS)}
        return cls(
            selection, tallies, pages.days(selection), pages.confidences(selection), pages.has_samples(selection)
        )

    def html(self) -> Markup:
        states, total = self.tallies["state"], sum(self.tallies["state"].values())
        narrowed = self.selection.search or self.selection.without("state", "server").filters
        server = self.selection.filters.get("server")
        if not total and not narrowed:
            return kit.headline("No findings yet", "A tool reports them in the findings field of its result.")
        waiting, among = states.get("to_review", 0), counted(total, "matching finding" if narrowed else "finding")
        among += f" from {server}" if server else ""
        title = f"{waiting:,} of {among} need{'s' * (waiting == 1)} review" if waiting else f"{among}, none to review"
        title += f"; {states['disputed']:,} disputed" if "disputed" in states else ""
        sample = trace_view.origin_badge("sample") if self.has_samples else None
        tabs = [self._choice("state", "", "All ", el("b", f"{total:,}"), cls="wb-tab")]
        tabs += [
            self._choice("state", state, STATE_NAMES[state], " ", el("b", f"{states.get(state, 0):,}"), cls="wb-tab")
            for state in STATES
            if state != "disputed" or state in states or self.selection.filters.get("state") == state
        ]
        head = el("div", kit.headline(title, badges=sample), el("div", tabs, cls="wb-tabs"), cls="wb-row wb-spread")
        return join(head, el("div", map(self._facet, _FACETS), self._by_day(), cls="wb-facets wb-rich"))

    def thresholds(self) -> list[Json]:
        """For each whole percent from 0 to 100, what keeping the findings at or above it would give."""
        counts, days = self.confidences, 1
        if self.days and "day" not in self.selection.filters:
            days += (max(self.days) - min(self.days)).days
        confirmed = sum(count for (_, verdict), count in counts.items() if verdict == "confirmed")
        kept, points = Counter[str | None](), []
        for least in range(100, -1, -1):
            kept.update({each: counts.get((least, each), 0) for each in (None, "confirmed", "false_positive")})
            right, volume = kept["confirmed"], kept.total()
            points.append(
                {
                    "precision": _share(right, right + kept["false_positive"], "judged"),
                    "recall": _share(right, confirmed, "confirmed"),
                    "volume": {"text": f"{volume:,}", "note": f"{volume / days:,.1f} a day"},
                }
            )
        return points[::-1]

    def _choice(self, facet: str, value: str, *children: object, cls: str, title: str | None = None) -> Markup:
        chosen = str(self.selection.filters.get(facet, "") == value).lower()
        return el(
            "button",
            *children,
            cls=cls,
            data_facet=facet,
            data_value=value,
            aria_pressed=chosen,
            title=title,
            aria_label=title if facet == "day" else None,
        )

    def _facet(self, name: str) -> Markup:
        tally, chosen = self.tallies[name], self.selection.filters.get(name)
        levels: list[str] = [level for level in SEVERITIES if level in tally]
        values = levels if name == "severity" else list(tally)[:BARS]
        if chosen and chosen not in values:
            values[BARS - 1 :] = [chosen]
        bars = []
        for value in values:
            count, shown = tally.get(value, 0), kit.shorten(words(value) if name == "kind" else value, 60)
            bar = kit.bar(count / max([1, *tally.values()]), kit.tone_of(value) if name == "severity" else "info")
            label = el("span", shown, cls="wb-muted" if value == NONE else None)
            bars.append(self._choice(name, value, label, el("b", f"{count:,}"), bar, cls="wb-choice", title=shown))
        return el("div", el("div", name, cls="wb-label"), bars)

    def _by_day(self) -> Markup:
        label = el("div", "Day", cls="wb-label")
        if not self.days:
            return el("div", label)
        last = max(self.days)
        span = min(_DAYS, max(7, (last - min(self.days)).days + 1))
        days = [last - timedelta(days=back) for back in reversed(range(span))]
        tallest = max(self.days.get(day, Counter()).total() for day in days)
        columns = []
        for day in days:
            counts = self.days.get(day, Counter())
            stack = [
                el("span", style=f"height:{counts[level] / tallest:.1%};background:{kit.COLORS[kit.tone_of(level)]}")
                for level in SEVERITIES
                if counts[level]
            ]
            said = ", ".join(f"{counts[level]:,} {level}" for level in SEVERITIES if counts[level]) or "none"
            columns.append(self._choice("day", day.isoformat(), stack, cls="wb-day", title=f"{day}: {said}"))
        ends = [el("span", f"{days[0]:%b %d}"), el("span", f"peak {tallest:,}"), el("span", f"{last:%b %d}")]
        return el("div", label, el("div", columns, cls="wb-days"), el("div", ends, cls="wb-row wb-spread wb-muted"))


def _share(hits: int, total: int, noun: str) -> Json:
    if not total:
        return {"share": None, "text": "–", "note": f"none {noun}"}
    low, high = wilson(hits, total)
    note = f"{hits:,} of {total:,} {noun}; {percent(low)[:-1]}–{percent(high)}"
    return {"share": round(hits / total, 3), "text": percent(hits / total), "note": note}
