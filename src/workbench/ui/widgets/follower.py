"""Keeping an open view current with what other people and processes write to the store."""

from __future__ import annotations

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress

from workbench.core.errors import WorkbenchError
from workbench.store.database import Store
from workbench.store.reviews import Reviews
from workbench.ui.widgets.live import Live

POLL_SECONDS = 1.0
#: A kernel never learns that an output was cleared, so only this many of the newest views of a kind keep reading.
MAX_LIVE = 4
#: Without a write, a period still moves on, processes still die and a queue's items come back.
_STALE_SECONDS = 60.0
#: After a reading, rest this many times as long as it took. A colleague's work ends the rest.
_REST = 10

_live: defaultdict[type, deque[Follower]] = defaultdict(deque)
_log = logging.getLogger(__name__)


class Follower(Live):
    """A view that, once it is displayed, reads the store again whenever another connection has written to it."""

    _followed: tuple[Store, Callable[[], bool]] | None = None
    _thread: threading.Thread | None = None

    def catch_up(self) -> None:
        """Show the store as it is now, without disturbing the person. It is called on a thread of its own."""
        raise NotImplementedError

    def say_behind(self, why: str) -> None:
        """Say why what is shown may be out of date; with no text, stop saying so."""
        raise NotImplementedError

    def follow_store(self, store: Store, wanted: Callable[[], bool]) -> None:
        self._followed, self._stop = (store, wanted), threading.Event()

    def start_following(self) -> None:
        if not self._followed or self._thread:
            return
        live = _live[next(each for each in type(self).__mro__ if Follower in each.__bases__)]
        live.append(self)
        if len(live) > MAX_LIVE:
            live.popleft()._stop.set()
        self._thread = threading.Thread(target=self._watch, args=self._followed, name="workbench-view", daemon=True)
        self._thread.start()

    def stop_following(self) -> None:
        """Waits for a reading that is under way, so that the store can be closed afterwards."""
        if self._followed:
            self._stop.set()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()

    def leave(self) -> None:
        """Its workbench is closing."""
        self.stop_following()
        with suppress(WorkbenchError):
            self._give_back()

    def _give_back(self) -> None:
        """Return what a queue has handed to this view."""

    def _ipython_display_(self) -> None:
        super()._ipython_display_()
        self.start_following()

    def _watch(self, store: Store, wanted: Callable[[], bool]) -> None:
        seen: object = None
        work: object = None
        read_at, took, failing = time.monotonic(), 0.0, False
        while not self._stop.wait(POLL_SECONDS) and wanted():
            began = time.monotonic()
            try:
                version = store.changes_seen()
                if version == seen and began - read_at < _STALE_SECONDS:
                    continue
                latest = Reviews(store).latest_work()
                if began - read_at < took * (_REST if latest == work else 1):
                    continue
                self.catch_up()
                seen, work, read_at = version, latest, time.monotonic()
                took = read_at - began
                if failing:
                    self.say_behind("")
                failing = False
            except WorkbenchError as error:
                seen, failing = None, True
                self.say_behind(f"This may be out of date, until the store answers again. {error}")
            except Exception:
                _log.exception("%r stopped updating", self)
                break
        self.say_behind("This view no longer updates. Run its cell again.")
