"""What an agent really did, as the answers to cases that name its conversations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.core.catalog import Catalog, Tool
from workbench.core.conversation import Conversation
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import content_hash
from workbench.core.trace import Step
from workbench.evals.case import Answer, Call, Case, some_names
from workbench.evals.labels import meant_by
from workbench.evals.redaction import restored
from workbench.evals.selector import Ask, Selector
from workbench.store.conversations import Conversations
from workbench.store.database import Store
from workbench.text.effects import named_effect
from workbench.text.tokenize import has_chinese, split_identifier, words


class Recorded(Selector):
    """Only calls that succeeded count: a refused write changed nothing, and the agent may have put it right."""

    def __init__(self, store: Store, cases: Sequence[Case]) -> None:
        conversations, self._redactor = Conversations(store), store.redactor
        self._ids = conversations.stored_ids(dict.fromkeys(case.conversation for case in cases))
        if not self._ids:
            raise UsageError(
                f'{cases[0].where}: no conversation "{cases[0].conversation}" is stored, nor any other of these. '
                "Import them first. wb.conversations() lists the ids."
            )
        self._calls: dict[str, list[Call]] = {}
        self._about: dict[str, tuple[str, str]] = {}
        offered: dict[str, Tool] = {}
        agents: set[str] = set()
        for each in conversations.whole(dict.fromkeys(self._ids.values())):
            self._calls[each.id] = [_call(step) for step in each.steps if step.kind == "call_tool" and step.ok]
            self._about[each.id] = (each.traces[0].request, task_of(each))
            offered |= {tool.name: tool for tool in map(Tool.from_definition, each.tools)}
            agents.add(each.agent or "")
        #: The tools that the conversations say were offered.
        self.catalog = Catalog(offered.values())
        self._uncounted: set[str] = set()
        super().__init__(":".join(filter(None, ["recorded", ", ".join(sorted(agents - {""}))])))

    @property
    def names(self) -> set[str]:
        return {call.name for calls in self._calls.values() for call in calls}

    def prepared(
        self, cases: Sequence[Case], catalog: Catalog, *, reads: bool, ordered: bool, writes: Iterable[str] | None
    ) -> list[Case]:
        """The cases with their conversations' requests, and with only the expected calls that count."""
        made: dict[str, list[Call]] = {}
        for call in (call for calls in self._calls.values() for call in calls):
            made.setdefault(_tool(call.name, catalog).name, []).append(call)
        for label in (label for case in cases for labels in case.answers for label in labels):
            made.setdefault(label.tool, []).append(Call(label.name, label.arguments))
        if writes is not None:
            self._uncounted = made.keys() - _named(writes, catalog, made)
        elif not reads:
            self._uncounted = {name for name, calls in made.items() if not _writes(_tool(name, catalog), calls)}
        self.identity = content_hash([sorted(self._uncounted), ordered])
        counted = f"Counted, {'in the expected' if ordered else 'in any'} order: the calls that succeeded of "
        self.note(f"{counted}{some_names(made.keys() - self._uncounted)}.")
        if self._uncounted:
            self.note(
                f"Not counted: {some_names(self._uncounted)}. reads=True counts all, and writes=[...] those named."
            )
        ready = []
        for case in cases:
            stored = self._ids.get(case.conversation, case.conversation)
            request, task = self._about.get(stored, ("", ""))
            answers = tuple(
                tuple(each for each in labels if each.tool not in self._uncounted) for labels in case.answers
            )
            group = task or stored if case.group == case.conversation else case.group
            ready.append(
                replace(case, request=request, answers=answers, conversation=stored, group=group, ordered=ordered)
            )
        return ready

    def answer(self, ask: Ask) -> None:
        for position, case in enumerate(ask.cases):
            if case.conversation not in self._calls:
                ask.deliver(position, Answer(error="Its conversation is not stored."))
                continue
            made = self._calls[case.conversation]
            calls = tuple(call for call in made if _tool(call.name, ask.catalog).name not in self._uncounted)
            ask.deliver(position, restored(Answer(calls), case, self._redactor))


def _call(step: Step) -> Call:
    return Call(step.tool or "", step.arguments or {})


def task_of(conversation: Conversation) -> str:
    task = conversation.metadata.get("task_id")
    return "" if task is None else f"task {task}"


def _tool(name: str, catalog: Catalog) -> Tool:
    return next(iter(meant_by(name, catalog)), None) or Tool("", name)


def _named(writes: Iterable[str], catalog: Catalog, made: Iterable[str]) -> set[str]:
    known = {*made, *catalog.names}
    names = {_tool(name, catalog).name for name in ([writes] if isinstance(writes, str) else writes)}
    for name in sorted(names - known):
        raise UsageError(f'writes: no tool "{name}".{did_you_mean(name, known)}')
    return names


def _writes(tool: Tool, calls: Sequence[Call]) -> bool:
    """By what it declares, else by its words, else by what it is given."""
    if tool.effect != "write" or "readOnlyHint" in tool.annotations:
        return tool.effect != "read"
    name = tool.bare_name.rpartition(".")[2].rpartition("__")[2]
    said = words(split_identifier(name))
    # In get_commit the second word is a noun; in get_or_create it is not.
    leading = named_effect(said[0]) if said and not {"and", "or"} & set(said) else None
    if effect := leading or named_effect(name, tool.description):
        return effect != "read"
    # A write names what it changes. A tool that is only ever given prose takes a note or hands the talk over.
    values = [value for call in calls for value in (call.arguments or {}).values()]
    return not values or sum(map(is_prose, values)) < 0.8 * len(values)


def is_prose(value: object) -> bool:
    return isinstance(value, str) and (len(value.split()) > 4 or (has_chinese(value) and len(value) > 12))
