"""The store in a PostgreSQL database: connections, transactions, locks, and what happens while it is away.

One transaction that reads and then writes runs at a time, as in a file. The records of calls need no reading, and any
number of processes commit them side by side.
"""

from __future__ import annotations

import asyncio
import logging
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from contextvars import copy_context
from typing import Any, TypeVar

import psycopg

from workbench.config.store import LOCK_WAIT_SECONDS, Database
from workbench.core.errors import StoreError
from workbench.core.jsontext import dumps
from workbench.core.loop_thread import on_loop
from workbench.core.rates import Roughly
from workbench.store import copying, owner
from workbench.store.backlog import CALL_WAIT_SECONDS
from workbench.store.database import LISTED, Backlog, Change, Statements, Store
from workbench.store.shared import schema
from workbench.store.shared.connection import JOB, LIVING, Connection, explained, will_pass
from workbench.store.shared.writer import RETRY_SECONDS, Writer
from workbench.text.redact import Redactor

T = TypeVar("T")

#: How long a process that has lost its connection has to make a new one, before it is taken for dead.
GRACE_SECONDS = 10.0
#: How long a read waits for this process's own writes.
_OWN_WRITES_SECONDS = 2.0
_THREADS = 4
_MOST_COUNTED = 200_000
_ESTIMATE = (
    "SELECT reltuples / nullif(relpages, 0) * pg_relation_size(oid) / current_setting('block_size')::int "
    "FROM pg_class WHERE oid = to_regclass($1)"
)
_PRESENCE = (
    f"SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = {LIVING} "
    "AND objid = hashtext($1)::oid AND database = (SELECT oid FROM pg_database WHERE datname = current_database())), "
    "now() - greatest(max(seen_at), pg_postmaster_start_time()) > $2 * interval '1 s' FROM writers WHERE process = $1"
)

_log = logging.getLogger(__name__)


class _Undone(StoreError):
    """The connection was lost in a transaction, of which nothing was stored."""


