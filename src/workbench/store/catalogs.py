"""Every catalog that was seen, with each tool's definition stored once."""

from __future__ import annotations

from workbench.core import clock
from workbench.core.catalog import Catalog, Tool
from workbench.core.errors import UsageError
from workbench.core.jsontext import content_hash, dumps, loads
from workbench.store.database import LISTED, Db, Store


class Catalogs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def save(self, catalog: Catalog, seen_at: float | None = None) -> None:
        now = seen_at or clock.now()

        def change(db: Db) -> None:
            seen = (
                "UPDATE catalogs SET first_seen = min(first_seen, ?1), last_seen = max(last_seen, ?1) WHERE hash = ?2"
            )
            if db.execute(seen, (now, catalog.hash)).rowcount:
                return
            definitions = {content_hash(each): dumps(each) for each in catalog.definitions()}
            db.executemany(
                "INSERT INTO tool_definitions VALUES (?, ?) ON CONFLICT DO NOTHING",
                [(key, self._store.redactor.secrets_only(text)) for key, text in definitions.items()],
            )
            db.execute("INSERT INTO catalogs VALUES (?, ?, ?, ?)", (catalog.hash, dumps(list(definitions)), now, now))

        self._store.write(change)

    def get(self, catalog_hash: str) -> Catalog:
        if not (listed := self._store.query("SELECT tools FROM catalogs WHERE hash = ?", (catalog_hash,))):
            raise UsageError(f'The store has no catalog "{catalog_hash}".')
        found = dict(self._store.query(f"SELECT hash, definition FROM tool_definitions WHERE hash {LISTED}", listed[0]))
        return Catalog(Tool.from_definition(loads(found[key])) for key in loads(listed[0][0]) if key in found)

    def history(self) -> list[tuple[str, float, float]]:
        """Hash, first seen and last seen of each catalog, by when it was first seen."""
        return self._store.query("SELECT hash, first_seen, last_seen FROM catalogs ORDER BY first_seen")
