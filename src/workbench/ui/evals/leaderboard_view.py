"""How several runs look side by side."""

from __future__ import annotations

from workbench.core.display import static_html
from workbench.core.jsontext import Json
from workbench.core.rates import counted, rate
from workbench.evals.leaderboard import Leaderboard
from workbench.ui import kit
from workbench.ui.evals.history_view import ACCURACY_AXIS, accuracy_line
from workbench.ui.kit import Cell, el, join

_TONES: dict[str, kit.Tone] = {"best": "good", "not clearly worse": "neutral", "worse": "bad"}
_COLUMNS = ["Model", "Accuracy", "Against the best, in points", "Cost of 1,000", "Time a case", "Errors"]


@static_html.register
def _leaderboard_view(board: Leaderboard) -> str:
    figures = [row | {"cases": board.cases, "errors": 0} for row in board.rows]
    points = accuracy_line("Accuracy", [row["model"] for row in board.rows], figures).update(mode="markers")
    axis: Json = {"type": "category"}
    costs = [row["cost"] for row in board.rows]
    if None not in costs and len(set(costs)) == len(costs):
        points.update(x=costs, mode="markers+text", hovertext=points.text, hovertemplate="%{hovertext}")
        points.update(text=[row["model"] for row in board.rows], textposition="middle right", cliponaxis=False)
        axis = {"title": "Cost of 1,000 cases", "range": [0, max(costs) * 1.4]}
    plot = kit.figure(points, xaxis=axis, yaxis=ACCURACY_AXIS)
    return kit.view(
        kit.headline(board.conclusion, f"{counted(len(board.rows), 'run')} on the same {counted(board.cases, 'case')}"),
        kit.table([_cells(row, board.cases) for row in board.rows], _COLUMNS),
        kit.chart(plot, "Accuracy of each run"),
        [kit.notice(note, tone="neutral") for note in board.notes],
    )


def _cells(row: Json, cases: int) -> list[object]:
    delta, low, high = (f"{row[name] * 100:+.1f}" for name in ("delta", "delta_low", "delta_high"))
    difference = row["verdict"] != "best" and el("div", kit.muted(f"{delta} ({low} to {high})"))
    return [
        Cell(join(row["model"], el("div", kit.muted(row["whose"]))), row["model"]),
        Cell(rate(row["correct"], cases, (row["accuracy_low"], row["accuracy_high"])), row["accuracy"]),
        Cell(join(kit.badge(row["verdict"], _TONES[row["verdict"]]), difference), row["delta"]),
        Cell("–" if row["cost"] is None else f"{row['cost']:,.2f}", row["cost"]),
        Cell("–" if row["latency_ms"] is None else kit.duration(row["latency_ms"]), row["latency_ms"]),
        row["errors"],
    ]