class SharedStore(Store):
    shared = True
    place: Database

    def __init__(
        self, place: Database, redactor: Redactor, lock_wait: float = LOCK_WAIT_SECONDS, *, for_copy: bool = False
    ) -> None:
        super().__init__(place, redactor, lock_wait)
        self._for_copy = for_copy
        self.watching: set[str] = set()
        self._local = threading.local()
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()
        self._guard = threading.Lock()
        self._writer: Writer | None = None
        self._threads: ThreadPoolExecutor | None = None
        #: Whether calls go on without their records, as in the proxy.
        self._lenient = False
        try:
            with self._explaining():
                schema.prepare(self.connection(), place, redactor.key, copying=for_copy)
        except BaseException:
            self.close()
            raise

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return self._reading(lambda db: rows.fetchall() if (rows := db.execute(sql, parameters)).description else [])

    def native(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """A query in PostgreSQL's own spelling."""
        return self._reading(lambda db: db.native(sql, parameters).fetchall())

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        with self._explaining():
            yield from self._reading(lambda db: db.open_cursor(sql, parameters))

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Connection]:
        if connection := self._in_transaction():
            if write and not connection.writing:
                raise StoreError("The store cannot be written in the middle of a read.")
            yield connection
            return
        if write and threading.current_thread() is not self._started().thread:
            self._wait_for_writes()
        try:
            if write:
                self._patiently(lambda db: db.begin(self.lock_wait))
            else:
                self._reading(lambda db: db.native("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"))
            connection = self._local.connection
            mark = connection.mark
            try:
                with self._explaining():
                    connection.writing = write
                    yield connection
                    connection.commit() if write else connection.native("COMMIT")
            except StoreError as failure:
                if not (connection.driver.closed and will_pass(failure.__cause__)):
                    raise
                if connection.mark == mark or not self._was_committed(connection.mark):
                    raise _Undone(str(failure)) from failure.__cause__
        finally:
            if connection := getattr(self._local, "connection", None):
                connection.roll_back()

    def write(self, change: Change, refusals: list[StoreError] | None = None) -> None:
        if self._in_transaction():
            with self.transaction() as db:
                change(db)
        elif refusals is not None or on_loop():
            self._started().add(change, refusals)
        else:
            self._started().add(change, refusals := [])
            self.confirm()
            if refusals:
                raise refusals[0]

    def load(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], *, replace: bool = False) -> None:
        with self.transaction() as db:
            if rows and replace:
                db.execute(f"DELETE FROM {table} WHERE {columns[0]} {LISTED}", [dumps([row[0] for row in rows])])
            if rows:
                db.copy(table, columns, rows)

    def changes_seen(self) -> int:
        return int(self.native("SELECT coalesce(sum(stored), 0) FROM writers")[0][0])

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        with self._explaining(), closing((connection := Connection(self.place)).driver):
            take = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
            ((had,),) = connection.native(f"SELECT {take}({JOB}, hashtext($1))", [name])
            try:
                yield had is not False
            finally:
                # Closing frees it too, but a moment later.
                with suppress(psycopg.Error):
                    connection.native("SELECT pg_advisory_unlock_all()")

    def backlog(self) -> Backlog:
        self._lenient, self.lock_wait = True, CALL_WAIT_SECONDS
        return self._started()

    def close(self) -> None:
        if self._threads:
            self._threads.shutdown()
        if self._writer is not None:
            self._writer.close()
        self._writer = self._threads = self.behind = None
        self._local = threading.local()
        for connection in list(self._connections):
            connection.close()

    def confirm(self) -> None:
        if not (on_loop() or self._in_transaction()):
            try:
                self._wait_for_writes()
            except StoreError:
                if not self._lenient:
                    raise

    async def confirmed(self) -> None:
        if not self._writer or (self._lenient and self.behind):
            return
        if not await self._writer.flushed(self.lock_wait):
            failure = self._late()
            if not self._lenient:
                raise failure

    async def aside(self, work: Callable[..., T], *arguments: Any) -> T:
        self._threads = self._threads or ThreadPoolExecutor(_THREADS, "workbench-store")
        outcome = asyncio.wrap_future(self._threads.submit(copy_context().run, self._persistently, work, *arguments))
        try:
            return await asyncio.shield(outcome)
        except asyncio.CancelledError:
            await asyncio.gather(outcome, return_exceptions=True)
            raise

    def watched(self, sql: str) -> Any:
        if self._writer is None or not on_loop():
            return super().watched(sql)
        if sql not in (answers := self._writer.answers):
            self.watching.add(sql)
            answers[sql] = super().watched(sql)
        return answers[sql]

    def changed_watched(self) -> None:
        if self._writer is not None:
            self._writer.answers = {}

    def is_gone(self, process: str) -> bool:
        if process == owner.this_process():
            return False
        ((connected, overdue),) = self.native(_PRESENCE, [process, GRACE_SECONDS])
        return not connected and (overdue or owner.is_gone(process))

    def can_see(self, process: str) -> bool:
        return True

    def size_of(self, table: str) -> int:
        ((rows,),) = self.native(_ESTIMATE, [table])
        return Roughly(float(f"{rows:.3g}")) if rows and rows > _MOST_COUNTED else super().size_of(table)

    def begin_copy(self) -> bool:
        """Close the store to other writers. False if it has records, other than those of an unfinished copy."""
        with self.transaction() as db:
            if free := self.native("SELECT copying FROM about")[0][0] or copying.is_empty(self):
                db.native("UPDATE about SET copying = true")
        return bool(free)

    def end_copy(self) -> None:
        """Number new rows on from those that were copied, and open the store to the team."""
        with self.transaction() as db:
            for name, (number, *_) in copying.tables():
                sequence = f"pg_get_serial_sequence('{name}', '{number}')"
                db.native(f'SELECT setval({sequence}, coalesce(max("{number}"), 0) + 1, false) FROM {name}')
                db.native(f"ANALYZE {name}")
            db.native("UPDATE about SET copying = false")

    # What the writer uses.

    def connection(self) -> Connection:
        """This thread's, made anew if it was lost."""
        connection: Connection | None = getattr(self._local, "connection", None)
        if connection is None or connection.driver.closed:
            connection = self._local.connection = Connection(self.place)
            self._connections.add(connection)
            if self._for_copy:
                connection.native("SET workbench.copier = on")
        return connection

    def explained(self, error: Exception) -> StoreError:
        if isinstance(error, psycopg.Error):
            return explained(error, self.place, self.lock_wait)
        return error if isinstance(error, StoreError) else StoreError(f"Cannot use the store {self.place}: {error!r}.")

    def fall_behind(self, reason: StoreError) -> None:
        if self._lenient and not self.behind:
            _log.warning("%s Calls go on, and their records wait in memory.", reason)
        self.behind = reason

    def catch_up(self) -> None:
        if self._lenient and self.behind:
            _log.warning("The store works again, and has the records that waited.")
        self.behind = None

    def _started(self) -> Writer:
        with self._guard:
            if self._writer is None:
                self._writer = Writer(self)
                # Whatever waits for the queue then waits until other machines can see that this process lives.
                self._writer.add(Statements(), [])
            return self._writer

    def _in_transaction(self) -> Connection | None:
        connection: Connection | None = getattr(self._local, "connection", None)
        return connection if connection and connection.writing is not None else None

    def _was_committed(self, mark: tuple[str, int]) -> bool:
        try:
            return self._patiently(lambda db: db.has_mark(mark, self.lock_wait))
        except StoreError as failure:
            raise StoreError(f"{failure} The change may have been made.") from failure.__cause__

    def _persistently(self, work: Callable[..., T], *arguments: Any) -> T:
        deadline = time.monotonic() + self.lock_wait
        while time.monotonic() < deadline:
            with suppress(_Undone):
                return work(*arguments)
        return work(*arguments)

    def _wait_for_writes(self) -> None:
        if self._writer and not self._writer.flush(0 if self._lenient and self.behind else self.lock_wait):
            raise self._late()

    def _late(self) -> StoreError:
        slow = f"Cannot use the store {self.place}: it is locked or slow, and took over {self.lock_wait:g} s."
        self.fall_behind(reason := self.behind or StoreError(slow))
        return StoreError(f"{reason} What waits to be stored is kept in memory, and written when it answers.")

    def _reading(self, read: Callable[[Connection], T]) -> T:
        if connection := self._in_transaction():
            with self._explaining():
                return read(connection)
        if self._writer and not self.behind and threading.current_thread() is not self._writer.thread:
            self._writer.flush(min(self.lock_wait, _OWN_WRITES_SECONDS))
        return self._patiently(read)

    def _patiently(self, use: Callable[[Connection], T]) -> T:
        """Try again on a new connection, for as long as a locked store is waited for."""
        if self._lenient and self.behind and on_loop():
            raise StoreError(str(self.behind))
        deadline, pause = time.monotonic() + self.lock_wait, 0.0
        while True:
            connection = None
            try:
                return use(connection := self.connection())
            except psycopg.Error as error:
                lost = will_pass(error) and (connection is None or connection.driver.closed)
                if not lost or (pause and time.monotonic() > deadline):
                    raise self.explained(error) from error
            time.sleep(pause)
            pause = RETRY_SECONDS

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self.explained(error) from error
