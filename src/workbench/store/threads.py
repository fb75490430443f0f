"""The message lists that were imported, as hashes. They stay when their traces are pruned."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.core.jsontext import dumps
from workbench.store.database import LISTED, Store

_SELECT = "SELECT id, conversation, opening, tip, path FROM threads"
#: This much of a path is in its index.
_INDEXED = 1000


class Thread(NamedTuple):
    id: str
    conversation: str
    #: What tells its first request from another in the same words.
    opening: str
    #: The hash of all its messages.
    tip: str
    #: The start of the hash up to each message, joined. A list's path begins with that of each shorter copy.
    path: str


class Threads:
    def __init__(self, store: Store) -> None:
        self._store = store

    def opened_by(self, opening: str) -> Iterator[Thread]:
        """Oldest first."""
        return self._found("opening = ? ORDER BY rowid", [opening])

    def containing(self, path: str) -> Iterator[Thread]:
        """Those that have all these messages; any that has no more comes first."""
        where = f"substr(path, 1, {_INDEXED}) BETWEEN ? AND ? AND path BETWEEN ? AND ? ORDER BY path, rowid"
        return self._found(where, [path[:_INDEXED], path[:_INDEXED] + "~", path, path + "~"])

    def ending_at(self, tips: Sequence[str]) -> Iterator[Thread]:
        """Longest first."""
        return self._found(f"tip {LISTED} ORDER BY length(path) DESC, rowid", [dumps(tips)])

    def is_taken(self, name: str) -> bool:
        """Whether a thread or its conversation has this id."""
        return bool(self._store.query("SELECT 1 FROM threads WHERE id = ?1 OR conversation = ?1 LIMIT 1", [name]))

    def save(self, thread: Thread) -> None:
        changed = ", ".join(f"{name} = excluded.{name}" for name in ("opening", "tip", "path"))
        with self._store.transaction() as db:
            db.execute(f"INSERT INTO threads VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET {changed}", thread)

    def conversations_of(self, trace_ids: Sequence[str]) -> dict[str, str | None]:
        """For those of these traces that are stored, the conversation; None for one that is its own."""
        select = f"SELECT id, conversation FROM traces WHERE id {LISTED}"
        return dict(self._store.query(select, [dumps(trace_ids)]))

    def _found(self, where: str, values: Sequence[str]) -> Iterator[Thread]:
        return map(Thread._make, self._store.stream(f"{_SELECT} WHERE {where}", values))
