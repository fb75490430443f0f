"""A batch whose rows run on workers. The caller's store, or the shared one, says what is done."""

from __future__ import annotations

import secrets
import time
from contextlib import closing, nullcontext
from functools import partial
from typing import Any

from workbench.app.cluster.claims import LedgerServer
from workbench.app.cluster.connection import connected, first_done, worker_count
from workbench.app.cluster.rows import RowsDone, RowsTask, run_rows
from workbench.app.cluster.worker import Blueprint
from workbench.app.services import Services
from workbench.core.errors import WorkbenchError
from workbench.skills.batch import PAUSE_SECONDS, Batch, RowTurn
from workbench.store import transfer
from workbench.store.waiting import waiting_in

_MOST_ROWS_A_TASK = 200
#: Rows looked up in one transaction. Most need no run when a batch is resumed, and other writers wait meanwhile.
_MOST_LOOKS = 1000
#: Dask gives up on a task that kills this many workers. A lost row is sent as a new task, so it is counted here.
_MOST_LOSSES = 4


def run_on(scheduler: Any, services: Services, batch: Batch, model: str, concurrency: int) -> None:
    """Give each row its outcome."""
    with (
        connected(services, scheduler) as (client, blueprint),
        nullcontext() if blueprint.database else closing(LedgerServer(client, batch.ledger)) as server,
    ):
        _Spread(services, client, blueprint, batch, server, model, concurrency).run()


class _Spread:
    def __init__(
        self,
        services: Services,
        client: Any,
        blueprint: Blueprint,
        batch: Batch,
        server: LedgerServer | None,
        model: str,
        concurrency: int,
    ) -> None:
        self._services, self._client, self._blueprint, self._batch = services, client, blueprint, batch
        self._server, self._model, self._concurrency = server, model, concurrency
        self._out: dict[Any, RowsTask] = {}
        self._losses: dict[str, int] = {}

    def run(self) -> None:
        # Small enough to keep every worker busy to the end, and large enough that scheduling costs little.
        size = max(1, min(_MOST_ROWS_A_TASK, len(self._batch.left) // (4 * worker_count(self._client))))
        try:
            while self._batch.left or self._out:
                room = 2 * worker_count(self._client) - len(self._out)
                for _ in range(room):
                    self._send(size)
                if self._batch.left and not self._out:
                    time.sleep(PAUSE_SECONDS)
                self._collect()
        except KeyboardInterrupt:
            # Letting the tasks under way end leaves no write in doubt. A second interrupt gives them up.
            while self._out:
                self._collect()
            raise
        finally:
            self._client.cancel(list(self._out))
        self._batch.finish()

    def _send(self, size: int) -> None:
        turns: list[RowTurn] = []
        with self._services.store.transaction():
            for _ in range(_MOST_LOOKS):
                if not self._batch.left or len(turns) == size or self._batch.must_wait():
                    break
                if turn := self._batch.next_turn():
                    turns.append(turn)
        if turns:
            name, holder = secrets.token_hex(8), self._server.name if self._server else self._batch.holder
            rollouts = transfer.rollouts_of(self._services.store) if self._server else None
            task = RowsTask(name, holder, self._batch.skill.name, self._model, self._concurrency, turns, rollouts)
            self._out[self._client.submit(partial(run_rows, self._blueprint, task), key=f"workbench-{name}")] = task

    def _collect(self) -> None:
        for future in first_done(list(self._out)):
            done, task = future.result(), self._out[future]
            if self._server:
                self._server.end(task.name)
            if done is None:
                self._lost(task.turns)
            else:
                self._keep(done, task.turns)
            del self._out[future]

    def _lost(self, turns: list[RowTurn]) -> None:
        for turn in reversed(turns):
            self._batch.give_back(turn)
            self._losses[turn.key] = self._losses.get(turn.key, 0) + 1
            if self._losses[turn.key] >= _MOST_LOSSES:
                raise WorkbenchError("Workers kept dying. Run it again to go on.")

    def _keep(self, done: RowsDone, turns: list[RowTurn]) -> None:
        if done.parcel:
            self._take_in(done.parcel, done.waiting)
        for turn, end in zip(turns, done.ends, strict=True):
            self._batch.ended(turn.key, end)

    def _take_in(self, parcel: transfer.Parcel, waiting: dict[str, bytes]) -> None:
        store, rollouts = self._services.store, self._services.gateway.rollouts
        for name, state in waiting.items():
            waiting_in(store).put(name, state)
        transfer.give(store, parcel)
        rollouts.sync()
        for rollout in list(rollouts.arriving.values()):
            rollouts.enforce_rule(rollout)
