"""What every kind of selector offers to a run."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from workbench.core.catalog import Catalog
from workbench.core.jsontext import content_hash
from workbench.evals.case import Answer, Case


@dataclass(frozen=True)
class Ask:
    """The cases to answer. Each answer goes to ``deliver``, with its position, as soon as it is known."""

    cases: Sequence[Case]
    catalog: Catalog
    deliver: Callable[[int, Answer], None]
    #: Which asking of these cases it is, from 0, and how many there will be.
    repeat: int = 0
    repeats: int = 1


class Selector(ABC):
    def __init__(self, name: str, identity: str = "") -> None:
        self.name = name
        #: Differs whenever the selector might answer differently. It is final once cases have been answered.
        self.identity = identity
        self.notes: list[str] = []

    @property
    def hash(self) -> str:
        return content_hash([self.name, self.identity])

    @abstractmethod
    def answer(self, ask: Ask) -> None: ...

    def note(self, sentence: str | None) -> None:
        """Say something about the run, once."""
        if sentence and sentence not in self.notes:
            self.notes.append(sentence)


async def in_parallel(work: Callable[[int], Awaitable[None]], positions: Iterable[int], most: int) -> None:
    """Do the work for each position, at most ``most`` at a time. The first failure stops the rest."""
    waiting = iter(positions)

    async def worker() -> None:
        for position in waiting:
            await work(position)
            await asyncio.sleep(0)  # Work that never waits could not otherwise be interrupted.

    workers = [asyncio.create_task(worker()) for _ in range(most)]
    try:
        await asyncio.gather(*workers)
    finally:
        for task in workers:
            task.cancel()
        await asyncio.wait(workers)
