"""The ledger in the caller's own file, as workers reach it: through queues on the scheduler.

A worker sends a write only once the caller has claimed it, so it sends none when the caller or the scheduler is gone.
Dask runs a task again when its worker dies. Only a task's first try is served; a later one ends, and the caller runs
the rows anew.
"""

from __future__ import annotations

import asyncio
import pickle
import secrets
import threading
from contextlib import suppress
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.gateway.writes import Earlier, Write
from workbench.skills.ledger import Ledger

#: Longer than the caller waits for a locked store.
_ANSWER_SECONDS = 60
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.002, 0.05

#: The name of a method of the ledger, and its arguments.
_Question = tuple[str, tuple[Any, ...]]


def _queue(client: Any, name: str) -> Any:
    import distributed

    dask: Any = distributed
    return dask.Queue(name, client=client)


class LedgerServer:
    """Answers in a thread of its own, which an interrupt of the caller does not reach."""

    def __init__(self, client: Any, ledger: Ledger) -> None:
        self.name = f"workbench-ledger-{secrets.token_hex(8)}"
        self._client, self._ledger = client, ledger
        self._questions = _queue(client, self.name)
        #: For each task that has begun, the queue of its first try.
        self._answers: dict[str, Any] = {}
        self._ended: set[str] = set()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name=self.name, daemon=True)
        self._thread.start()

    def end(self, task: str) -> None:
        self._ended.add(task)
        if answers := self._answers.pop(task, None):
            answers.close()

    def close(self) -> None:
        """Tasks that are still under way are told to send nothing more."""
        self._closing.set()
        self._thread.join(_ANSWER_SECONDS)
        with suppress(OSError):
            for task, answers in list(self._answers.items()):
                answers.put(pickle.dumps(None))
                self.end(task)
            self._questions.close()

    async def _serve(self) -> None:
        pause = _SHORTEST_PAUSE
        # Without the scheduler the batch fails by itself, and says why.
        with suppress(OSError):
            while not self._closing.wait(pause):
                messages = self._questions.get(batch=True)
                pause = _SHORTEST_PAUSE if messages else min(1.3 * pause, _LONGEST_PAUSE)
                for message in messages:
                    await self._answer(*pickle.loads(message))

    async def _answer(self, task: str, reply_to: str, questions: list[_Question]) -> None:
        answers = self._answers.get(task)
        if answers is None and task not in self._ended:
            answers = self._answers[task] = _queue(self._client, reply_to)
        if answers is None or answers.name != reply_to:
            (refused := _queue(self._client, reply_to)).put(pickle.dumps(None))
            refused.close()
            return
        outcomes = [getattr(self._ledger, method)(*given) for method, given in questions]
        answers.put(pickle.dumps(await asyncio.gather(*outcomes, return_exceptions=True)))


class RemoteLedger:
    """One try of one task. What its rows ask while an answer is awaited goes in the next message, all together."""

    def __init__(self, client: Any, server: str, task: str) -> None:
        self._task = task
        self._questions, self._answers = _queue(client, server), _queue(client, f"{server}-{secrets.token_hex(8)}")
        self._waiting: list[tuple[_Question, asyncio.Future[Any]]] = []
        self._asking: asyncio.Task[None] | None = None
        self._cut_off = False

    def begin(self) -> bool:
        """Whether this try is the one that the caller serves."""
        return self._exchange([]) is not None

    def close(self) -> None:
        self._questions.close()
        self._answers.close()

    async def recall(self, write: Write) -> Earlier | None:
        earlier: Earlier | None = await self._ask("recall", write)
        return earlier

    async def claim(self, write: Write) -> bool:
        return bool(await self._ask("claim", write))

    async def settle(self, write: Write, made: bool, result: Any) -> None:
        await self._ask("settle", write, made, result)

    async def _ask(self, method: str, *given: Any) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append(((method, given), answer))
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._ask_all())
        if isinstance(outcome := await answer, BaseException):
            raise outcome
        return outcome

    async def _ask_all(self) -> None:
        while self._waiting:
            asked, self._waiting = self._waiting, []
            outcomes = await asyncio.to_thread(self._exchange, [question for question, _ in asked])
            gone = WorkbenchError("A worker could not reach the batch's ledger. Run the batch again to go on.")
            for (_, answer), outcome in zip(asked, outcomes or [gone] * len(asked), strict=True):
                if not answer.done():
                    answer.set_result(outcome)

    def _exchange(self, questions: list[_Question]) -> list[Any] | None:
        outcomes: list[Any] | None = None
        # After one answer is missed, the next could be taken for the answer to another question.
        if not self._cut_off:
            with suppress(Exception):
                self._questions.put(pickle.dumps((self._task, self._answers.name, questions)))
                outcomes = pickle.loads(self._answers.get(timeout=_ANSWER_SECONDS))
        self._cut_off = outcomes is None
        return outcomes
