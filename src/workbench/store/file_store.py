"""The store in a SQLite file: connections, transactions, and a disk that is full or read-only."""

from __future__ import annotations

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from math import nan
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout

from workbench.config.store import LOCK_WAIT_SECONDS
from workbench.core.errors import StoreError
from workbench.store.backlog import FileBacklog
from workbench.store.database import Backlog, Change, Store, slots
from workbench.store.migrations import VERSION, migrate, refuse_newer
from workbench.store.read_only import ReadOnlyView, cannot_write
from workbench.text.redact import Redactor

_MOST_PARAMETERS = 32_766
_RESTORE = "Restore a backup with workbench restore FILE, or move the file aside to start a new store."


class _Connection(sqlite3.Connection):
    """Unlike its base, it can be weakly referenced, so a finished thread's connection closes itself."""

    #: What it reads; None for the file itself.
    view: ReadOnlyView | None = None

    def __del__(self) -> None:
        self.close()


class FileStore(Store):
    def __init__(self, place: Path, redactor: Redactor, lock_wait: float = LOCK_WAIT_SECONDS) -> None:
        super().__init__(place, redactor, lock_wait)
        self.path = place
        #: Takes what ``write`` is given, where a failing store must not fail the caller.
        self.deferring: Callable[[Change], None] | None = None
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        #: What is read while the disk is full or read-only.
        self._view: ReadOnlyView | None = None
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection().execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        try:
            yield from self._connection().execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        connection = self._connection()
        if connection.in_transaction:
            yield connection
            return
        if write and self._view:
            self._upgrade()
            self._view = None
            connection = self._connection()
        try:
            # Taking the write lock at the start waits for other writers; taking it later would fail at once.
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise self._explained(error) from error
        finally:
            if connection.in_transaction:
                connection.rollback()

    def write(self, change: Change, refusals: list[StoreError] | None = None) -> None:
        if self.deferring and not self._connection().in_transaction:
            self.deferring(change)
        else:
            with self.transaction() as connection:
                change(connection)

    def load(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], *, replace: bool = False) -> None:
        # A failure ends the whole transaction, so SQLite need keep no journal to undo the one statement.
        into, done = f"INSERT OR {'REPLACE' if replace else 'FAIL'} INTO {table} ({', '.join(columns)})", 0
        while done < len(rows):
            # Many rows a statement are quicker than executemany. Sizes are powers of two, so that few are prepared.
            size = 1 << min(len(rows) - done, 1024, _MOST_PARAMETERS // len(columns)).bit_length() - 1
            # SQLite takes NaN as NULL, and Python binds it in a tenth of the time that it takes over None.
            values = [nan if value is None else value for row in rows[done : done + size] for value in row]
            self.query(f"{into} VALUES {','.join([f'({slots(columns)})'] * size)}", values)
            done += size

    def changes_seen(self) -> int:
        version: int = self.query("PRAGMA data_version")[0][0]
        return version

    @contextmanager
    def lock(self, name: str, *, wait: bool = True) -> Iterator[bool]:
        lock = FileLock(self.path.with_name("locks") / f"{name}.lock", blocking=wait)
        try:
            lock.acquire()
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()

    def backlog(self) -> Backlog:
        return FileBacklog(self)

    @contextmanager
    def erasing(self) -> Iterator[None]:
        self.query("PRAGMA secure_delete = ON")
        yield
        self.query("PRAGMA wal_checkpoint(TRUNCATE)")

    def expect_bulk(self) -> None:
        # Trace ids are random, so each batch writes all over two indexes. Keep up to 48 MB of them in memory,
        # and copy the log into the file every 64 MB in place of every 4.
        self.query("PRAGMA cache_size = -48000")
        self.query("PRAGMA wal_autocheckpoint = 16000")

    def wait_for_locks(self, seconds: float) -> None:
        """Set how long this thread waits for another writer."""
        self.lock_wait = seconds
        self.query(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def close(self) -> None:
        self._local = threading.local()
        for connection in list(self._connections):
            connection.close()

    def refuse_if_emptied(self) -> None:
        """An open connection may go on answering from its log after the file was cut."""
        if self._is_empty():
            raise self._emptied()

    def _connection(self) -> sqlite3.Connection:
        connection: _Connection | None = getattr(self._local, "connection", None)
        if connection is not None and connection.in_transaction:
            return connection
        if self._view and not self._view.is_current:
            self._open()
        if connection is None or connection.view is not self._view:
            try:
                connection = cast(_Connection, self._view.connect(_Connection)) if self._view else self._connect()
            except sqlite3.DatabaseError as error:
                raise self._explained(error) from error
            self._local.connection, connection.view = connection, self._view
            self._connections.add(connection)
        return connection

    def _connect(self) -> _Connection:
        connection = sqlite3.connect(
            self.path, timeout=self.lock_wait, isolation_level=None, check_same_thread=False, factory=_Connection
        )
        # A commit survives a killed process at once, and a power cut from the next checkpoint on.
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    def _open(self) -> None:
        try:
            self._upgrade()
            self._view = None
        except StoreError as failure:
            if not (cannot_write(failure.__cause__) and self.path.exists()):
                raise
            try:
                self._view = self._read_only()
            except sqlite3.DatabaseError:
                raise failure from failure.__cause__

    def _upgrade(self) -> None:
        """Make the file a store of today's format, creating it if there is none."""
        try:
            # SQLite would take an empty file for a new one, and delete the log that lies beside it.
            if self.path.exists() and not self._is_empty():
                connection = self._connect()
                if self._version(connection) == VERSION:
                    self._keep(connection)
                    return
                connection.close()
            # Switching to WAL does not wait for other connections, so first openers take turns.
            with FileLock(self.path.with_suffix(".lock")):
                # It tells a store that is being made, perhaps by a process that died, from one that was emptied.
                if not (new := self.path.with_suffix(".new")).exists() and not self.path.exists():
                    new.touch()
                if not new.exists() and self._is_empty():
                    raise self._emptied()
                connection = self._connect()
                try:
                    if not (self._version(connection) or new.exists()):
                        raise self._emptied()
                    connection.execute("PRAGMA journal_mode = WAL")
                    migrate(connection)
                except BaseException:
                    connection.close()
                    raise
                new.unlink(missing_ok=True)
                self._keep(connection)
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explained(error) from error

    def _keep(self, connection: _Connection) -> None:
        self._local.connection = connection
        self._connections.add(connection)

    def _read_only(self) -> ReadOnlyView:
        view = ReadOnlyView(self.path)
        with closing(view.connect()) as connection:
            version = self._version(connection)
        if not version:
            raise self._emptied()
        if version < VERSION:
            view.change_in_memory(migrate)
        return view

    def _is_empty(self) -> bool:
        return self.path.exists() and not self.path.stat().st_size

    def _emptied(self) -> StoreError:
        return StoreError(
            f"{self.path} has lost its records: it was emptied, or is a copy that was made during use. {_RESTORE}"
        )

    def _version(self, connection: sqlite3.Connection) -> int:
        return refuse_newer(self.path, connection.execute("PRAGMA user_version").fetchone()[0])

    def _explained(self, error: sqlite3.DatabaseError | OSError) -> StoreError:
        if isinstance(error, OSError):
            return StoreError(f"Cannot use the store {self.path}: {error.strerror}.")
        advice = {
            sqlite3.SQLITE_FULL: "Free some disk space.",
            sqlite3.SQLITE_IOERR: "Check that the disk has space and is writable.",
            sqlite3.SQLITE_READONLY: "Check that its disk and folder are writable.",
            sqlite3.SQLITE_CANTOPEN: "Check that the disk has space and is writable.",
            sqlite3.SQLITE_BUSY: f"Another process held it for over {self.lock_wait:g} s.",
            sqlite3.SQLITE_NOTADB: _RESTORE,
            sqlite3.SQLITE_CORRUPT: _RESTORE,
        }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
        return StoreError(f"Cannot use the store {self.path}: {error}. {advice}".strip())
