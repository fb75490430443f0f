"""How one evaluation looks: the accuracy, where it was lost, and the cases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.core.display import static_html
from workbench.core.jsontext import Json, dumps
from workbench.core.rates import counted, percent, rate
from workbench.evals import metrics, scorers
from workbench.evals.case import Result, tools_text
from workbench.evals.evaluation import Evaluation
from workbench.evals.missing_words import missing_words
from workbench.ui import kit
from workbench.ui.evals import confusion_view
from workbench.ui.kit import Cell, Column, Markup, el, join

MOST_CASES = 100
_MOST_DIVERGED = 20
_RANKS = {"top_1": "Top 1", "top_3": "Top 3", "top_5": "Top 5", "recall_at_15": "Recall at 15"}
_CASE_COLUMNS = (
    Column("id", "Case", "13%"),
    Column("request", "Request", "41%"),
    Column("expected", "Expected", "23%"),
    Column("selected", "Selected", "23%"),
)


@static_html.register
def _evaluation_view(run: Evaluation) -> str:
    return kit.view(evaluation_body(run))


def evaluation_body(run: Evaluation) -> Markup:
    run = run.stored
    header, figures, confusion = run.header, run.metrics, run.confusion()
    wrong = [result for result in run.results if result.correct is False or result.succeeded is False]
    # A selector that gives no arguments has not got them wrong.
    slipped = [r for r in run.results if r.correct and not r.exact and "argument_accuracy" in figures]
    right, recorded = metrics.accuracy_text(figures), header.kind == "recorded"
    if recorded and "argument_accuracy" in figures:
        right = f"{right}; with the arguments, {metrics.rate_text(run.results, 'exact')}"
    return join(
        kit.headline(
            f"Accuracy {right}" if figures["scored"] else "No case could be scored",
            header.whose(),
            header.name,
            len(run.catalog) and counted(len(run.catalog), "tool"),
            run.id,
            badges=header.origin == "sample" and kit.badge("sample data"),
        ),
        _errors(run.results),
        [kit.notice(note, tone="neutral") for note in run.notes],
        kit.tiles(_tiles(run)),
        _divergences(run.results)
        if recorded
        else confusion.mistakes and [el("h3", confusion_view.commonest(confusion)), confusion_view.matrix(confusion)],
        wrong and kit.fold(counted(len(wrong), "wrong case"), _cases(wrong), open=len(wrong) <= 15),
        slipped
        and kit.fold(f"{counted(len(slipped), 'case')} with the right tools but wrong arguments", _cases(slipped)),
        not recorded and _missing_words(run),
        not recorded
        and run.untested
        and kit.fold(f"{counted(len(run.untested), 'tool')} with no case", kit.prose(", ".join(run.untested[:1000]))),
        kit.fold("By tool", _by_tool(run.results)),
        kit.fold("By language and tag", _by_slice(run.results)),
        kit.fold("Other figures", kit.facts(_other_figures(run))),
    )


def rate_cell(hits: int, total: int) -> Cell:
    return Cell(rate(hits, total), hits / total if total else None)


def accuracy_cell(figures: Json) -> Cell:
    """From a run's metrics, or a row that has the same figures."""
    return Cell(metrics.accuracy_text(figures), figures["accuracy"])


def _divergences(results: Sequence[Result]) -> Markup | None:
    groups = metrics.divergences(results)
    if not groups:
        return None
    shown = groups[:MOST_CASES]
    rows = [(len(among), *first) for first, among in shown]
    details = [_diverged(among) for _, among in shown]
    columns: list[str | Column] = [Column("cases", "Cases", "80px"), "First divergence", "Tool", "Argument"]
    return join(
        el("h3", "Where the agent first went wrong"), kit.table(rows, columns, details=details, total=len(groups))
    )


def _diverged(results: Sequence[Result]) -> Markup:
    def told(result: Result) -> Markup:
        expected, made = " + ".join(label.name for label in result.nearest), " + ".join(result.selected)
        slip = kit.shorten(result.reason, 300) or f"Expected: {expected or 'none'}. Counted: {made or 'none'}."
        return join(el("div", slip), kit.muted(kit.shorten(result.case.request, 140)))

    shown = results[:_MOST_DIVERGED]
    rest = len(results) - len(shown)
    return join(
        el("dl", [[el("dt", each.case.conversation), el("dd", told(each))] for each in shown], cls="wb-facts"),
        kit.muted(f"And {rest:,} more, in divergences(). " * bool(rest), "wb.conversation(id) opens one."),
    )


def _missing_words(run: Evaluation) -> Markup | None:
    found = [row for row in missing_words(run.results, run.catalog) if row["words"]]
    rows = [(row["tool"], row["missed"], ", ".join(row["words"])) for row in found]
    table = kit.table(rows, ["Tool", "Missed", "Words in those requests"], most=MOST_CASES)
    return kit.fold("Words that the descriptions lack", table) if rows else None


