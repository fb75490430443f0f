"""Several statements as one transaction, in one exchange with the server.

Every call waits for two of these. psycopg's cursors would add a third to each, so this uses its binding of libpq.
"""

from __future__ import annotations

import selectors
from collections.abc import Sequence
from itertools import count
from typing import Any

import psycopg
from psycopg.pq import DiagnosticField, ExecStatus
from psycopg.pq.abc import PGconn, PGresult


class Pipeline:
    def __init__(self, libpq: PGconn) -> None:
        self._libpq, self._numbers = libpq, count()
        #: The name of each statement that the server has prepared.
        self.prepared: dict[str, bytes] = {}

    def run(self, statements: Sequence[tuple[str, Sequence[Any]]]) -> list[int | None]:
        """Gives the first statement's row of whole numbers. After an error, close the connection."""
        libpq = self._libpq
        libpq.enter_pipeline_mode()
        for sql, values in statements:
            if sql not in self.prepared:
                self.prepared[sql] = b"w%d" % next(self._numbers)
                libpq.send_prepare(self.prepared[sql], sql.encode())
            libpq.send_query_prepared(self.prepared[sql], [_spelled(each) for each in values])
        libpq.pipeline_sync()
        first = next(each for each in self._results() if each.status == ExecStatus.TUPLES_OK)
        libpq.exit_pipeline_mode()
        return [int(value) if (value := first.get_value(0, place)) else None for place in range(first.nfields)]

    def _results(self) -> list[PGresult]:
        libpq, found = self._libpq, list[PGresult]()
        while libpq.flush():
            self._wait(selectors.EVENT_READ | selectors.EVENT_WRITE)
        while True:
            while libpq.is_busy():
                self._wait(selectors.EVENT_READ)
            if (result := libpq.get_result()) is None:
                libpq.consume_input()  # Which raises if the connection is lost.
                continue
            if result.status == ExecStatus.PIPELINE_SYNC:
                return found
            if result.status == ExecStatus.FATAL_ERROR:
                state = result.error_field(DiagnosticField.SQLSTATE)
                said = result.error_field(DiagnosticField.MESSAGE_PRIMARY) or result.error_message
                kind = psycopg.errors.lookup(state.decode()) if state else psycopg.OperationalError
                raise kind(said.decode(errors="replace"))
            found.append(result)

    def _wait(self, events: int) -> None:
        with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
            selector.register(self._libpq.socket, events)
            selector.select()
        self._libpq.consume_input()


def _spelled(value: Any) -> bytes | None:
    if isinstance(value, bytes):
        return b"\\x" + value.hex().encode()
    return None if value is None else str(value).encode()
