"""What the rest of the store asks of a database, whichever it is.

Statements are written once, in SQLite's spelling. ``shared/dialect.py`` says what they may use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar, cast

from workbench.config.store import LOCK_WAIT_SECONDS, Place
from workbench.core.errors import StoreError
from workbench.store import owner
from workbench.text.redact import Redactor

T = TypeVar("T")
#: A condition on a JSON list, which may be longer than a list of parameters can be.
LISTED = "IN (SELECT value FROM json_each(?))"


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...
    def __iter__(self) -> Iterator[Any]: ...


class Db(Protocol):
    """A connection, in a transaction."""

    def execute(self, sql: str, parameters: Any = ..., /) -> Rows: ...
    def executemany(self, sql: str, rows: Iterable[Any], /) -> Rows: ...


Change = Callable[[Db], object]


class Statements(list[tuple[str, Sequence[Any]]]):
    """A change that reads nothing, to rows that no other process is writing. A shared store takes many at once."""

    def __call__(self, db: Db) -> None:
        for sql, parameters in self:
            db.execute(sql, parameters)


class Backlog(Protocol):
    """The writes that wait in memory."""

    def __len__(self) -> int: ...

    def flush(self, patience: float = 0.0) -> bool:
        """Write them, trying for ``patience`` seconds. Gives whether all are stored."""


class Store:
    """One workspace's store. Any number of threads and processes may use it at once.

    As with ``Path``, making one gives the subclass that suits its ``place``.
    """

    #: Whether it is a database that other machines use too.
    shared = False
    #: How often this process has lost the database, and so may have been taken for dead.
    outages = 0

    def __new__(cls, place: Place, *_: Any, **__: Any) -> Self:
        kind: type[Store]
        if isinstance(place, Path):
            from workbench.store.file_store import FileStore as kind
        else:
            from workbench.store.shared.shared_store import SharedStore as kind
        return cast(Self, object.__new__(kind))

    def __init__(self, place: Place, redactor: Redactor, lock_wait: float = LOCK_WAIT_SECONDS) -> None:
        self.place, self.redactor, self.lock_wait = place, redactor, lock_wait
        #: Why changes that ``write`` took are not stored yet; None when nothing holds them up.
        self.behind: StoreError | None = None

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        raise NotImplementedError

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        """Rows one at a time, for results too large to hold."""
        raise NotImplementedError

    def transaction(self, *, write: bool = True) -> AbstractContextManager[Db]:
        """All or nothing, with no other writer meanwhile; inside another it joins that one. Never await inside it.

        With ``write=False`` it only gives several reads one view of the store.
        """
        raise NotImplementedError

    def write(self, change: Change, refusals: list[StoreError] | None = None) -> None:
        """Make a change whose outcome the caller does not need, in a transaction.

        A shared store makes it a moment later, in order, and ``confirmed`` waits for that. If it is refused, the reason
        is added to ``refusals``, and later changes with the same list are dropped.
        """
        raise NotImplementedError

    def load(self, table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], *, replace: bool = False) -> None:
        """Insert many rows, inside a transaction. They ``replace`` those with their first value, under a new rowid."""
        raise NotImplementedError

    def changes_seen(self) -> int:
        """A number that changes whenever another connection commits. Asking is cheap."""
        raise NotImplementedError

    def lock(self, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Keep every other user of the store from the job of this name. Gives whether the lock was had."""
        raise NotImplementedError

    def backlog(self) -> Backlog:
        """From now on a store that is locked, full or away fails no ``write``. Call it on the event loop."""
        raise NotImplementedError

    def close(self) -> None:
        """It opens again when it is next used."""
        raise NotImplementedError

    def confirm(self) -> None:
        """Wait until what ``write`` has taken is committed. On the event loop it does not wait."""

    async def confirmed(self) -> None:
        """The same for the event loop."""

    async def aside(self, work: Callable[..., T], *arguments: Any) -> T:
        """Use the store from the event loop without holding that up. A cancellation waits for the work to end.

        The work writes in at most one transaction. It is begun again if a lost connection undoes that.
        """
        return work(*arguments)

    def watched(self, sql: str) -> Any:
        """A whole number that every call depends on. The event loop gets it as of the last ``confirmed``, or later."""
        return self.query(sql)[0][0]

    def changed_watched(self) -> None:
        """This process has just changed a ``watched`` value."""

    def is_gone(self, process: str) -> bool:
        """Whether this writer has certainly ended."""
        return owner.is_gone(process)

    def can_see(self, process: str) -> bool:
        """Whether this writer's end could be told from here."""
        return owner.is_here(process)

    def size_of(self, table: str) -> int:
        """How many rows it has. Where counting would take long, ``Roughly`` that."""
        return int(self.query(f"SELECT count(*) FROM {table}")[0][0])

    def refuse_if_emptied(self) -> None:
        """Raise if the records have gone from under an open connection."""

    def erasing(self) -> AbstractContextManager[object]:
        """Around deletions whose text should not stay readable on the disk."""
        return nullcontext()

    def expect_bulk(self) -> None:
        """This thread is about to write a great deal."""


def between(column: str, since: float | None, until: float | None) -> tuple[str, list[float]]:
    """A condition for ``since <= column < until``, and its parameters."""
    bounds = {f"{column} >= ?": since, f"{column} < ?": until}
    given = {condition: bound for condition, bound in bounds.items() if bound is not None}
    return " AND ".join(given) or "1", list(given.values())


def slots(values: Sequence[Any]) -> str:
    """A ``?`` for each value."""
    return ", ".join("?" * len(values))


def counted(*conditions: str) -> str:
    """The columns that count all rows, and then those that meet each condition."""
    return ", ".join(["count(*)", *(f"count(*) FILTER (WHERE {each})" for each in conditions)])


def upsert(table: str, key: str, others: str) -> str:
    """The statement that inserts a row, or changes the one with its key. Both are columns, between commas."""
    changed = ", ".join(f"{name} = excluded.{name}" for name in others.split(", "))
    columns = f"{key}, {others}"
    values = slots(columns.split(", "))
    return f"INSERT INTO {table} ({columns}) VALUES ({values}) ON CONFLICT ({key}) DO UPDATE SET {changed}"
