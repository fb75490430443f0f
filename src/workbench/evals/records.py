"""A run as JSON, for the store and for files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from workbench.core.catalog import Catalog, Tool
from workbench.core.jsontext import Json
from workbench.core.trace import Origin
from workbench.evals.case import Answer, Case, Divergence, Label, Result

RunKind = Literal["selection", "task", "recorded", "what-if"]

_BUILT_IN = {
    "lexical": ("keyword router", "关键词路由器"),
    "hybrid": ("embedding router", "向量路由器"),
    "local": ("rule-based planner", "规则规划器"),
}


@dataclass(frozen=True)
class Header:
    """What is known of a run without its cases."""

    id: str
    #: Runs with one name and one selector are one line of the history.
    name: str
    kind: RunKind
    selector: str
    created_at: float
    origin: Origin
    cases_hash: str
    catalog_hash: str
    selector_hash: str
    metrics: Json
    notes: list[str] = field(default_factory=list)
    #: The catalog is what the running servers offered, not a saved one.
    live: bool = False

    @property
    def is_agents_own(self) -> bool:
        """Whether the answers are those of the agent that people run, not of something that stands in for it."""
        return self.kind == "recorded" or self.selector == "predictions"

    def whose(self, language: str = "en") -> str:
        """Whose accuracy this is, in words."""
        name = self.selector
        if self.kind == "recorded":
            agent = name.partition(":")[2]
            said = f"your agent {agent}".strip() + ", as recorded", f"你的智能体{agent and ' ' + agent}（实际记录）"
        elif name in _BUILT_IN:
            english, chinese = _BUILT_IN[name]
            said = (
                f"the workbench's {english} ({name}), not your agent",
                f"工作台自带的{chinese}（{name}），并非你的智能体",
            )
        elif self.kind == "task":
            said = f"the workbench's agent with {name}", f"使用 {name} 的工作台智能体"
        elif name == "predictions":
            said = "your agent's predictions", "你的智能体的预测结果"
        elif ":" in name:
            said = f"the model {name}, asked by the workbench", f"模型 {name}（由工作台提问）"
        else:
            said = f"your own selector {name}", f"你的选择器 {name}"
        return said[language == "zh"]


def result_record(result: Result) -> Json:
    case = result.case
    answers = [[[label.name, label.arguments, label.accepts] for label in labels] for labels in case.answers]
    said: Json = {"id": case.id, "key": case.key, "request": case.request, "answers": answers, "rules": case.rules}
    for name in ("tags", "context", "conversation", "group"):
        if value := getattr(case, name):
            said[name] = value
    if isinstance(case.tools, Catalog):
        said["tools"] = case.tools.hash
    record: Json = {"case": said, "asked": [_asked_record(result), *map(_asked_record, result.repeats)]}
    return record | {"scores": result.scores} if result.scores else record


def catalog_records(catalog: Catalog, results: Sequence[Result]) -> dict[str, list[Json]]:
    """The definitions of the run's catalog and of each case's own, by hash."""
    catalogs = {each.hash: each for each in (catalog, *(result.case.offered(catalog) for result in results))}
    return {key: each.definitions() for key, each in catalogs.items()}


def catalog_from_record(definitions: Iterable[Json]) -> Catalog:
    return Catalog(map(Tool.from_definition, definitions))


def results_from(records: Iterable[Json], definitions: Callable[[str], list[Json]]) -> Iterator[Result]:
    catalog = cache(lambda key: catalog_from_record(definitions(key)))
    names: dict[str, str] = {}
    for record in records:
        said = record["case"]
        case = Case(
            id=said["id"],
            request=said["request"],
            answers=tuple(tuple(Label(n, given, tuple(to)) for n, given, to in labels) for labels in said["answers"]),
            tags=tuple(said.get("tags", ())),
            tools=catalog(said["tools"]) if "tools" in said else None,
            context=tuple(said.get("context", ())),
            rules=said["rules"],
            key=said["key"],
            conversation=said.get("conversation", ""),
            group=said.get("group", ""),
        )
        first, *repeats = (_asked_from(case, each, names) for each in record["asked"])
        first.repeats, first.scores = repeats, record.get("scores", {})
        yield first


def _asked_record(result: Result) -> Json:
    verdict = [result.correct, result.exact, result.case.answers.index(result.nearest), result.missing, result.extra]
    record = {"answer": result.answer.to_dict(), "verdict": verdict, "reason": result.reason}
    return record | {"divergence": list(result.divergence)} if result.divergence else record


def _asked_from(case: Case, record: Json, names: dict[str, str]) -> Result:
    answer = Answer.from_dict(record["answer"])
    if answer.ranking:
        # One string for each tool, not one for each place in each ranking.
        answer.ranking = [names.setdefault(name, name) for name in answer.ranking]
    correct, exact, nearest, missing, extra = record["verdict"]
    result = Result(case, answer, correct, exact, case.answers[nearest], tuple(missing), tuple(extra), record["reason"])
    result.divergence = Divergence(*record["divergence"]) if "divergence" in record else None
    return result
