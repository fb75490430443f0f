"""Running some rows of a batch on a worker."""

from __future__ import annotations

import asyncio
from contextlib import closing, suppress
from dataclasses import dataclass, field

from workbench.app.cluster.claims import RemoteLedger
from workbench.app.cluster.worker import Blueprint, WorkerServices, services_for
from workbench.core.errors import StoreError, WorkbenchError
from workbench.gateway.writes import Claims
from workbench.skills.batch import RowEnd, RowTurn
from workbench.skills.holders import holding
from workbench.skills.ledger import Ledger
from workbench.store import transfer
from workbench.store.waiting import all_waiting, waiting_in


@dataclass(frozen=True)
class RowsTask:
    name: str
    #: Who has the rows: with a shared store the caller's batch, and else its ``LedgerServer``.
    holder: str
    skill: str
    model: str
    concurrency: int
    turns: list[RowTurn]
    #: The caller's, for a worker with a store of its own.
    rollouts: transfer.Tables | None


@dataclass(frozen=True)
class RowsDone:
    ends: list[RowEnd]
    #: What a worker with a store of its own recorded, and the states of its runs that wait for a person.
    parcel: transfer.Parcel | None = None
    waiting: dict[str, bytes] = field(default_factory=dict)


def run_rows(blueprint: Blueprint, task: RowsTask) -> RowsDone | None:
    """None when this task, or an earlier try of it, was lost: the caller must give its rows new runs."""
    with services_for(blueprint, task.rollouts) as services:
        return _directly(services, task) if blueprint.database else _through_the_caller(services, task)


def _directly(services: WorkerServices, task: RowsTask) -> RowsDone | None:
    ledger, runs = Ledger(services.store), [turn.trace_id for turn in task.turns]
    with holding() as holder:
        if not ledger.records.hand_over(runs, task.holder, holder):
            return None
        try:
            return RowsDone(services.loop.run(_run_each, services, task, ledger))
        except StoreError:
            # If the store is away for the caller too, the caller will say so.
            return None
        except BaseException:
            # The worker outlives the task, and would seem to be still running the rows that it never began.
            with suppress(StoreError):
                ledger.records.hand_over(runs, holder, None)
            raise


def _through_the_caller(services: WorkerServices, task: RowsTask) -> RowsDone | None:
    from distributed import get_client

    with closing(RemoteLedger(get_client(), task.holder, task.name)) as ledger:
        if not ledger.begin():
            return None
        ends = services.loop.run(_run_each, services, task, ledger)
    done = RowsDone(ends, transfer.take(services.store), all_waiting(services.store))
    for name in done.waiting:
        waiting_in(services.store).erase(name)
    return done


async def _run_each(services: WorkerServices, task: RowsTask, ledger: Claims) -> list[RowEnd]:
    skills, slots = await services.agent.library.load(), asyncio.Semaphore(task.concurrency)
    if task.skill not in skills.by_name:
        down = " ".join(f"{each.name}: {each.error}" for each in services.pool.states() if each.error)
        raise WorkbenchError(f'A worker has no skill "{task.skill}". Its servers must start there too. {down}')

    async def one(turn: RowTurn) -> RowEnd:
        async with slots:
            fields = {"id": turn.trace_id}
            return RowEnd.of(await services.agent.run_skill(skills, task.skill, turn.input, task.model, fields, ledger))

    try:
        async with asyncio.TaskGroup() as group:
            rows = [group.create_task(one(turn)) for turn in task.turns]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [row.result() for row in rows]
