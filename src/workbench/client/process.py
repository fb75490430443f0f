"""A stdio server's process.

The SDK's own transport hides the process, so it can give neither an exit code, nor a log that stays off the disk, nor
a process id for the reaper. This module does not import the SDK, so a server starts while the SDK is still loading.
"""

from __future__ import annotations

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from workbench.client import reaper
from workbench.client.errors import NotSent
from workbench.client.log import ServerLog
from workbench.config.servers import ServerConfig

if TYPE_CHECKING:
    import psutil

MAX_MESSAGE_BYTES = 64 * 2**20
_EXIT_SECONDS = 1.0
_DRAIN_SECONDS = 0.25
# Enough to find programs, text encodings and the network. The rest, API keys above all, is not a server's business.
_INHERITED = frozenset(
    {
        *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE"),
        *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
        "WORKBENCH_BEHIND_PROXY",
        *("APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE"),
        *("PROGRAMDATA", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE", "WINDIR"),
    }
)


class ServerProcess(asyncio.SubprocessProtocol):
    """Lines in and out. ``ended`` resolves, once the last output is in, to how the server went."""

    def __init__(self, log: ServerLog) -> None:
        self._log = log
        self._partial = bytearray()
        self._loop = asyncio.get_running_loop()
        self.on_line: Callable[[str], None] = lambda line: log.note("stdout", line)
        self.exited = asyncio.Event()
        self.ended: asyncio.Future[str] = self._loop.create_future()
        self.ending = False

    def send(self, line: bytes) -> None:
        if not self._input.is_closing():
            self._input.write(line + b"\n")

    def close_input(self) -> None:
        self._input.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._log.write(data)
            return
        if self.ended.done():
            return
        *lines, rest = data.split(b"\n")
        if lines and self._partial:
            lines[0] = bytes(self._partial) + lines[0]
            self._partial.clear()
        self._partial += rest
        for line in lines:
            self.on_line(line.decode(errors="replace"))
        if len(self._partial) > MAX_MESSAGE_BYTES:
            self._partial.clear()
            self._end(f"sent a message of more than {MAX_MESSAGE_BYTES // 2**20} MB")

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._end_soon()

    def process_exited(self) -> None:
        self.exited.set()
        self._end_soon()

    def connection_lost(self, exc: Exception | None) -> None:
        self._end()

    def _end_soon(self) -> None:
        # A child of the server may hold the pipes open for ever, so the last output is awaited only briefly.
        self.ending = True
        self._loop.call_later(_DRAIN_SECONDS, self._end)

    def _end(self, how: str = "") -> None:
        if self.ended.done():
            return
        self.ending = True
        if self._partial:
            self._log.note("stdout", self._partial.decode(errors="replace"))
        code = self._transport.get_returncode()
        if code is None:
            self.ended.set_result(how or "closed its output")
        else:
            self.ended.set_result(f"exited with code {code}" if code >= 0 else f"was killed by signal {-code}")


@asynccontextmanager
async def running(config: ServerConfig, log: ServerLog, watcher: reaper.Reaper) -> AsyncIterator[ServerProcess]:
    """The server's process. Afterwards nothing that it started is left."""
    argv, env = _launch(config)
    log.mark()
    try:
        transport, process = await asyncio.get_running_loop().subprocess_exec(
            lambda: ServerProcess(log), *argv, env=env, cwd=config.cwd, start_new_session=True
        )
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise NotSent("connection", f'Server "{config.name}" could not run "{config.command}": {reason}.') from None
    pid = transport.get_pid()
    watcher.watch(pid)
    try:
        yield process
    finally:
        members = [] if process.exited.is_set() else reaper.families([pid])
        process.close_input()
        try:
            await _exit_of(process)
        finally:
            await _end_family(pid, members)
            await _exit_of(process)
            transport.close()
            watcher.forget(pid)


async def _end_family(pid: int, members: list[psutil.Process]) -> None:
    try:
        ending = asyncio.get_running_loop().run_in_executor(None, reaper.end, [pid], members)
    except RuntimeError:
        # No thread can be started once the interpreter is exiting.
        reaper.end([pid], members)
    else:
        await ending


async def _exit_of(process: ServerProcess) -> None:
    try:
        await asyncio.wait_for(process.exited.wait(), _EXIT_SECONDS)
    except TimeoutError:
        return


def _launch(config: ServerConfig) -> tuple[list[str], dict[str, str]]:
    env = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    # A kernel's environment is often not activated. A virtual one goes first, as it would if it were.
    folders = [env.get("PATH", os.defpath)]
    folders.insert(0 if sys.prefix != sys.base_prefix else 1, str(Path(sys.executable).parent))
    env |= {"PATH": os.pathsep.join(folders), **config.env}
    if config.cwd and not config.cwd.is_dir():
        raise NotSent("connection", f'Server "{config.name}" has no folder {config.cwd} to run in.')
    if config.command == "workbench":
        # -P: a folder named "workbench" in the workspace must not stand in for the package.
        own = {name: os.environ[name] for name in ("PYTHONPATH", "PYTHONUSERBASE") if name in os.environ}
        return [sys.executable, "-P", "-m", "workbench", *config.args], own | env
    if Path(config.command).name != config.command:
        return [str((config.cwd or Path()) / Path(config.command).expanduser()), *config.args], env
    program = shutil.which(config.command, path=os.pathsep.join([env["PATH"], *folders]))
    if program is None:
        advice = "Install it, or give its full path."
        raise NotSent("connection", f'Server "{config.name}": the command "{config.command}" was not found. {advice}')
    return [program, *config.args], env
