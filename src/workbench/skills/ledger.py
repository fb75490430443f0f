"""The ledger of writes, which makes each write of a batch's row happen once however often the row is run.

A write is known by its row, its tool and its arguments. One run at a time has a row, and claims each write before it
sends it. A later run of the row takes the result of a write that was made, and is held up by one with no answer.
"""

from __future__ import annotations

import hmac
import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from workbench.core.errors import StoreError, UsageError
from workbench.core.jsontext import Json, content_hash, dumps, encoded, loads
from workbench.gateway.writes import UNKNOWN_WORDS, Earlier, Write
from workbench.skills import holders
from workbench.skills.edited_rows import EditedRows
from workbench.skills.released_batches import same_arguments
from workbench.skills.skill import Skill
from workbench.store.cipher import Cipher
from workbench.store.database import Store
from workbench.store.ledger import Entry, LedgerRecords, RowRun
from workbench.store.rows import stored_value
from workbench.store.traces import Traces


def write_id(trace_id: str, step: int) -> str:
    return content_hash([trace_id, step])[:12]


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store, self.records = store, LedgerRecords(store)
        self._key = store.redactor.key
        self._cipher = Cipher(self._key, "ledger results")
        #: For each call, the rows that have made it and may have been corrected since.
        self._corrected: dict[str | None, list[str]] = defaultdict(list)
        self._edited: EditedRows | None = None

    def hashed(self, value: Any) -> str:
        """Keyed, so that a phone number cannot be found from the hash by trying them all."""
        return hmac.digest(self._key, encoded(_plain(value), sort=True), "sha256").hex()[:32]

    def is_held(self, row: RowRun) -> bool:
        """Whether the row's latest run is still under way."""
        trace = Traces(self._store).brief(row.trace_id)
        if trace and trace.status != "running":
            return False
        return holders.is_alive(self._store, row.holder) if row.holder else trace is not None

    def expect_corrections(self, skill: Skill, table: Mapping[str, Json]) -> None:
        """A row that did not complete, and is not in this table, may be in it with a cell corrected."""
        self._edited = EditedRows(self._store, skill, table)
        for row in self.records.unfinished_rows(skill.name):
            if row.key not in table and not self.is_held(row):
                for call in {entry.call for entry in self.records.of_row(row.key)}:
                    self._corrected[call].append(row.key)

    def resuming(self, trace_id: str, *, with_input: bool) -> bool:
        """Whether this waiting trace is the run of a row. From now on, its status says whether it has the row."""
        with self._store.transaction():
            if row := self.records.row_of(trace_id):
                self.records.put_row(row._replace(holder=None, cells=None if with_input else row.cells))
        return row is not None

    # What a run asks.

    async def recall(self, write: Write) -> Earlier | None:
        return await self._store.aside(self._recall, write)

    async def claim(self, write: Write) -> bool:
        return await self._store.aside(self._claim, write)

    async def settle(self, write: Write, made: bool, result: Any) -> None:
        self._settle(write_id(write.trace_id, write.step), made, result)
        await self._store.confirmed()

    def _recall(self, write: Write) -> Earlier | None:
        with self._store.transaction():
            if (row := self.records.row_of(write.trace_id)) is None:
                return None
            if same := self._same(row.key, write) or self._before_correction(row.key, write):
                self.records.use(same, write.trace_id)
                return self._standing_for(same)
            if held := self._before_edit(row.key, write):
                return held
            # The step has written already, with arguments that change from run to run, such as the time.
            other = next(
                (each for each in self.records.at(row.key, write.place) if each.used_by != write.trace_id), None
            )
        if other is None or not other.made:
            return other and self._standing_for(other)
        words = (
            f"Not sent: this step has already called {other.tool} for this row, with other arguments, in "
            f"{_where(other)}. If this call is wanted too, run the row with fresh=True."
        )
        return Earlier(other.trace_id, other.step, words, made=False)

    def _claim(self, write: Write) -> bool:
        arguments = dumps(stored_value(write.arguments, self._store.redactor))
        with self._store.transaction():
            if row := self.records.row_of(write.trace_id):
                what = write_id(write.trace_id, write.step), self._call(write), write.place, write.tool
                self.records.add(
                    Entry(row.key, *what, write.trace_id, write.step, time.time(), False, write.trace_id, arguments)
                )
        return row is not None

    # What a person asks.

    def unknown(self) -> list[Entry]:
        """The writes that were sent, and whose answer nobody waits for any more."""
        Traces(self._store).settle()
        unanswered = self.records.unanswered()
        return [each for each in unanswered if not ((row := self.records.row_of(each.trace_id)) and self.is_held(row))]

    def decide(self, id: str, made: bool, result: Any) -> None:
        with self._store.transaction():
            entry = next((each for each in self.unknown() if each.id == id), None)
            if entry is None:
                raise UsageError(f'No write "{id}" has an unknown outcome. wb.unknown_writes() lists those that have.')
            self._settle(id, made, result)
            # The row may have waited for days. Its other writes must not be forgotten before it is run again.
            self.records.renew(entry.row_key, time.time())

    def sealed(self, result: Any) -> bytes:
        return self._cipher.sealed(encoded(result))

    def result_of(self, entry: Entry) -> Any:
        try:
            return entry.result and loads(self._cipher.opened(entry.result))
        except ValueError:
            raise StoreError(f"The ledger's record of the write in {_where(entry)} is damaged.") from None

    def _settle(self, id: str, made: bool, result: Any) -> None:
        if made:
            self.records.mark_made(id, self.sealed(result))
        else:
            self.records.remove(id)

    def _call(self, write: Write) -> str:
        # A skill may pass on the id of its own run, which is new each time.
        return self.hashed([write.tool, loads(dumps(write.arguments).replace(write.trace_id, ""))])

    def _same(self, row_key: str, write: Write) -> Entry | None:
        """Each earlier write stands for one call of a run, so a row that means to make a call twice still does."""
        found = self.records.unused(row_key, self._call(write), write.trace_id)
        found += [
            each
            for each in self.records.unused(row_key, None, write.trace_id)
            if same_arguments(each, write, self._key)
        ]
        return min(found, key=lambda each: each.place != write.place, default=None)

    def _before_correction(self, row_key: str, write: Write) -> Entry | None:
        call = self._call(write)
        for before in self._corrected.get(call, ()):
            own = {each.place: each.call for each in self.records.of_row(row_key)}
            theirs = self.records.of_row(before)
            # Two rows that have made different writes at one step are not one row.
            if all(own.get(each.place, each.call) == each.call for each in theirs) and (
                same := next((each for each in theirs if each.call == call), None)
            ):
                return self.records.pass_on(same, row_key)
        return None

    def _before_edit(self, row_key: str, write: Write) -> Earlier | None:
        call = self._call(write)
        former = self._edited and self._edited.former(row_key, call)
        if not former or not (same := next(iter(self.records.unused(former, call, write.trace_id)), None)):
            return None
        words = (
            f"Not sent: the same call of {same.tool} was sent in {_where(same)}, for a row that differs from this one "
            "only in what is read. If this is another row, and the call is wanted again, run it with fresh=True."
        )
        return Earlier(same.trace_id, same.step, words, made=False)

    def _standing_for(self, entry: Entry) -> Earlier:
        if entry.made:
            words = f"Not repeated: this write was already made in {_where(entry)}."
            return Earlier(entry.trace_id, entry.step, words, True, self.result_of(entry))
        words = (
            f"{UNKNOWN_WORDS} {entry.tool} may already have written in {_where(entry)}, so it was not repeated. "
            f'Check, then say which: wb.settle_write("{entry.id}", made=True), or made=False to have it sent again.'
        )
        return Earlier(entry.trace_id, entry.step, words, made=False)


def _where(entry: Entry) -> str:
    return f"trace {entry.trace_id[:8]}, step {entry.step}"


def _plain(value: Any) -> Any:
    """5.0 and 5 are one number in JSON."""
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
