"""Making a backup of a workspace's store, and restoring one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import PathLike, Services
from workbench.config.workspace import Workspace
from workbench.core.errors import UsageError

if TYPE_CHECKING:
    from workbench.store.backup import Backup


def backup(services: Services, file: PathLike) -> Backup:
    from workbench.store.backup import back_up

    # A job with a mistyped folder would otherwise write an empty backup over a good one.
    if isinstance(services.place, Path) and not services.place.exists():
        raise UsageError(f"There is no store in {services.workspace.home} to back up.")
    return back_up(services.store, services.workspace.state(), Path(file).expanduser())


def restore(file: PathLike, home: PathLike | None, *, replace: bool) -> Backup:
    from workbench.store import backup

    return backup.restore(Path(file).expanduser(), Workspace.find(home).state(), replace=replace)
