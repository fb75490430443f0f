"""The parts that views are made of. Every argument is text, unless it is ``Markup``."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import dropwhile
from math import isfinite
from typing import Literal

from markupsafe import Markup

from workbench.core.terms import term
from workbench.ui.kit.markup import el

Tone = Literal["neutral", "info", "good", "warn", "bad"]

_SIGNS: dict[Tone, str] = {"good": "✓ ", "warn": "! ", "bad": "✕ "}
_TONES: dict[Tone, tuple[str, ...]] = {
    "good": ("ok", "completed", "green", "connected", "confirmed", "passed", "fixed"),
    "warn": ("waiting", "awaiting_approval", "needs_input", "needs_review", "yellow", "medium"),
    "bad": ("failed", "red", "high", "broken", "regressed"),
    "info": ("running", "connecting", "low"),
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words}


def headline(title: object, *below: object, badges: object = None) -> Markup:
    """The conclusion that a view leads with. What is ``below`` it is joined with dots."""
    parts = [part for part in below if part]
    line = [[" · " if index else None, part] for index, part in enumerate(parts)]
    return el(
        "div",
        el("div", el("span", title, cls="wb-title"), " ", badges, cls="wb-row"),
        el("div", line, cls="wb-muted") if parts else None,
        cls="wb-headline",
    )


def badge(text: object, tone: Tone = "neutral", *, sign: bool = True) -> Markup:
    """A label. Good, warn and bad carry a sign, so that colour is never alone."""
    return el("span", _SIGNS.get(tone) if sign else None, text, cls=f"wb-badge wb-{tone}")


def tone_of(word: str) -> Tone:
    """The tone of a status, grade or severity."""
    return _TONE_OF.get(word, "neutral")


def status(word: str, language: str = "en") -> Markup:
    """The badge for a status, grade or severity, in plain words."""
    return badge(term(word, language), tone_of(word))


def notice(*children: object, tone: Tone = "info") -> Markup:
    return el("div", *children, cls=f"wb-notice wb-{tone}")


def section(title: object, *children: object, id: str | None = None) -> Markup:
    return el("section", el("h2", title), *children, id=id)


def card(title: object, *children: object, tone: Tone = "neutral", badges: object = None) -> Markup:
    return el("div", el("div", title, " ", badges, cls="wb-card-title wb-row"), *children, cls=f"wb-card wb-{tone}")


def grid(*cards: object) -> Markup:
    return el("div", *cards, cls="wb-grid")


def tile(
    label: object, value: object, note: object = None, *, tone: Tone = "neutral", trend: Sequence[float | None] = ()
) -> Markup:
    """One figure. ``tone`` colours the note, which should say the same in words."""
    return el(
        "div",
        el("div", label, cls="wb-label"),
        el("div", el("span", value), sparkline([*dropwhile(_is_missing, trend)], width=44), cls="wb-value wb-row"),
        el("div", note, cls=f"wb-toned wb-{tone}"),
        cls="wb-tile",
    )


def _is_missing(value: float | None) -> bool:
    return value is None or not isfinite(value)


def tiles(*figures: object) -> Markup:
    return el("div", *figures, cls="wb-tiles")


def facts(pairs: Mapping[str, object]) -> Markup:
    """Names and values. An empty value is left out."""
    shown = ([el("dt", name), el("dd", value)] for name, value in pairs.items() if value not in (None, ""))
    return el("dl", shown, cls="wb-facts")


def fold(summary: object, *children: object, open: bool = False) -> Markup:
    return el("details", el("summary", summary), *children, cls="wb-fold", open=open)


def muted(*children: object) -> Markup:
    return el("span", *children, cls="wb-muted")


def code(text: object) -> Markup:
    return el("code", text)


def prose(text: object) -> Markup:
    """Text that keeps its line breaks."""
    return el("div", text, cls="wb-prose")


def highlight(text: str, offset: int, length: int) -> Markup:
    end = offset + length
    return el("span", text[:offset], el("mark", text[offset:end]), text[end:], cls="wb-prose")


def bar(share: float, tone: Tone = "info", *, start: float = 0.0) -> Markup:
    """A bar over ``share`` of its track, from ``start``; both run from 0 to 1."""
    start = min(max(start, 0.0), 0.98)
    place = f"left:{start:.1%};width:{min(max(share, 0.0), 1 - start):.1%}"
    return el("span", el("span", cls=f"wb-bar wb-{tone}", style=place), cls="wb-track")


def sparkline(values: Sequence[float | None], tone: Tone = "info", *, width: int = 90, height: int = 20) -> Markup:
    """A small trend line; nothing for fewer than two values. None and NaN are skipped."""
    known = [(index, value) for index, value in enumerate(values) if value is not None and isfinite(value)]
    if len(known) < 2:
        return Markup()
    low, high = min(value for _, value in known), max(value for _, value in known)
    points = [
        (
            round(index / (len(values) - 1) * width, 1),
            round(height * ((high - value) / (high - low) if high > low else 0.5), 1),
        )
        for index, value in known
    ]
    return el(
        "svg",
        el(
            "polyline",
            points=" ".join(f"{x},{y}" for x, y in points),
            fill="none",
            stroke="currentColor",
            stroke_width=1.5,
        ),
        el("circle", cx=points[-1][0], cy=points[-1][1], r=2.2, fill="currentColor"),
        cls=f"wb-spark wb-{tone}",
        width=width,
        height=height,
        role="img",
        aria_label=f"Trend from {known[0][1]:.3g} to {known[-1][1]:.3g}",
    )
