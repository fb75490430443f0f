"""A second process that assembles and writes one batch of an import while the first reads the next.

A thread would share the interpreter's lock with the reader. ``multiprocessing`` would run the user's script again.
"""

from __future__ import annotations

import gc
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import IO, Any, cast

from workbench.core.errors import StoreError
from workbench.exchange.merging import Batch, Merger, Tally
from workbench.exchange.pieces import Piece, values_of
from workbench.store.database import Store

_GONE = "The process that was writing the import ended early. Import the file again to add the rest."
_STARTED = b"the writer has started\n"


class MergerProcess:
    def __init__(self, store: Store, file_name: str, tally: Tally) -> None:
        # Its own session keeps an interrupt from it. It ends with its input, so also when this process is killed.
        self._program = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | {"PYTHONPATH": os.pathsep.join(each for each in sys.path if each and isinstance(each, str))},
            start_new_session=True,
        )
        self._input, self._output = cast(IO[bytes], self._program.stdin), cast(IO[bytes], self._program.stdout)
        self._send((store.place, store.redactor, store.lock_wait, file_name, tally))

    def has_started(self) -> bool:
        """Ask once, before the first ``write``. Whatever Python's start-up files printed is passed over."""
        return any(line.endswith(_STARTED) for line in self._output)

    def write(self, batch: Batch, shared: Mapping[str, str]) -> None:
        # Pickled twice, so that neither process waits while the other packs or unpacks it.
        pickler = pickle.Pickler(packed := io.BytesIO())
        # A batch has no cycles, and looking out for them is most of a pickler's work.
        pickler.fast = True
        pickler.dump(({key: list(map(values_of, pieces.values())) for key, pieces in batch.items()}, shared))
        self.wait()
        self._send(packed.getvalue())

    def wait(self) -> Tally:
        """The counts, once the last batch is written. Call it once after each ``write``."""
        try:
            answer: Tally | StoreError = pickle.load(self._output)
        except EOFError:
            raise StoreError(_GONE) from None
        if isinstance(answer, StoreError):
            raise answer
        return answer

    def close(self) -> None:
        self._program.communicate()

    def _send(self, value: Any) -> None:
        # If the process is gone, the next ``wait`` says so.
        with suppress(BrokenPipeError):
            pickle.dump(value, self._input)
            self._input.flush()


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    def answer(value: Any) -> None:
        pickle.dump(value, answers)
        answers.flush()

    place, redactor, lock_wait, file_name, tally = pickle.load(requests)
    answers.write(_STARTED)
    try:
        with closing(Store(place, redactor, lock_wait)) as store:
            store.expect_bulk()
            merger = Merger(store, file_name, tally)
            while True:
                answer(merger.tally)
                listed, shared = pickle.loads(pickle.load(requests))
                merger.write(
                    {key: {each[1]: Piece(*each) for each in pieces} for key, pieces in listed.items()}, shared
                )
                gc.collect(0)
    except StoreError as error:
        answer(error)


if __name__ == "__main__":
    # Rows hold no cycles, so one collection after a batch does the work of hundreds during it.
    gc.disable()
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), open(1, "wb") as output:
        _serve(sys.stdin.buffer, output)
