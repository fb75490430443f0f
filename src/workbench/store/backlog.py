"""Writes that wait in memory while the store's file is locked or full."""

from __future__ import annotations

import logging
import sqlite3
import time
from collections import deque
from itertools import islice
from typing import TYPE_CHECKING

from workbench.core.errors import StoreError
from workbench.store.database import Change

if TYPE_CHECKING:
    from workbench.store.file_store import FileStore

RETRY_SECONDS = 1.0
#: Long enough for another writer's usual transaction, and short enough not to be felt in a call.
CALL_WAIT_SECONDS = 0.25
_AT_ONCE = 500

_log = logging.getLogger(__name__)


class FileBacklog:
    """Takes over a store's ``write``, and keeps the order of the changes. Use it from one thread."""

    def __init__(self, store: FileStore) -> None:
        self._store = store
        self._waiting: deque[Change] = deque()
        store.wait_for_locks(CALL_WAIT_SECONDS)
        store.deferring = self._take

    def __len__(self) -> int:
        return len(self._waiting)

    def flush(self, patience: float = 0.0) -> bool:
        deadline = time.monotonic() + patience
        while not self._write_all() and time.monotonic() < deadline:
            time.sleep(CALL_WAIT_SECONDS)
        return not self._waiting

    def _take(self, change: Change) -> None:
        if self._store.behind is None:
            try:
                with self._store.transaction() as db:
                    change(db)
                return
            except StoreError as error:
                if not isinstance(error.__cause__, sqlite3.OperationalError):
                    raise
                self._store.behind = error
                _log.warning("%s Calls go on, and their records wait in memory.", error)
        self._waiting.append(change)

    def _write_all(self) -> bool:
        while self._waiting:
            changes = list(islice(self._waiting, _AT_ONCE))
            try:
                with self._store.transaction() as db:
                    for change in changes:
                        change(db)
            except StoreError as error:
                self._store.behind = error
                return False
            for _ in changes:
                self._waiting.popleft()
        if self._store.behind:
            _log.warning("The store works again, and has the records that waited.")
        self._store.behind = None
        return True
