"""The store's formats, and the scripts that lead from each to the next."""

from __future__ import annotations

import sqlite3
from pathlib import Path

from workbench.core.errors import StoreError

#: A folder of scripts for each version. A released folder never changes: add the next one.
FOLDERS = sorted((Path(__file__).parent / "schema").glob("[0-9]*"))
VERSION = len(FOLDERS)


def script(version: int) -> str:
    return "\n".join(each.read_text("utf-8") for each in sorted(FOLDERS[version - 1].glob("*.sql")))


def migrate(connection: sqlite3.Connection, to: int = VERSION) -> None:
    for version in range(connection.execute("PRAGMA user_version").fetchone()[0] + 1, to + 1):
        connection.executescript(f"BEGIN IMMEDIATE;\n{script(version)}\nPRAGMA user_version = {version}; COMMIT;")


def refuse_newer(place: object, version: int) -> int:
    if version > VERSION:
        raise StoreError(
            f"{place} was written by a newer version of the workbench (store format {version}; this one "
            f"reads up to {VERSION}). It was left untouched. Upgrade the workbench to open it."
        )
    return version
