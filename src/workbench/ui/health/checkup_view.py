"""A checkup: what needs doing in plain sentences, then a card a tool with its trend and evidence."""

from __future__ import annotations

from datetime import datetime
from zoneinfo import ZoneInfo

from workbench.core.display import static_html
from workbench.core.jsontext import dumps
from workbench.core.rates import counted, percent, rate
from workbench.health.checkup import GRADES, Card, Checkup, Use
from workbench.health.symptom import Symptom, say
from workbench.ui import kit
from workbench.ui.health.overlap_view import overlap_body
from workbench.ui.health.rollout_view import stage_badge
from workbench.ui.kit import Cell, Column, Markup, el, join

STYLES = ("checkup.css",)
MOST_ACTIONS, MOST_CARDS = 8, 60
_MEANINGS = {"red": "Broken: act now", "yellow": "Look this week", "unknown": "No probes, no calls", "green": "Working"}
_OTHERS = (
    Column("tool", "Tool or skill", "25%"),
    Column("grade", "Grade", "100px"),
    Column("probes", "Probes", "80px", number=True),
    Column("calls", "Calls", "64px", number=True),
    Column("success", "Success", "78px", number=True),
    Column("trend", "Calls a day", "130px", sortable=False),
    Column("advice", "Could be better", least=240),
)


@static_html.register
def _checkup_view(checkup: Checkup) -> str:
    return kit.view(checkup_body(checkup), styles=STYLES)


@static_html.register
def _card_view(card: Card) -> str:
    return kit.view(_card(card, opened=True), styles=STYLES)


def checkup_body(checkup: Checkup) -> Markup:
    return join(checkup_head(checkup), checkup_details(checkup))


def checkup_head(checkup: Checkup) -> Markup:
    """The conclusion, and what to do."""
    attention, counts = checkup.attention, checkup.counts
    examined = sum(bool(card.examined) for card in checkup.cards)
    made = datetime.fromtimestamp(checkup.made_at, ZoneInfo(checkup.timezone))
    actions = [
        el(
            "li",
            el("span", kit.status(card.grade)),
            el("span", el("b", card.tool, ": "), card.problems[0].reason(), el("div", _advice(card), cls="wb-do")),
        )
        for card in attention[:MOST_ACTIONS]
    ]
    tiles = [kit.tile(grade.capitalize(), counts[grade], _MEANINGS[grade], tone=kit.tone_of(grade)) for grade in GRADES]
    return join(
        kit.headline(
            checkup.summary,
            f"{made:%Y-%m-%d %H:%M %Z}",
            bool(checkup.cards) and f"{len(checkup.cards):,} graded",
            examined < len(checkup.cards) and f"{examined:,} examined now",
            badges=checkup.sample and kit.badge("sample data"),
        ),
        [kit.notice(note) for note in checkup.notes],
        el("ul", actions, cls="wb-actions") if actions else None,
        el("p", kit.muted(f"{len(attention) - MOST_ACTIONS} more are below.")) if attention[MOST_ACTIONS:] else None,
        el("p", el("b", "Next: "), checkup.next_step) if checkup.next_step else None,
        bool(checkup.cards) and kit.tiles(*tiles),
    )


def checkup_details(checkup: Checkup) -> Markup:
    shown = checkup.attention[:MOST_CARDS]
    others = checkup.cards[len(shown) :]
    cards = [_card(card, advised=_advice(card) * (place < MOST_ACTIONS)) for place, card in enumerate(shown)]
    rollouts = [(each["old"], each["new"], stage_badge(each["stage"]), each["reason"]) for each in checkup.rollouts]
    return join(
        kit.section("Evidence", el("div", cards, cls="wb-cards")) if shown else None,
        kit.section(
            "The other tools and skills" if shown else "Tools and skills",
            kit.table(map(_row, others), _OTHERS, details=[_body(card) for card in others[:500]]),
        )
        if others
        else None,
        kit.section("Overlap", overlap_body(checkup.overlaps)) if checkup.overlaps else None,
        kit.section("Replacements", kit.table(rollouts, ["Old", "New", "Stage", "Latest"])) if rollouts else None,
    )


def _advice(card: Card) -> str:
    return next(filter(None, (each.advice() for each in card.problems)), "")


def _card(card: Card, *, opened: bool = False, advised: str = "") -> Markup:
    """``advised`` is advice that stands above it already."""
    badges = [
        kit.status(card.grade),
        card.kind != "tool" and kit.badge(card.kind),
        card.next_due is not None and kit.badge(f"{card.tier} tier"),
        card.high_risk and kit.badge("high risk", "warn"),
        "queued" in card.causes and kit.badge("queued for replacement", "bad", sign=False),
    ]
    return kit.card(card.tool, _body(card, opened=opened, advised=advised), tone=kit.tone_of(card.grade), badges=badges)


