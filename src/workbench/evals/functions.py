"""A user's own function as the selector."""

from __future__ import annotations

import asyncio
import inspect
import marshal
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from workbench.client.loop import Loop
from workbench.core.catalog import Tool
from workbench.core.errors import UsageError
from workbench.core.jsontext import content_hash, dumps, loads
from workbench.core.rates import counted
from workbench.evals.case import Answer, Call, Case
from workbench.evals.case_files import named_call
from workbench.evals.redaction import redacted_answer, restored
from workbench.evals.selector import Ask, Selector, in_parallel
from workbench.store.database import Store
from workbench.store.evals import AnswerCache

Function = Callable[[str, tuple[Tool, ...]], Any]


class FunctionSelector(Selector):
    """Calls ``function(request, tools)``; what it raises is that case's error.

    A function can change without a trace, through a global or a file, so its answers are kept only from an
    interruption until the next run.
    """

    def __init__(self, function: Function, store: Store, loop: Loop, concurrency: int, *, resume: bool) -> None:
        super().__init__(getattr(function, "__name__", type(function).__name__).strip("<>"), _identity(function))
        try:
            inspect.signature(function).bind("request", ())
        except TypeError:
            raise UsageError(f"The selector {self.name} must take two arguments: the request and the tools.") from None
        except ValueError:
            pass  # A built-in has no signature to check.
        self._function = function
        self._store, self._loop = store, loop
        self._concurrency, self._resume = concurrency, resume

    def answer(self, ask: Ask) -> None:
        kept, redactor = AnswerCache(self._store), self._store.redactor
        offered = ([case.key, case.offered(ask.catalog).hash] for case in ask.cases)
        key = content_hash([self.identity, ask.repeat, list(offered)])
        earlier = kept.get(key) or {}
        answers: dict[int, Answer] = {}

        def deliver(position: int, answer: Answer) -> None:
            answers[position] = answer
            ask.deliver(position, answer)

        if earlier and self._resume:
            self.note(f"Kept from the interrupted run: {counted(len(earlier), 'answer')}. cache=False asks afresh.")
            for position, said in earlier.items():
                deliver(int(position), restored(Answer.from_dict(said), ask.cases[int(position)], redactor))
        try:
            self._ask_each([n for n in range(len(ask.cases)) if n not in answers], ask, deliver)
        except KeyboardInterrupt:
            good = [(n, answer) for n, answer in list(answers.items()) if not answer.error]
            kept.put({key: {str(n): redacted_answer(answer, redactor).to_dict() for n, answer in good}})
            raise
        if earlier:
            kept.forget([key])

    def _ask_each(self, positions: list[int], ask: Ask, deliver: Callable[[int, Answer], None]) -> None:
        listed = cache(tuple)
        function = self._function

        def given(case: Case) -> tuple[str, tuple[Tool, ...]]:
            return case.request, listed(case.offered(ask.catalog))

        if self._concurrency == 1 and not _is_async(function):
            # In the caller's own thread, where a debugger and objects that are tied to a thread work.
            for position in positions:
                started = time.perf_counter()
                try:
                    answer = _answer(function(*given(ask.cases[position])), started)
                except Exception as error:
                    answer = _failure(error)
                deliver(position, answer)
            return

        threads = ThreadPoolExecutor(self._concurrency, "workbench-selector")

        async def one(position: int) -> None:
            started, arguments = time.perf_counter(), given(ask.cases[position])
            try:
                if _is_async(function):
                    said = await function(*arguments)
                else:
                    said = await asyncio.wrap_future(threads.submit(function, *arguments))
                answer = _answer(said, started)
            except Exception as error:
                answer = _failure(error)
            deliver(position, answer)

        try:
            self._loop.run(in_parallel, one, positions, self._concurrency)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _is_async(function: Function) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)


def _answer(said: Any, started: float) -> Answer:
    milliseconds = (time.perf_counter() - started) * 1000
    if isinstance(said, str):
        return Answer((_call(said),) if said else (), latency_ms=milliseconds)
    entries = [said] if isinstance(said, Tool | Mapping) or _is_pair(said) else () if said is None else said
    if not isinstance(entries, Iterable):
        raise TypeError(f"it returned {type(said).__name__}, not the names of the tools to call")
    return Answer(tuple(_call(entry) for entry in entries if entry not in ("", None)), latency_ms=milliseconds)


def _is_pair(entry: Any) -> bool:
    return isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], Mapping) and "name" not in entry[1]


def _call(entry: Any) -> Call:
    if isinstance(entry, str):
        return Call(str(entry))
    if isinstance(entry, Tool):
        return Call(entry.name)
    if isinstance(entry, tuple) and len(entry) == 2:
        entry = {"name": entry[0], "arguments": entry[1]}
    if not isinstance(entry, Mapping):
        raise TypeError(f"it returned {type(entry).__name__} in place of a tool's name")
    # Through JSON, as a real call's arguments go.
    return Call(*named_call(loads(dumps(dict(entry)))))


def _failure(error: Exception) -> Answer:
    return Answer(error=f"{type(error).__name__}: {error}"[:1000])


def _identity(function: Function) -> str:
    """From its code and the plain values that it closes over."""
    code = getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
    held = inspect.getclosurevars(function).nonlocals if inspect.isfunction(function) else {}
    held = {name: value for name, value in held.items() if isinstance(value, str | int | float | None)}
    # The file and line are left out: running a cell again changes them.
    body = marshal.dumps(code.replace(co_filename="", co_firstlineno=1), 2).hex() if code else repr(function)
    return content_hash([body, held])
