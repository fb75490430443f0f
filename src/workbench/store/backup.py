"""A backup: one zip file with a consistent copy of the store, and the files without which it is not whole."""

from __future__ import annotations

import re
import shutil
import sqlite3
import tempfile
import time
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from workbench.config.key import KEY_FILE
from workbench.core.errors import StoreError, UsageError
from workbench.core.jsontext import dumps, loads
from workbench.core.rates import counted
from workbench.store import copying
from workbench.store.database import Store
from workbench.store.migrations import VERSION
from workbench.store.waiting import all_waiting
from workbench.tables.write import replacing

_ABOUT, _STORE = "backup.json", "store.db"
_FORMAT = {"format": "workbench-backup", "version": 1}
_FOLDERS = ("suspended", "archive")
_MEMBER = re.compile(rf"{re.escape(_STORE)}|{re.escape(KEY_FILE)}|(?:{'|'.join(_FOLDERS)})/\w[\w.-]*")


@dataclass(frozen=True, repr=False)
class Backup:
    """What a backup holds.

    Attributes:
        path: Its file.
        made_at: When it was made, in epoch seconds.
        traces: How many traces it has.
        steps: How many steps they have.
        replaced: After a restore, the folder to which the files that were there before were moved.
    """

    path: Path
    made_at: float
    traces: int
    steps: int
    replaced: Path | None = None

    def __repr__(self) -> str:
        when = time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(self.made_at))
        return f"{self.path} holds {counted(self.steps, 'step')} in {counted(self.traces, 'trace')}, as of {when}."


def back_up(store: Store, state: Path, target: Path) -> Backup:
    """Writers go on meanwhile. ``target`` is replaced whole or not at all."""
    if state.resolve() in target.resolve().parents:
        raise UsageError(f"A backup in {state} would be lost with the store. Write it somewhere else.")
    with replacing(target) as draft, tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
        # Read on both sides of the copy, so that a run which is suspended or resumed meanwhile has its file.
        waiting, made_at = all_waiting(store), time.time()
        traces, steps = _copy(store, copy := Path(folder, _STORE))
        waiting |= all_waiting(store)
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(_ABOUT, dumps({**_FORMAT, "made_at": made_at}))
            archive.write(copy, _STORE)
            archive.writestr(KEY_FILE, store.redactor.key)
            for path in sorted(state.glob("archive/[!.]*")):
                archive.write(path, path.relative_to(state))
            for name, content in waiting.items():
                archive.writestr(f"suspended/{name}.json", content)
    return Backup(target, made_at, traces, steps)


def restore(source: Path, state: Path, *, replace: bool) -> Backup:
    """Put a backup into the folder ``state``. What was there is moved aside, never deleted."""
    with tempfile.TemporaryDirectory(prefix=".restore-", dir=state) as folder:
        made_at, traces, steps = _unpack(source, unpacked := Path(folder))
        refuse_to_replace(state, replace=replace)
        aside = install(unpacked, state, *_FOLDERS)
    return Backup(source, made_at, traces, steps, aside)


def refuse_to_replace(state: Path, *, replace: bool) -> None:
    if (present := _traces_in(state / _STORE)) and not replace:
        raise UsageError(
            f"{state / _STORE} has {counted(present, 'trace')}. To set it aside and go on, "
            "give --replace (replace=True)."
        )


def install(ready: Path, state: Path, *folders: str) -> Path | None:
    """Move a store, its key and these folders into ``state``. Gives the folder to which the old ones were moved."""
    names = (KEY_FILE, *folders, f"{_STORE}-wal", f"{_STORE}-shm", _STORE)
    aside = None
    if old := [state / name for name in reversed(names) if (state / name).exists()]:
        aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y-%m-%d-"), dir=state))
        for path in old:
            path.rename(aside / path.name)
    # The store comes last, so that it is never there without its key.
    for name in names:
        if (ready / name).exists():
            (ready / name).rename(state / name)
    return aside


def _copy(store: Store, target: Path) -> tuple[int, int]:
    try:
        if store.shared:
            with closing(Store(target, store.redactor)) as file:
                copying.copy(store, file)
        with closing(sqlite3.connect(target)) as copy:
            if not store.shared:
                with store.transaction(write=False) as db:
                    cast(sqlite3.Connection, db).backup(copy)
            copy.execute("PRAGMA journal_mode = WAL")
            return _checked(copy)
    except (sqlite3.DatabaseError, StoreError) as error:
        raise StoreError(
            f"No backup of {store.place} was made: {error if store.shared else error.__cause__ or error}."
        ) from error


def _checked(copy: sqlite3.Connection) -> tuple[int, int]:
    """Its traces and steps."""
    if (said := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(f"the store is damaged ({' '.join(said.split())})")
    traces, steps = copy.execute("SELECT (SELECT count(*) FROM traces), (SELECT count(*) FROM steps)").fetchone()
    return traces, steps


def _unpack(source: Path, folder: Path) -> tuple[float, int, int]:
    newer = UsageError(f"{source} is from a newer version of the workbench. Upgrade the workbench to restore it.")
    try:
        with ZipFile(source) as archive:
            about = loads(archive.read(_ABOUT))
            if about["version"] != _FORMAT["version"]:
                raise newer
            for name in {_STORE, KEY_FILE, *filter(_MEMBER.fullmatch, archive.namelist())}:
                (path := folder / name).parent.mkdir(mode=0o700, exist_ok=True)
                path.touch(mode=0o600)
                with archive.open(name) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
        with closing(sqlite3.connect(folder / _STORE)) as copy:
            if copy.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise newer
            return about["made_at"], *_checked(copy)
    except (BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, sqlite3.DatabaseError) as error:
        raise UsageError(f"{source} is not a whole file of workbench backup: {error}. Nothing was changed.") from error
    except OSError as error:
        raise UsageError(f"Cannot restore {source}: {error.strerror}. Nothing was changed.") from error


def _traces_in(path: Path) -> int:
    """None are counted in a store that is missing, emptied or damaged. One that is open anywhere is refused."""
    if not (path.exists() and path.stat().st_size):
        return 0
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as db:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN EXCLUSIVE")
            count: int = db.execute("SELECT count(*) FROM traces").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise StoreError(f"{path} is in use. Stop the kernels, proxies and jobs that have it open.") from error
        return 0
    return count
