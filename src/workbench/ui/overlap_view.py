"""The overlap map: groups of tools that do the same job, and the measures of each pair."""

from __future__ import annotations

from collections.abc import Sequence
from math import cos, pi, sin

from workbench.core.display import static_html
from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.health.overlap import AGREE, Overlaps, agrees
from workbench.ui import kit
from workbench.ui.kit import Cell, Markup, el, join

MOST_GROUPS, MOST_IN_GROUP = 12, 8
_WIDTH = 300


@static_html.register
def _overlaps_view(overlaps: Overlaps) -> str:
    merges = sum(pair["advice"] == "merge" for pair in overlaps.pairs)
    title = f"Overlap in {counted(len(overlaps.pairs), 'pair')} of tools" if overlaps.pairs else "No tools overlap"
    return kit.view(
        kit.headline(title, f"among {counted(overlaps.tools, 'tool')}", overlaps.pairs and f"{merges:,} to merge"),
        overlaps.notice and kit.notice(overlaps.notice),
        overlap_body(overlaps.pairs) if overlaps.pairs else None,
        styles=["checkup.css"],
    )


def overlap_body(pairs: Sequence[Json]) -> Markup:
    rows = [
        (pair["tool"], pair["other"], *(_measure(pair, each) for each in AGREE), _advice(pair["advice"]))
        for pair in pairs
    ]
    key = "A solid line: all four measures agree, so merge. A dashed line: sharpen the descriptions."
    return join(
        el("div", (_drawn(group, pairs) for group in _groups(pairs)[:MOST_GROUPS]), cls="wb-map"),
        el("p", kit.muted(key)),
        kit.table(rows, ["Tool", "Other", "Function", "Parameters", "Context", "Output", "Advice"], most=100),
    )


def _measure(pair: Json, measure: str) -> Cell:
    if pair[measure] is None:
        return Cell(kit.muted("no data"), -1)
    return Cell(f"{'✓ ' * agrees(pair, measure)}{pair[measure]:.2f}", pair[measure])


def _advice(advice: str) -> Cell:
    return Cell(kit.badge(advice, "warn" if advice == "merge" else "neutral", sign=False), advice)


def _groups(pairs: Sequence[Json]) -> list[list[str]]:
    groups: list[list[str]] = []
    for pair in pairs:
        names = [pair["tool"], pair["other"]]
        first, *rest = [group for group in groups if any(name in group for name in names)] or [[]]
        groups = [group for group in groups if group not in rest] if first else [*groups, first]
        first[:] = dict.fromkeys([*first, *(name for group in rest for name in group), *names])
    return groups


def _drawn(group: list[str], pairs: Sequence[Json]) -> Markup:
    names = group[:MOST_IN_GROUP]
    height = 96 if len(names) == 2 else 70 + 26 * len(names)
    places = {
        name: (_WIDTH / 2 + 72 * sin(turn), height / 2 - (height / 2 - 28) * cos(turn))
        for index, name in enumerate(names)
        for turn in [2 * pi * index / len(names)]
    }
    lines = [
        el(
            "line",
            **{
                f"{axis}{end}": f"{value:.0f}"
                for end, at in enumerate(ends, 1)
                for axis, value in zip("xy", at, strict=True)
            },
            cls=f"wb-{pair['advice']}",
        )
        for pair in pairs
        if pair["tool"] in places and pair["other"] in places
        for ends in [(places[pair["tool"]], places[pair["other"]])]
    ]
    dots = [
        el(
            "g",
            el("title", name),
            el("circle", cx=f"{x:.0f}", cy=f"{y:.0f}", r=5),
            el("text", _label(name, x), x=f"{x:.0f}", y=f"{y + (-11 if y <= height / 2 else 19):.0f}"),
        )
        for name, (x, y) in places.items()
    ]
    return el("svg", lines, dots, width=_WIDTH, height=height, role="img", aria_label=f"Overlap of {', '.join(group)}")


def _label(name: str, x: float) -> str:
    most = 44 if abs(x - _WIDTH / 2) < 1 else 22
    return name if len(name) <= most else "…" + name[1 - most :]
