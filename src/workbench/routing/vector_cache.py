"""Vectors kept by the hash of their text: in memory, and in a file that processes share."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

#: Past this many, the memory or the file starts afresh.
MAX_VECTORS = 100_000


class VectorCache:
    """The vectors of one model. The file is a run of fixed-size records, and holds no text."""

    def __init__(self, name: str, width: int) -> None:
        self._name = name
        self._width = width
        self._record = np.dtype([("key", "V16"), ("vector", "<f4", width)])
        self._known: dict[bytes, Vectors] = {}
        self._saved: dict[Path, set[bytes]] = {}
        self._lock = Lock()

    def get(self, texts: Sequence[str], compute: Callable[[list[str]], list[Vectors]], folder: Path | None) -> Vectors:
        """A row a text; ``compute`` is asked for those not seen before."""
        keys = [hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts]
        with self._lock:
            if len(self._known) > MAX_VECTORS:
                self._known.clear()
            file = folder / f"{self._name}.vectors" if folder else None
            if file and file not in self._saved:
                self._load(file)
            new = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}
            self._known.update(zip(new, compute(list(new.values())), strict=True))
            if file and (unsaved := set(keys) - self._saved[file]):
                self._save(file, unsaved)
            return np.array([self._known[key] for key in keys], np.float32).reshape(len(keys), self._width)

    def _load(self, file: Path) -> None:
        self._saved[file] = set()
        with suppress(OSError):
            for record in np.fromfile(file, self._record):
                self._known[bytes(record["key"])] = record["vector"]
                self._saved[file].add(bytes(record["key"]))

    def _save(self, file: Path, keys: set[bytes]) -> None:
        records = np.array([(key, self._known[key]) for key in keys], self._record)
        self._saved[file] |= keys
        # A full or read-only disk costs the next process some time, and no more.
        with suppress(OSError), FileLock(file.with_suffix(".lock")), file.open("ab") as stream:
            whole = os.fstat(stream.fileno()).st_size // self._record.itemsize
            # A process that was killed may have left part of a record.
            stream.truncate(whole * self._record.itemsize if whole < MAX_VECTORS else 0)
            stream.write(records.tobytes())
