"""The unredacted state of the runs that wait for a person, each under a name that is fit for a file."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from workbench.store.cipher import Cipher
from workbench.store.database import Statements, Store, upsert


class WaitingFiles:
    """Beside a store's file, and readable by its owner alone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, name: str, state: bytes) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        draft = self._folder / f"{name}.new"
        draft.touch(mode=0o600)
        draft.write_bytes(state)
        draft.replace(draft.with_suffix(".json"))

    def get(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self._folder / f"{name}.json").read_bytes()
        return None

    def erase(self, name: str) -> None:
        (self._folder / f"{name}.json").unlink(missing_ok=True)

    def names(self) -> list[str]:
        return sorted(path.stem for path in self._folder.glob("*.json"))


class WaitingRows:
    """In a shared store, encrypted. Each has a key of its own, so one run's state cannot be passed off as another's."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, name: str, state: bytes) -> None:
        self._store.write(
            Statements([(upsert("suspended", "name", "state"), (name, self._cipher(name).sealed(state)))])
        )

    def get(self, name: str) -> bytes | None:
        found = self._store.query("SELECT state FROM suspended WHERE name = ?", [name])
        return self._cipher(name).opened(found[0][0]) if found else None

    def erase(self, name: str) -> None:
        self._store.write(Statements([("DELETE FROM suspended WHERE name = ?", [name])]))

    def names(self) -> list[str]:
        return [name for (name,) in self._store.query("SELECT name FROM suspended ORDER BY name")]

    def _cipher(self, name: str) -> Cipher:
        return Cipher(self._store.redactor.key, f"waiting run {name}")


def waiting_in(store: Store) -> WaitingFiles | WaitingRows:
    return WaitingFiles(store.place.with_name("suspended")) if isinstance(store.place, Path) else WaitingRows(store)


def all_waiting(store: Store) -> dict[str, bytes]:
    waiting = waiting_in(store)
    return {name: state for name in waiting.names() if (state := waiting.get(name)) is not None}
