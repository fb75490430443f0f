"""A labelled case, and what a selector answered to it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from workbench.core.catalog import Catalog
from workbench.core.jsontext import Json, content_hash
from workbench.text.tokenize import has_chinese

Rules = Literal["strict", "bfcl"]

#: Stands for "no tool" wherever a view needs a name for it.
NO_TOOL = "(no tool)"
#: The tag of a case that no person has confirmed, and of one whose label is only a guess.
DRAFT, NEEDS_LABEL = "draft", "needs-label"
#: The tag of a draft that a person has thrown out.
DROPPED = "dropped-draft"
_MOST_NAMED = 20


def tools_text(names: Iterable[str]) -> str:
    return " + ".join(names) or NO_TOOL


def some_names(names: Iterable[str]) -> str:
    listed = sorted(names)
    more = f" and {len(listed) - _MOST_NAMED:,} more" * (len(listed) > _MOST_NAMED)
    return ", ".join(listed[:_MOST_NAMED]) + more or "no tool"


@dataclass(frozen=True, slots=True)
class Call:
    """A call that a selector chose. ``arguments`` is None when it chose only the tool."""

    name: str
    arguments: Json | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """A call that a case expects, under the name that its author wrote."""

    name: str
    #: None when they are not labelled. Under BFCL's rules, each argument has a list of acceptable values.
    arguments: Json | None = None
    #: The full names that satisfy it: several when it names no server and more than one has the tool.
    accepts: tuple[str, ...] = ()

    @property
    def tool(self) -> str:
        """The name that it is counted under."""
        return self.accepts[0] if self.accepts else self.name


@dataclass(slots=True)
class Case:
    """A request, and the calls that it should get. ``expected`` lists them, each with ``name`` and ``arguments``."""

    id: str
    request: str
    #: Each acceptable answer as all of its calls, the expected one first. An empty answer is "no tool".
    answers: tuple[tuple[Label, ...], ...]
    tags: tuple[str, ...] = ()
    #: The tools offered for this case alone: their definitions, or their names until the catalog is known.
    tools: Catalog | tuple[str, ...] | None = None
    #: The other messages, each with ``role`` and ``content``. Those with ``answering`` came after the request.
    context: tuple[Json, ...] = ()
    rules: Rules = "strict"
    where: str = ""
    #: Equal for the same request with the same labels, in any file and under any id. Runs are paired on it.
    key: str = ""
    #: The stored conversation that it is about, or was drafted from.
    conversation: str = ""
    #: Cases of one group, such as the trials of a task, rise and fall together. The default is the conversation.
    group: str = ""
    #: Whether the calls must come in the expected order.
    ordered: bool = False

    def __post_init__(self) -> None:
        self.group = self.group or self.conversation
        if not self.key:
            labels = [
                sorted([(label.name, content_hash(label.arguments) if label.arguments else "") for label in answer])
                for answer in self.answers
            ]
            self.key = content_hash([self.request, self.context, labels])

    @property
    def expected(self) -> tuple[Label, ...]:
        return self.answers[0]

    @property
    def is_draft(self) -> bool:
        """Whether its label still waits for a person."""
        return DRAFT in self.tags or NEEDS_LABEL in self.tags

    @property
    def has_dialogue(self) -> bool:
        return bool(self.context) and any(message["role"] != "system" for message in self.context)

    @property
    def language(self) -> str:
        return "zh" if has_chinese(self.request) else "en"

    def offered(self, catalog: Catalog) -> Catalog:
        """Its own tools, else the catalog of the run."""
        return self.tools if isinstance(self.tools, Catalog) else catalog

    def copy(self) -> Case:
        return Case(*_case_fields(self))


_case_fields = attrgetter(*Case.__slots__)


@dataclass(slots=True)
class Answer:
    """What a selector said, or the ``error`` that kept it from saying anything."""

    calls: tuple[Call, ...] = ()
    error: str | None = None
    #: Tools from best to worst, where the selector ranks them.
    ranking: list[str] | None = None
    #: The ranking is the shortlist that a model then chose from.
    shortlisted: bool = False
    confidence: float | None = None
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    #: It was kept from an earlier run.
    cached: bool = False
    #: In task mode, the agent's trace and how it ended.
    trace_id: str | None = None
    status: str | None = None

    def to_dict(self) -> Json:
        fields = zip(self.__slots__, _answer_fields(self), strict=True)
        said = {name: value for name, value in fields if value is not None}
        said["calls"] = [{"name": call.name, "arguments": call.arguments} for call in self.calls]
        return said

    @classmethod
    def from_dict(cls, said: Json) -> Answer:
        fields: dict[str, Any] = said | {"calls": tuple(Call(**call) for call in said["calls"])}
        return cls(**fields)


_answer_fields = attrgetter(*Answer.__slots__)


class Divergence(NamedTuple):
    """The first place where the calls left the expected ones."""

    #: "missing call", "extra call", "wrong argument" or "wrong order".
    kind: str
    tool: str
    argument: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.tool}" + f"({self.argument})" * bool(self.argument)


@dataclass(slots=True)
class Result:
    """A case with its answer and verdicts. The verdicts of an answer that is an error are None."""

    case: Case
    answer: Answer
    correct: bool | None = None
    exact: bool | None = None
    #: The acceptable answer nearest to what was selected; the next two fields compare with it.
    nearest: tuple[Label, ...] = ()
    missing: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    #: Why it is not exact, in words.
    reason: str = ""
    #: The results of asking again, when a run has repeats.
    repeats: list[Result] = field(default_factory=list)
    #: What each of the user's own scorers gave.
    scores: dict[str, bool | float | None] = field(default_factory=dict)
    divergence: Divergence | None = None

    @property
    def selected(self) -> list[str]:
        return [call.name for call in self.answer.calls]

    @property
    def in_order(self) -> bool:
        """Whether the calls of some acceptable answer were all made, in its order, whatever came between."""
        for labels in self.case.answers:
            calls = iter(self.selected)
            if all(any(name in label.accepts for name in calls) for label in labels) and (labels or not self.selected):
                return True
        return False

    @property
    def succeeded(self) -> bool | None:
        """In task mode: the run completed, with the expected calls in order."""
        if self.answer.error or self.answer.status is None:
            return None
        # An agent that rightly calls nothing may end by declining or by asking back.
        return self.in_order and (self.answer.status == "completed" or not self.selected)
