"""Moving a workspace's records into a shared store, or back."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tqdm.auto import tqdm

from workbench.app.services import Services
from workbench.config.key import KEY_FILE, KEY_VARIABLE, given_key, team_key, workspace_key
from workbench.config.store import STORE_VARIABLE, Database, Place
from workbench.config.workspace import Workspace
from workbench.core.errors import UsageError
from workbench.core.rates import counted
from workbench.store import backup, copying
from workbench.store.database import Store
from workbench.store.waiting import all_waiting, waiting_in
from workbench.text.redact import Redactor

OnRows = Callable[[int], object]


@dataclass(frozen=True, repr=False)
class StoreCopy:
    """A finished copy of a store.

    Attributes:
        source: Where it was copied from, with no password.
        target: Where it was copied to.
        traces: How many traces the copy has.
        digest: A hash over every row, which was the same in both.
        outdated: Whether the source was written to meanwhile. The copy has it as it was at the start.
        replaced: The folder to which the workspace's earlier store was moved.
    """

    source: str
    target: str
    traces: int
    digest: str
    outdated: bool = False
    replaced: Path | None = None

    def __repr__(self) -> str:
        lines = [f"{self.target} has the {counted(self.traces, 'trace')} of {self.source}, and all else in it."]
        lines += [f"Digest of both: {self.digest}"]
        lines += ["The source was written to during the copy. Those records are only there."] * self.outdated
        lines += [f"The store that was here before is in {self.replaced}."] * bool(self.replaced)
        return "\n".join(lines)


def copy_store(services: Services, url: str | None, *, back: bool, replace: bool, progress: bool) -> StoreCopy:
    database = Database.parse(url, "The database") if url else services.place
    if not isinstance(database, Database):
        raise UsageError(f"Give the database's URL, or name it in {STORE_VARIABLE} or [store] url.")
    with tqdm(unit=" rows", leave=False, delay=1, disable=None if progress else True) as bar:
        if back:
            return _to_file(database, services.workspace, bar.update, replace=replace)
        return _to_database(services.workspace, database, bar.update)


def _to_database(workspace: Workspace, database: Database, on_rows: OnRows) -> StoreCopy:
    from workbench.store.shared.shared_store import SharedStore

    if not workspace.store_file.exists():
        raise UsageError(f"There is no store in {workspace.home} to copy.")
    if given_key() not in (None, key := workspace_key(workspace)):
        raise UsageError(
            f"{KEY_VARIABLE} is not the key that this store's placeholders and ledger were made with. "
            "Set it to what workbench store key prints here, which then becomes the team's key."
        )
    with (
        closing(Store(workspace.store_file, Redactor(key))) as source,
        closing(SharedStore(database, source.redactor, for_copy=True)) as target,
        target.lock("copy"),
    ):
        if not target.begin_copy():
            if (digest := copying.digest(target)) != copying.digest(source):
                raise UsageError(f"{database} already has other records. Copy into an empty database.")
            return _report(source.place, target, digest)
        made = _copied(source, target, on_rows)
        target.end_copy()
        return made


def _to_file(database: Database, workspace: Workspace, on_rows: OnRows, *, replace: bool) -> StoreCopy:
    state, file = workspace.state(), workspace.store_file
    with closing(Store(database, Redactor(team_key()))) as source:
        if file.exists() and not replace:
            with closing(Store(file, source.redactor)) as there:
                if (digest := copying.digest(there)) == copying.digest(source) and not copying.is_empty(there):
                    return _report(database, there, digest)
        backup.refuse_to_replace(state, replace=replace)
        draft = workspace.state("copying")
        with closing(Store(draft / file.name, source.redactor)) as target:
            made = _copied(source, target, on_rows)
    (draft / KEY_FILE).touch(mode=0o600)
    (draft / KEY_FILE).write_bytes(source.redactor.key)
    backup.refuse_to_replace(state, replace=replace)
    aside = backup.install(draft, state, "suspended")
    shutil.rmtree(draft)
    return StoreCopy(made.source, str(file), made.traces, made.digest, made.outdated, aside)


def _copied(source: Store, target: Store, on_rows: OnRows) -> StoreCopy:
    before, waiting, kept = source.changes_seen(), all_waiting(source), waiting_in(target)
    digest = copying.copy(source, target, on_rows)
    for name in kept.names():
        kept.erase(name)
    for name, state in (waiting | all_waiting(source)).items():
        kept.put(name, state)
    return _report(source.place, target, digest, outdated=source.changes_seen() != before)


def _report(source: Place, target: Store, digest: str, *, outdated: bool = False) -> StoreCopy:
    return StoreCopy(str(source), str(target.place), copying.trace_count(target), digest, outdated)
