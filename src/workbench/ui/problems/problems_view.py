"""The list of problems, under its conclusion."""

from __future__ import annotations

from workbench.core.display import static_html
from workbench.core.rates import counted, percent
from workbench.core.words import Words
from workbench.problems.listing import Problems
from workbench.problems.problem import ENGLISH, Problem
from workbench.store.reviews import Reviews
from workbench.ui import kit
from workbench.ui.kit import Cell, Column, Markup, el, join
from workbench.ui.problems.problem_view import STYLES, problem_body, status_badge, title_line, trend_line

COLUMNS = (
    Column("title", "Problem", least=300),
    Column("status", "Status", "104px"),
    Column("count", "Conversations", "116px", number=True),
    Column("failed", "Failed", "64px", number=True),
    Column("trend", "Trend", "120px", sortable=False),
)
_MOST_ROWS = 50
#: Only the worst open to dialogues, which are large.
_MOST_OPENED = 5


@static_html.register
def _problems_view(problems: Problems) -> str:
    return kit.view(conclusion(problems), problem_table(problems, [*problems, *problems.notes]), styles=STYLES)


def conclusion(problems: Problems) -> Markup:
    """What was found among how many, how the agent does, and what its failures share."""
    first, *rest = problems.conclusions()
    notes = problems.notes and f"The list ends with {counted(len(problems.notes), 'note')}."
    return join(
        kit.headline(first.rstrip("."), " ".join([*rest, notes or ""]).strip()),
        [kit.notice(warning, tone="warn") for warning in problems.warnings],
        about_outcomes(problems),
        _disagreements(problems),
    )


def _disagreements(problems: Problems) -> Markup | None:
    if not (disputed := Reviews(problems.scope.store).disputed(problems.scope.among)):
        return None
    said = f"People disagree on the outcome of {counted(len(disputed), 'conversation')}. Settle that in "
    return kit.notice(said, kit.code("%problems --disputed"), ".", tone="warn")


def about_outcomes(problems: Problems, say: Words = ENGLISH) -> Markup:
    lines = [*problems.success_rate.sentences(say), *problems.about_traits(say)]
    return el("ul", [el("li", line) for line in lines], cls="wb-shared") if lines else Markup()


def problem_table(problems: Problems, shown: list[Problem]) -> Markup:
    if not problems.checked:
        return el("p", kit.muted("Import a log with ", kit.code("wb.import_traces(file)"), "."))
    details = [problem_body(each, most=2 * (place < _MOST_OPENED)) for place, each in enumerate(shown[:_MOST_ROWS])]
    rows = [row_of(each) for each in shown[:_MOST_ROWS]]
    return el("div", kit.table(rows, COLUMNS, details=details, total=len(shown), empty=""), cls="wb-problems")


def row_of(problem: Problem) -> list[object]:
    rated = problem.failed + problem.succeeded
    return [
        title_line(problem),
        join(status_badge(problem), problem.marked_by and el("div", problem.marked_by, cls="wb-muted wb-who")),
        Cell(join(f"{problem.count:,} ", kit.muted(f"({percent(problem.share)})")), problem.count),
        Cell(f"{problem.failed:,}", problem.failed) if rated else Cell(kit.muted("?"), -1),
        trend_line(problem),
    ]
