"""One connection to PostgreSQL, which takes the store's statements and gives values as SQLite would."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import psycopg
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.pq import TransactionStatus

from workbench.config.store import Database
from workbench.core.errors import StoreError
from workbench.core.jsontext import loads
from workbench.store.shared.dialect import ESCAPE, escaped, translated, unescaped
from workbench.store.shared.pipeline import Pipeline

SCHEMA = "workbench"
#: The first halves of the keys of advisory locks: for writing, for a process that lives, and for a named job.
WRITING, LIVING, JOB = 1464, 1465, 1466
#: Each end gives up on a silent peer within about 8 s, which frees the locks of a machine that was cut off.
_DEFAULTS = {
    "connect_timeout": "5",
    "application_name": "workbench",
    "tcp_user_timeout": "8000",
    "keepalives_idle": "5",
    "keepalives_interval": "3",
    "keepalives_count": "3",
}
_SESSION = (
    f"SET search_path = {SCHEMA}; SET jit = off; SET extra_float_digits = 3; SET tcp_user_timeout = 8000; "
    "SET tcp_keepalives_idle = 2; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3; "
    "SET default_transaction_isolation = 'read committed'; "
    # The statements are written to walk indexes. At the default, a week's join may read every trace instead.
    "SET random_page_cost = 1.1"
)
#: A process that is frozen with the write lock loses it after this.
_IDLE_SECONDS = 25
_FETCHED = 1000
_PREPARED_AFTER = 2
_CANNOT_WRITE = (errors.InsufficientPrivilege, errors.ReadOnlySqlTransaction)


class _Text(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return unescaped(text) if ESCAPE in text else text


class _Numeric(Loader):
    def load(self, data: Buffer) -> float:
        text = str(data, "ascii")
        return float(text) if "." in text else int(text)


def bound(values: Iterable[Any]) -> list[Any]:
    return [
        (escaped(each) if "\0" in each or ESCAPE in each else each)
        if isinstance(each, str)
        else (int(each) if each is True or each is False else each)
        for each in values
    ]


class Connection:
    def __init__(self, database: Database) -> None:
        options: dict[str, Any] = _DEFAULTS | database.options | {"client_encoding": "UTF8"}
        self.driver = psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **options)
        self.driver.prepare_threshold = _PREPARED_AFTER
        self.driver.adapters.register_loader("text", _Text)
        self.driver.adapters.register_loader("numeric", _Numeric)
        self.driver.execute(_SESSION)
        #: In a transaction of the store's, whether that may write.
        self.writing: bool | None = None
        #: Its name among the writers, and the number of the last transaction that it tried to commit.
        self.mark = secrets.token_hex(8), 0
        self._cursors, self._pipeline = count(), Pipeline(self.driver.pgconn)
        self._abandoned: list[str] = []

    def __del__(self) -> None:
        if hasattr(self, "driver"):
            self.driver.close()

    def close(self) -> None:
        """Unless another thread is waiting on it, which closing would crash. It then closes when that lets go."""
        if self.driver.lock.acquire(blocking=False):
            self.driver.close()
            self.driver.lock.release()

    def native(self, sql: str, parameters: Sequence[Any] = ()) -> psycopg.Cursor[Any]:
        """A statement in PostgreSQL's own spelling."""
        return self.driver.execute(sql.encode(), bound(parameters) or None)

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> psycopg.Cursor[Any]:
        return self.driver.execute(*_ready(sql, parameters))

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> psycopg.Cursor[Any]:
        cursor = self.driver.cursor()
        if listed := [bound(row) for row in rows]:
            cursor.executemany(translated(sql).sql.encode(), listed)
        return cursor

    def together(self, statements: Sequence[tuple[str, Sequence[Any]]]) -> Any:
        """One transaction, in one exchange with the server. Gives the first statement's row."""
        ready = [(translated(sql).sql, bound(values)) for sql, values in statements]
        with self.driver.lock:
            try:
                return self._pipeline.run(ready)
            except BaseException:
                self.driver.close()
                raise

    def begin(self, wait: float) -> None:
        """Open a transaction beside which no other writes. A ``wait`` of 0 has no end."""
        self.native(
            f"BEGIN; SET LOCAL lock_timeout = {round(wait * 1000)}; "
            f"SET LOCAL idle_in_transaction_session_timeout = '{_IDLE_SECONDS}s'; "
            f"SELECT pg_advisory_xact_lock({WRITING}, 0)"
        )

    def commit(self) -> None:
        """A transaction that changed something leaves its ``mark``."""
        name, number = self.mark = self.mark[0], self.mark[1] + 1
        self.native(
            f"INSERT INTO writers SELECT '{name}', '', now(), {number} "
            "WHERE pg_current_xact_id_if_assigned() IS NOT NULL "
            "ON CONFLICT (name) DO UPDATE SET seen_at = now(), stored = excluded.stored; COMMIT"
        )

    def has_mark(self, mark: tuple[str, int], wait: float) -> bool:
        """Whether a lost connection's commit was made. Taking the write lock waits until that is decided."""
        try:
            self.begin(wait)
            return bool(self.native("SELECT FROM writers WHERE name = $1 AND stored = $2", mark).rowcount)
        finally:
            self.roll_back()

    def roll_back(self) -> None:
        self.writing = None
        if not self.driver.closed and self.driver.info.transaction_status != TransactionStatus.IDLE:
            # psycopg drops every prepared statement after a rollback.
            self._pipeline.prepared.clear()
            try:
                self.native("ROLLBACK")
            except psycopg.Error:
                self.driver.close()

    def open_cursor(self, sql: str, parameters: Sequence[Any]) -> Iterator[Any]:
        """The rows wait on the server, so other statements may run between them."""
        while self._abandoned:
            self.native(f"CLOSE {self._abandoned.pop()}")
        name, (select, values) = f"c{next(self._cursors)}", _ready(sql, parameters)
        hold = "WITH HOLD" if self.writing is None else ""
        self.driver.execute(f"DECLARE {name} NO SCROLL CURSOR {hold} FOR ".encode() + select, values, prepare=False)
        return self._fetched(name, held=bool(hold))

    def _fetched(self, name: str, *, held: bool) -> Iterator[Any]:
        try:
            while len(rows := self.native(f"FETCH {_FETCHED} FROM {name}").fetchall()) == _FETCHED:
                yield from rows
        except GeneratorExit:
            # The collector may end this from any thread, and in the middle of another statement.
            self._abandoned += [name] * held
            raise
        if held:
            self.native(f"CLOSE {name}")
        yield from rows

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        names = ", ".join(f'"{name}"' for name in columns)
        with self.driver.cursor().copy(f"COPY {table} ({names}) FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row(bound(row))


def _ready(sql: str, parameters: Sequence[Any]) -> tuple[bytes, list[Any] | None]:
    statement, values = translated(sql), bound(parameters)
    for place in statement.lists:
        values[place] = bound(loads(parameters[place]))
    return statement.sql.encode(), values or None


def will_pass(error: BaseException | None) -> bool:
    """Whether the same statement may work later: the server is away, busy or full."""
    return isinstance(error, psycopg.OperationalError) and not isinstance(error, errors.ProgramLimitExceeded)


def explained(error: psycopg.Error, database: Database, wait: float) -> StoreError:
    # The server's further lines quote the statement and its values.
    said = (error.diag.message_primary or str(error).strip().partition("\n")[0]).rstrip(".")
    said = " ".join(said.split())
    for secret in database.secrets:
        said = said.replace(f'"{secret}"', "the password")
    if isinstance(error, errors.LockNotAvailable):
        said, advice = "the database is locked", f"Another process held it for over {wait:g} s."
    elif isinstance(error, _CANNOT_WRITE):
        advice = "This role may not do that. Ask whoever runs the database for one that may."
    elif isinstance(error, errors.DiskFull):
        advice = "Free some disk space on its server."
    elif isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08")[:2] in ("08", "57"):
        advice = "Check the URL, and that the server runs and can be reached from here."
    else:
        advice = ""
    return StoreError(f"Cannot use the store {database}: {said}. {advice}".strip())
