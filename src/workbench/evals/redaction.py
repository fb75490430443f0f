"""Results as they may be stored and shown, and stored answers made comparable with real labels again."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.core.jsontext import Json, dumps, encoded
from workbench.evals.case import Answer, Call, Case, Divergence, Label, Result
from workbench.text.redact import PLACEHOLDER, Redactor


def redacted(result: Result, redactor: Redactor) -> Result:
    """The result itself when it holds nothing to hide, so that a large run is not kept twice."""
    if not (result.reason or result.repeats) and redactor.clears(_users_text(result.case, result.answer)):
        return result
    case, answer = _redacted_case(result.case, redactor), redacted_answer(result.answer, redactor)
    if case is result.case and answer is result.answer and not (result.reason or result.repeats):
        return result
    # A value is quoted in the reason without the key that marked it as secret.
    reason = result.reason if (case, answer) == (result.case, result.answer) else result.reason.partition(" ")[0]
    return replace(
        result,
        case=case,
        answer=answer,
        nearest=case.answers[result.case.answers.index(result.nearest)],
        extra=tuple(map(redactor.text, result.extra)),
        reason=redactor.text(reason if reason == result.reason else f"{reason} differs"),
        divergence=result.divergence and Divergence(*map(redactor.text, result.divergence)),
        repeats=[redacted(again, redactor) for again in result.repeats],
    )


def redacted_answer(answer: Answer, redactor: Redactor) -> Answer:
    calls = tuple(Call(redactor.text(call.name), redactor.value(call.arguments)) for call in answer.calls)
    error = answer.error and redactor.text(answer.error)
    return answer if (calls, error) == (answer.calls, answer.error) else replace(answer, calls=calls, error=error)


def restored(answer: Answer, case: Case, redactor: Redactor) -> Answer:
    """A stored answer with the case's own values in place of their placeholders, so that it scores as it first did."""
    if not any(PLACEHOLDER.search(dumps(call.arguments)) for call in answer.calls):
        return answer
    labels = (label for labels in case.answers for label in labels)
    real = {hidden: value for label in labels for hidden, value in _hidden(label.arguments, "", redactor)}
    return replace(answer, calls=tuple(Call(call.name, _swapped(call.arguments, real)) for call in answer.calls))


def _users_text(case: Case, answer: Answer) -> bytes:
    """All that ``redacted`` looks at, to be tested in one go."""
    labelled = [label.arguments for labels in case.answers for label in labels]
    about = (case.id, case.request, case.tags, case.context, case.conversation, case.group)
    return encoded([about, labelled, answer.error, [(call.name, call.arguments) for call in answer.calls]])


def _redacted_case(case: Case, redactor: Redactor) -> Case:
    def label_of(label: Label) -> Label:
        if not label.arguments:
            return label
        arguments = {name: _redacted_argument(name, value, case, redactor) for name, value in label.arguments.items()}
        return Label(label.name, arguments, label.accepts)

    fields: Json = {
        "id": redactor.text(case.id, "id"),
        "request": redactor.text(case.request),
        "answers": tuple(tuple(map(label_of, labels)) for labels in case.answers),
        "tags": tuple(map(redactor.text, case.tags)),
        "context": tuple(map(redactor.value, case.context)),
    }
    if case.group:
        fields |= {name: redactor.text(getattr(case, name), "id") for name in ("conversation", "group")}
    return case if all(getattr(case, name) == value for name, value in fields.items()) else replace(case, **fields)


def _redacted_argument(name: str, value: Any, case: Case, redactor: Redactor) -> Any:
    def under_its_key(each: Any) -> Any:
        return next(iter(redactor.value({name: each}).values()))

    return [under_its_key(each) for each in value] if case.rules == "bfcl" else under_its_key(value)


def _hidden(value: Any, key: str, redactor: Redactor) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _hidden(each, name, redactor)
    elif isinstance(value, list):
        for each in value:
            yield from _hidden(each, key, redactor)
    else:
        for hidden in (*redactor.value({key: value}).values(), redactor.value(value)):
            if isinstance(hidden, str) and hidden != value:
                yield hidden, value


def _swapped(value: Any, real: Json) -> Any:
    if isinstance(value, dict):
        return {name: _swapped(each, real) for name, each in value.items()}
    if isinstance(value, list):
        return [_swapped(each, real) for each in value]
    return real.get(value, value) if isinstance(value, str) else value
