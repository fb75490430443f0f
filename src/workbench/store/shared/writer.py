"""The thread that writes what the event loop records, so that the loop never waits for the database.

It commits all that has gathered at once, and keeps trying while the database is locked, full or away. Its connection
holds a lock that tells other machines that this process lives.
"""

from __future__ import annotations

import asyncio
import atexit
import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import psycopg

from workbench.core.errors import StoreError
from workbench.store import owner
from workbench.store.database import Change, Statements
from workbench.store.shared.connection import LIVING, Connection, will_pass

if TYPE_CHECKING:
    from workbench.store.shared.shared_store import SharedStore

BEAT_SECONDS = 2.0
RETRY_SECONDS = 0.25
_LAST_TRY_SECONDS = 2.0
_AT_ONCE = 500
_BEGIN = "SELECT begin_writing(?, ?, ?)"
_ENTER = (
    "INSERT INTO writers VALUES ($1, $2, now(), $3) ON CONFLICT (name) DO UPDATE SET seen_at = now() "
    f"RETURNING stored, pg_advisory_lock_shared({LIVING}, hashtext($2))"
)

_log = logging.getLogger(__name__)


class _Queued(NamedTuple):
    change: Change
    refusals: list[StoreError] | None


class Writer:
    def __init__(self, store: SharedStore) -> None:
        self._store, self._name = store, secrets.token_hex(8)
        self._queue: deque[_Queued] = deque()
        #: How many changes were queued, how many have left the queue, and the count that the database has.
        self._taken = self._done = self._stored = 0
        self._waiters: deque[tuple[int, Callable[[], object]]] = deque()
        self._guard, self._wake = threading.Lock(), threading.Event()
        self._entered: Connection | None = None
        self._closing = False
        #: The answers to the store's watched questions, as of the last commit or beat.
        self.answers: dict[str, Any] = {}
        self.thread = threading.Thread(target=self._work, name="workbench-writer", daemon=True)
        self.thread.start()
        atexit.register(self.close)

    def __len__(self) -> int:
        return len(self._queue)

    def add(self, change: Change, refusals: list[StoreError] | None) -> None:
        with self._guard:
            self._queue.append(_Queued(change, refusals))
            self._taken += 1
        self._wake.set()

    def flush(self, patience: float = 0.0) -> bool:
        """Wait for the changes that were queued so far. Gives whether they have all left the queue."""
        if not self._queue:
            return True
        if patience <= 0:
            return False
        self._after_queue((done := threading.Event()).set)
        return done.wait(patience)

    async def flushed(self, patience: float) -> bool:
        loop = asyncio.get_running_loop()
        outcome: asyncio.Future[bool] = loop.create_future()

        def give(done: bool) -> None:
            if not outcome.done():
                outcome.set_result(done)

        self._after_queue(lambda: loop.call_soon_threadsafe(give, True))
        timer = loop.call_later(patience, give, False)
        try:
            return await outcome
        finally:
            timer.cancel()

    def close(self) -> None:
        atexit.unregister(self.close)
        if not self.flush(_LAST_TRY_SECONDS if self._store.behind else self._store.lock_wait):
            _log.error("%d records were lost. %s", len(self), self._store.behind or "The store did not answer.")
        self._closing = True
        self._wake.set()
        self.thread.join(_LAST_TRY_SECONDS)

    def _after_queue(self, call: Callable[[], object]) -> None:
        with self._guard:
            if self._done < self._taken:
                self._waiters.append((self._taken, call))
                return
        call()

    def _work(self) -> None:
        # After a refusal, this many are tried one by one, to find which it was.
        singly = 0
        while not self._closing:
            if not self._queue:
                self._wake.wait(RETRY_SECONDS if self._store.behind else BEAT_SECONDS)
                self._wake.clear()
            batch: list[_Queued] = []
            try:
                connection = self._enter()
                with self._guard:
                    batch = list(islice(self._queue, 1 if singly else _AT_ONCE))
                self._commit(connection, batch)
                self._leave_queue(len(batch))
                singly = max(singly - 1, 0)
            except Exception as error:
                failure = self._store.explained(error)
                if will_pass(error) or will_pass(error.__cause__):
                    self._entered = None
                    self._store.fall_behind(failure)
                    time.sleep(RETRY_SECONDS)
                elif len(batch) > 1:
                    singly = len(batch)
                elif self._queue:
                    self._refuse(failure)
        if (last := self._entered) is not None:
            with suppress(psycopg.Error):
                last.native("UPDATE writers SET seen_at = '-infinity' WHERE name = $1", [self._name])
            last.driver.close()

    def _enter(self) -> Connection:
        """On a new connection, or after a failure, say that this process lives, and learn what was stored."""
        connection = self._store.connection()
        if connection is not self._entered:
            self._store.outages += bool(self._stored)
            connection.native("DELETE FROM writers WHERE seen_at < now() - interval '30 days'")
            ((stored, _),) = connection.native(_ENTER, [self._name, owner.this_process(), self._stored])
            # A server that has lost commits gives a lower count than it once had.
            unanswered, self._stored, self._entered = max(stored - self._stored, 0), stored, connection
            self._leave_queue(unanswered)
        return connection

    def _commit(self, connection: Connection, batch: list[_Queued]) -> None:
        watched = list(self._store.watching)
        changes = [each.change for each in batch if not each.refusals]
        begin = "".join([_BEGIN, *(f", ({sql})" for sql in watched)])
        counts = self._name, self._stored, self._stored + len(batch)
        blind = [each for each in changes if isinstance(each, Statements)]
        if len(blind) == len(changes):
            answers = connection.together([(begin, counts), *(each for change in blind for each in change)])
        else:
            with self._store.transaction() as db:
                answers = db.execute(begin, counts).fetchone()
                for change in changes:
                    change(db)
        self._stored += len(batch)
        self.answers = dict(zip(watched, answers[1:], strict=True))

    def _refuse(self, failure: StoreError) -> None:
        if (refusals := self._queue[0].refusals) is None:
            _log.error("A record was not stored. %s", failure)
        else:
            refusals.append(failure)
        self._leave_queue(1)

    def _leave_queue(self, number: int) -> None:
        ready = []
        with self._guard:
            for _ in range(number):
                self._queue.popleft()
            self._done += number
            while self._waiters and self._waiters[0][0] <= self._done:
                ready.append(self._waiters.popleft()[1])
        if not self._queue:
            self._store.catch_up()
        for call in ready:
            # The loop that waited may have closed.
            with suppress(RuntimeError):
                call()
