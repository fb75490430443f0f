"""The workbench that a worker makes from the caller's."""

from __future__ import annotations

import asyncio
import atexit
import secrets
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.app.services import Services
from workbench.config.servers import ServerConfig
from workbench.config.settings import Settings
from workbench.config.store import Database
from workbench.config.workspace import Workspace
from workbench.store import transfer
from workbench.text.redact import Redactor

if TYPE_CHECKING:
    from workbench.models.base import Model

_guard = threading.Lock()
_open: dict[str, WorkerServices] = {}


@dataclass(frozen=True)
class Blueprint:
    """All that a worker needs to apply the caller's policy. It holds the servers' secrets."""

    id: str
    #: The shared store. With none, the worker has a store of its own, and hands back what it recorded.
    database: Database | None
    key: bytes = field(repr=False)
    files: dict[str, bytes] = field(repr=False)
    servers: dict[str, ServerConfig] = field(repr=False)
    secrets: list[str] = field(repr=False)

    @classmethod
    def of(cls, services: Services) -> Blueprint:
        workspace, hidden = services.workspace, sorted(services.redactor.secrets)
        paths = [workspace.settings_file, *workspace.skills_folder.glob("*")]
        files = {path.relative_to(workspace.home).as_posix(): path.read_bytes() for path in paths if path.is_file()}
        database = services.place if isinstance(services.place, Database) else None
        return cls(secrets.token_hex(8), database, services.key, files, dict(services.servers), hidden)


class WorkerServices(Services):
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint, self._folder = blueprint, tempfile.TemporaryDirectory(prefix="workbench-")
        for name, content in blueprint.files.items():
            (path := Path(self._folder.name, name)).parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        workspace = Workspace.find(self._folder.name)
        super().__init__(workspace, Settings.load(workspace.settings_file), blueprint.servers)
        self.place, self.key = blueprint.database or workspace.store_file, blueprint.key
        #: How many tasks are using it.
        self.tasks = 0
        #: Held by a task, so that all that a store of the worker's own holds is that task's.
        self.turn = nullcontext() if blueprint.database else threading.Lock()
        self.models: dict[str, Model] = {}

    def close(self) -> None:
        while self.models:
            self.loop.run(self.models.popitem()[1].close)
        super().close()
        self._folder.cleanup()

    @cached_property
    def redactor(self) -> Redactor:
        redactor = super().redactor
        redactor.add_secrets(self._blueprint.secrets)
        return redactor


@contextmanager
def services_for(blueprint: Blueprint, rollouts: transfer.Tables | None = None) -> Iterator[WorkerServices]:
    """It stays open between tasks. One that another run left behind is closed."""
    with _guard:
        if blueprint.id not in _open:
            _close(list(_open))
            _open[blueprint.id] = WorkerServices(blueprint)
        services = _open[blueprint.id]
        # Tasks may run side by side, and must not each make these.
        _ = services.loop, services.gateway
        services.tasks += 1
    try:
        with services.turn:
            if rollouts is not None:
                transfer.set_rollouts(services.store, rollouts)
                services.gateway.rollouts.version = -1
            yield services
    finally:
        with _guard:
            services.tasks -= 1


async def release(blueprint_id: str) -> None:
    """Runs on the worker's event loop, so it must not wait for a task. A busy workbench is left to the next run."""

    def close() -> None:
        with _guard:
            _close([blueprint_id])

    await asyncio.to_thread(close)


def _close(ids: list[str]) -> None:
    for each in ids:
        if each in _open and not _open[each].tasks:
            _open.pop(each).close()


@atexit.register
def _close_all() -> None:
    while _open:
        _open.popitem()[1].close()
