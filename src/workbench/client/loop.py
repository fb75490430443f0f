"""The one background event loop, which keeps connections alive between cells.

It is not anyio's ``BlockingPortal``, which cancels through a cancel scope: that raises again at every await, so a
stopped run could not wait for its own tasks to record how they ended. A portal also ends for good when one of its
tasks raises ``SystemExit`` or ``KeyboardInterrupt``, and its cancelled future does not say when the clean-up is over.
"""

from __future__ import annotations

import asyncio
import atexit
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Generic, TypeVar

from workbench.core.errors import WorkbenchError
from workbench.core.loop_thread import LOOP_THREAD

T = TypeVar("T")

_CLEAN_UP_SECONDS = 3.0
# An interrupt that arrives with no signal (Windows, ``interrupt_main``) is seen only between waits.
_WAKE_SECONDS = 0.1


class _Job(Generic[T]):
    """A coroutine that a thread waits for. A bare lock is the cheapest way to wake that thread."""

    __slots__ = ("ended", "last_words", "task")
    task: asyncio.Task[T]

    def __init__(self) -> None:
        self.ended = threading.Lock()
        self.ended.acquire()
        #: The notes on its cancellation, such as of a write that was under way.
        self.last_words: list[str] = []

    def begin(self, coroutine: Coroutine[Any, Any, T]) -> None:
        self.task = asyncio.get_running_loop().create_task(coroutine)
        self.task.add_done_callback(self._end)

    def cancel(self) -> None:
        if hasattr(self, "task"):
            self.task.cancel()

    def _end(self, task: asyncio.Task[T]) -> None:
        try:
            task.exception()  # Marks it as seen: after an interrupt nobody else will look.
        except asyncio.CancelledError as cancelled:
            self.last_words = getattr(cancelled, "__notes__", [])
        self.ended.release()


class Loop:
    """Starts on first use, and again after ``close``. Work runs in a copy of its caller's context variables."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None

    def run(self, function: Callable[..., Coroutine[Any, Any, T]], *args: Any) -> T:
        """Wait for ``function(*args)``. An interrupt cancels it, gives it a moment to clean up, and goes on up."""
        loop, thread = self._running or self._start()
        if threading.get_ident() == thread.ident:
            raise WorkbenchError("A callback cannot call the workbench that is running it: it would wait for itself.")
        job: _Job[T] = _Job()
        try:
            loop.call_soon_threadsafe(job.begin, function(*args))
            while not job.ended.acquire(timeout=_WAKE_SECONDS):
                if not thread.is_alive():
                    raise WorkbenchError("The workbench was closed, or belongs to another process.")
        except BaseException as error:
            if thread.is_alive():
                loop.call_soon_threadsafe(job.cancel)
                job.ended.acquire(timeout=_CLEAN_UP_SECONDS)
            for note in job.last_words:
                error.add_note(note)
            raise
        if job.task.cancelled():
            raise WorkbenchError("The work was cancelled before it ended.")
        return job.task.result()

    def submit(self, function: Callable[..., Coroutine[Any, Any, T]], *args: Any) -> Future[T]:
        """Start ``function(*args)``. Cancelling the future cancels it."""
        loop, _ = self._running or self._start()
        return asyncio.run_coroutine_threadsafe(function(*args), loop)

    def close(self) -> None:
        """Cancel what still runs, and end the thread."""
        with self._lock:
            running, self._running = self._running, None
        if running:
            atexit.unregister(self.close)
            loop, thread = running
            loop.call_soon_threadsafe(loop.stop)
            if thread is not threading.current_thread():
                thread.join(3 * _CLEAN_UP_SECONDS)

    def _start(self) -> tuple[asyncio.AbstractEventLoop, threading.Thread]:
        with self._lock:
            if self._running is None:
                # Jupyter sets a policy on Windows whose loops cannot start processes.
                loop: asyncio.AbstractEventLoop = getattr(asyncio, "ProactorEventLoop", asyncio.new_event_loop)()
                thread = threading.Thread(target=_serve, args=(loop,), name=LOOP_THREAD, daemon=True)
                thread.start()
                self._running = loop, thread
                atexit.register(self.close)
            return self._running


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    try:
        while True:
            # asyncio lets these two out of the loop. The task holds them too, so they still reach its caller.
            with suppress(SystemExit, KeyboardInterrupt):
                loop.run_forever()
                break
        if tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            loop.run_until_complete(asyncio.wait(tasks, timeout=2 * _CLEAN_UP_SECONDS))
        loop.run_until_complete(loop.shutdown_asyncgens())
    finally:
        loop.close()