def _body(card: Card, *, opened: bool = False, advised: str = "") -> Markup:
    problems = [each for each in card.problems if each.kind != "queued"]
    said = {"", advised}
    symptoms = [el("div", _symptom(card, each, opened, said), cls="wb-symptom") for each in problems]
    notes = el("ul", (el("li", _symptom(card, each, opened, said)) for each in card.notes))
    if card.probes and not any(each.kind == "probes_failing" for each in card.symptoms):
        notes += kit.fold("The probes", _probes(card), open=opened)
    return join(
        _figures(card),
        symptoms,
        kit.fold(counted(len(card.notes), "note"), notes, open=opened) if problems and card.notes else notes,
    )


def _symptom(card: Card, symptom: Symptom, opened: bool, said: set[str]) -> Markup:
    """Its advice is left out if it is in ``said``, and added there otherwise."""
    advice = None if symptom.advice() in said else el("div", symptom.advice(), cls="wb-do")
    said.add(symptom.advice())
    rows = [row | {"failure": kit.term(row["failure"])} if row.get("failure") else row for row in symptom.evidence]
    evidence = _probes(card) if symptom.kind == "probes_failing" else kit.table(rows) if rows else None
    return join(
        symptom.reason(),
        advice,
        evidence and kit.fold("Evidence", evidence, open=opened),
    )


def _figures(card: Card) -> Markup:
    use, (passed, ran) = card.use, card.probe_counts
    figures = {
        "Probes": ran and f"{passed} of {ran} passed",
        "Calls in 4 weeks": join(f"{use.calls:,} ", _trend(use)),
        "Success": use.judged and rate(use.succeeded, use.judged),
        "Median": kit.duration(use.median_ms),
        "Retried": use.retries,
        "Corrected": use.corrections,
        "Rated": (use.rated_good or use.rated_bad) and f"{use.rated_good} good, {use.rated_bad} bad",
    }
    shown = (el("div", el("div", name, cls="wb-label"), value) for name, value in figures.items() if value)
    return el("div", shown, cls="wb-figures") if card.next_due is not None else Markup()


def _trend(use: Use) -> Markup:
    """A bar a day, with the failures at its foot."""
    if not (most := max(use.daily_calls, default=0)):
        return Markup()
    bars = [
        el("rect", x=4 * day, y=f"{18 - height:.1f}", width=3, height=f"{height:.1f}", fill=kit.COLORS[tone])
        for tone, counts in (("info", use.daily_calls), ("bad", use.daily_failures))
        for day, count in enumerate(counts)
        if (height := count and max(1.5, 18 * count / most))
    ]
    label = f"Calls a day over four weeks: at most {most:,}, and {sum(use.daily_failures):,} failed in all"
    floor = el("rect", y=18, width=4 * len(use.daily_calls), height=1, fill=kit.COLORS["neutral"], opacity=0.4)
    size = {"width": 4 * len(use.daily_calls), "height": 19}
    return el("svg", el("title", label), floor, bars, cls="wb-spark", role="img", aria_label=label, **size)


def _probes(card: Card) -> Markup:
    rows = [
        (
            probe["number"],
            kit.status(probe["state"]),
            kit.code(kit.shorten(dumps(probe["arguments"]))),
            "; ".join(map(say, probe["faults"])),
            probe["confirmed"] or "never",
        )
        for probe in card.probes
    ]
    return kit.table(rows, ["Probe", "Outcome", "Arguments", "Fault", "Confirmed"])


def _in_brief(symptom: Symptom) -> str:
    # "Complete the description" says nothing without what it lacks.
    return symptom.reason() if symptom.kind == "lint" else symptom.advice()


def _row(card: Card) -> list[object]:
    use, (passed, ran) = card.use, card.probe_counts
    success = use.succeeded / use.judged if use.judged else None
    return [
        Cell(join(card.tool, " ", card.kind != "tool" and kit.badge(card.kind)), card.tool),
        Cell(kit.status(card.grade), card.grade),
        Cell(f"{passed} of {ran}" if ran else "", ran),
        use.calls,
        Cell("" if success is None else percent(success), success),
        _trend(use),
        el("span", next(filter(None, map(_in_brief, (*card.problems, *card.notes))), ""), cls="wb-muted wb-prose"),
    ]
