"""Ending a server with everything that it started, also when the workbench itself is killed.

A killed kernel runs no clean-up, and a busy server never notices that its input has closed. So this file also runs as
a small program beside the workbench: it is told which servers live, and ends them when its parent is gone. It imports
nothing of the package, which keeps it small.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_GRACE_SECONDS = 1.0


def families(leaders: Collection[int]) -> list[psutil.Process]:
    """These processes and their descendants, some of which may have left the process group."""
    import psutil

    found = []
    for leader in leaders:
        with suppress(psutil.Error):
            process = psutil.Process(leader)
            found += [process, *process.children(recursive=True)]
    return found


def end(leaders: Collection[int], members: Collection[psutil.Process]) -> None:
    """Ask the process groups and their known members to stop; kill what is left a moment later."""
    import psutil

    def send(number: int) -> bool:
        reached = False
        for member in members:
            with suppress(psutil.Error):
                if member.is_running() and member.status() != psutil.STATUS_ZOMBIE:
                    reached = True
                    if number:
                        member.send_signal(number)
        if sys.platform != "win32":
            for leader in leaders:
                with suppress(OSError):
                    os.killpg(leader, number)
                    reached = True
        return reached

    deadline = time.monotonic() + _GRACE_SECONDS
    alive = send(signal.SIGTERM)
    while alive and time.monotonic() < deadline:
        time.sleep(0.02)
        alive = send(0)
    if alive:
        send(getattr(signal, "SIGKILL", signal.SIGTERM))


class Reaper:
    """The workbench's side. The program runs only while there is a server to watch."""

    def __init__(self) -> None:
        self._leaders: set[int] = set()
        self._program: subprocess.Popen[bytes] | None = None

    def watch(self, leader: int) -> None:
        self._leaders.add(leader)
        if self._program is None or self._program.poll() is not None:
            self._dismiss()
            # Its own session: Jupyter interrupts and kills a kernel's whole process group.
            self._program = subprocess.Popen(
                [sys.executable, "-P", __file__, str(os.getpid())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                start_new_session=True,
            )
        self._tell()

    def forget(self, leader: int) -> None:
        self._leaders.discard(leader)
        if self._leaders:
            self._tell()
        else:
            self._dismiss()

    def _tell(self) -> None:
        if self._program and self._program.stdin:
            with suppress(OSError):
                self._program.stdin.write(" ".join(map(str, self._leaders)).encode() + b"\n")

    def _dismiss(self) -> None:
        if self._program:
            with self._program as program:
                program.kill()
            self._program = None


def _watch(parent: int) -> None:
    leaders: list[int] = []

    def read() -> None:
        for line in sys.stdin:
            leaders[:] = map(int, line.split())

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    # Input ends when the parent dies, unless a process forked from it still holds the pipe.
    while True:
        reader.join(1.0)
        if not reader.is_alive() or (sys.platform != "win32" and os.getppid() != parent):
            break
    end(leaders, families(leaders))
    os._exit(0)


if __name__ == "__main__":
    _watch(int(sys.argv[1]))
