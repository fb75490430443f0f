"""A problem as a Markdown bug report. What users and tools said stays text."""

from __future__ import annotations

import re
from os import PathLike
from pathlib import Path

from workbench.core.conversation import Conversation
from workbench.core.jsontext import dumps
from workbench.core.problem import Occurrence
from workbench.problems.facts import facts_of, history_of
from workbench.problems.problem import Problem
from workbench.problems.transcript import lines_of
from workbench.store.conversations import Conversations
from workbench.tables.write import replacing
from workbench.text.prose import escape

_EXAMPLES = 3
#: Before anything but a bracket or a colon, it is no link and needs no escapes.
_GAP = re.compile(r"\\\[value\\\](?![(\[:])")
_BEFORE, _AFTER = 2, 2


def bug_report(problem: Problem, path: str | PathLike[str] | None) -> str:
    examples = {each.conversation: each for each in problem.examples(_EXAMPLES)}
    facts = {"Problem": f"{problem.id}, {problem.status}", **facts_of(problem)}
    parts = [
        "# " + _GAP.sub("[value]", escape(problem.title)),
        escape(problem.since_the_fix()),
        "\n".join(f"- **{name}:** {escape(value)}" for name, value in facts.items()),
        f"## What to try\n\n{escape(problem.advice)}",
    ]
    for number, conversation in enumerate(Conversations(problem.scope.store).whole(examples), 1):
        parts.append(_example(number, conversation, examples[conversation.id]))
    if history := history_of(problem):
        parts.append("## History\n\n" + "\n".join(f"- {escape(line)}" for line in history))
    text = "\n\n".join(filter(None, parts)) + "\n"
    if path is not None:
        with replacing(Path(path).expanduser()) as draft:
            draft.write_text(text, encoding="utf-8")
    return text


def _example(number: int, conversation: Conversation, example: Occurrence) -> str:
    lines = [line for line in lines_of(conversation, 500) if line.trace_id == example.trace_id]
    here = next((n for n, line in enumerate(lines) if example.step is not None and line.step == example.step), None)
    middle = 0 if example.step is None else len(lines) - 1 if here is None else here
    shown: list[str] = []
    for place, line in enumerate(lines):
        if place == 0 or middle - _BEFORE <= place <= middle + _AFTER:
            for name, value in line.said.items():
                said = " ".join(value.split()) if isinstance(value, str) else dumps(value)
                shown.append(f"{'>' if place == here else ' '} {name:9} {said}")
        elif shown[-1] != "  …":
            shown.append("  …")
    body = "\n".join(shown)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    step = "" if example.step is None else f", step {example.step}"
    where = f"Conversation {conversation.id} (outcome: {conversation.outcome}), trace {example.trace_id}{step}."
    return f"## Example {number}\n\n{escape(f'{where} {example.detail}')}\n\n{fence}text\n{body}\n{fence}"