def _errors(results: Sequence[Result]) -> Markup | None:
    ids: dict[str, list[str]] = {}
    for result in results:
        if result.answer.error:
            ids.setdefault(result.answer.error, []).append(result.case.id)
    if not ids:
        return None
    counts = Counter({message: len(cases) for message, cases in ids.items()})
    lines = (
        el("li", kit.shorten(message, 300), kit.muted(" · ", ", ".join(ids[message][:5]), ", …" * (count > 5)))
        for message, count in counts.most_common(5)
    )
    title = f"{counted(counts.total(), 'error')}, counted as neither right nor wrong"
    return kit.notice(el("b", title), el("ul", lines), tone="warn")


def _tiles(run: Evaluation) -> Iterator[Markup]:
    rates, figures = metrics.rates(run.results), run.metrics
    for name, label in metrics.RATE_NAMES.items():
        if name in rates:
            hits, total, (low, high) = rates[name]
            yield kit.tile(label, percent(hits / total), f"{hits:,} of {total:,}; {percent(low)[:-1]}–{percent(high)}")
    for name, said in scorers.in_words(run.results).items():
        figure, _, rest = said.partition(" (")
        yield kit.tile(name, figure, rest.rstrip(")"))
    if "top_5" in figures and "shortlist_recall" not in figures:
        ranks = f"MRR {figures['mrr']:.2f} · nDCG@5 {figures['ndcg_at_5']:.2f}"
        yield kit.tile("In the top 5", percent(figures["top_5"]), ranks)
    if "input_tokens" in figures:
        tokens = counted(figures["input_tokens"] + figures["output_tokens"], "token")
        yield kit.tile("Cost", "unknown" if figures["cost"] is None else f"{figures['cost']:.3g}", tokens)
    if "latency_p50_ms" in figures:
        slow = f"95% within {kit.duration(figures['latency_p95_ms'])}"
        yield kit.tile("Time a case", kit.duration(figures["latency_p50_ms"]), slow)


def _cases(results: Sequence[Result]) -> Markup:
    shown = results[:MOST_CASES]
    rows = [
        (r.case.id, r.case.request, tools_text(label.name for label in r.case.expected), tools_text(r.selected))
        for r in shown
    ]
    return kit.table(rows, _CASE_COLUMNS, details=[_case_detail(result) for result in shown], total=len(results))


def _case_detail(result: Result) -> Markup:
    case, answer = result.case, result.answer
    ranking = answer.ranking or []
    places = {
        label.name: next((f"ranked {n}" for n, name in enumerate(ranking, 1) if name in label.accepts), "not ranked")
        for label in case.expected
    }
    return kit.facts(
        {
            "Request": kit.prose(case.request[:2000]),
            "Expected": tools_text(f"{name} ({place})" if ranking else name for name, place in places.items()),
            "Also acceptable": "; ".join(tools_text(label.name for label in other) for other in case.answers[1:]),
            "Selected": tools_text(
                f"{call.name} {kit.shorten(dumps(call.arguments), 300)}" if call.arguments else call.name
                for call in answer.calls
            ),
            "Arguments": kit.shorten(result.reason, 300),
            "First divergence": case.conversation and result.divergence and str(result.divergence),
            "Conversation": case.conversation,
            "Best five": ", ".join(ranking[:5]),
            "Confidence": None if answer.confidence is None else f"{answer.confidence:.2f}",
            "Run": answer.trace_id and f"{answer.status}; %trace {answer.trace_id[:8]}",
            "Tags": ", ".join(case.tags),
        }
    )


def _by_tool(results: Sequence[Result]) -> Markup:
    tools = metrics.per_tool(results)
    rows = [
        (row["tool"], rate_cell(row["correct"], row["expected"]), rate_cell(row["correct"], row["selected"]))
        for row in tools[:MOST_CASES]
    ]
    columns = ["Tool", "Recall: selected when expected", "Precision: expected when selected"]
    return kit.table(rows, columns, total=len(tools))


def _by_slice(results: Sequence[Result]) -> Markup:
    rows = [(row["by"], row["value"], accuracy_cell(row), row["errors"]) for row in metrics.slices(results)]
    return kit.table(rows, ["By", "Value", "Accuracy", "Errors"], most=MOST_CASES)


def _other_figures(run: Evaluation) -> Json:
    figures, header = run.metrics, run.header
    return {
        "Extra calls": figures["extra_calls"],
        "Missing calls": figures["missing_calls"],
        "Tools and arguments right": percent(figures["exact_accuracy"]) if "argument_accuracy" in figures else None,
        **{label: percent(figures[name]) for name, label in _RANKS.items() if name in figures},
        "Answers from the cache": figures.get("cached"),
        "Spent in this run": None if figures.get("spent") is None else f"{figures['spent']:.3g}",
        "Run at": kit.moment(header.created_at),
        "Hash of the cases": kit.code(header.cases_hash),
        "Hash of the catalog": kit.code(header.catalog_hash),
        "Hash of the selector": kit.code(header.selector_hash),
    }
