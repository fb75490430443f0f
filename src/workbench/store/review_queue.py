"""Handing the items of a review to several people, so that each gets different ones."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import islice

from workbench.config.review import ReviewSettings
from workbench.core import clock
from workbench.store.database import Store

#: Who has rated each of these items. None for one that needs no more ratings, whatever the overlap.
Raters = Callable[[Sequence[str]], Mapping[str, Collection[str] | None]]

_AT_ONCE = 200


class ReviewQueue:
    """One person's side of the queue ``name``. An item is theirs until they rate it, or leave it for too long."""

    def __init__(self, store: Store, name: str, person: str, settings: ReviewSettings, raters: Raters) -> None:
        self._store, self._name, self._person, self._settings, self._raters = store, name, person, settings, raters

    def rated_twice(self, item: str) -> bool:
        """It follows from the id alone, so that everyone agrees on it and no rater's word has a bearing on it."""
        lot = int.from_bytes(blake2b(item.encode(), digest_size=6, person=b"overlap").digest())
        return lot < self._settings.overlap * 2**48

    def open_among(self, items: Iterable[str], raters: Mapping[str, Collection[str] | None]) -> Iterator[str]:
        """Those that this person could be handed now."""
        holders = self.holders()
        for item in items:
            if item not in raters and item not in holders:
                yield item
                continue
            rated = raters.get(item, ())
            if rated is None or self._person in rated:
                continue
            held = holders.get(item, ())
            others = {*rated, *held} - {self._person}
            # Someone with a larger overlap may have taken it too, which must not take it away from its holder.
            needed = len(rated if self._person in held else others)
            if not needed or (needed == 1 and self.rated_twice(item)):
                yield item

    def own_first(self, items: Iterable[str]) -> list[str]:
        """What this person holds already comes first, so that running a cell again takes no more from the others."""
        own = {item for item, people in self.holders().items() if self._person in people}
        return sorted(items, key=lambda item: item not in own)

    def take(self, items: Iterable[str], most: int) -> list[str]:
        """Hand this person the first of these that are still open."""
        taken: list[str] = []
        remaining = iter(items)
        while len(taken) < most and (some := list(islice(remaining, _AT_ONCE))):
            with self._store.transaction() as db:
                found = list(islice(self.open_among(some, self._raters(some)), most - len(taken)))
                until = clock.now() + self._settings.hold_minutes * 60
                db.executemany(
                    "INSERT INTO handed (queue, item, person, held_until) VALUES (?, ?, ?, ?) "
                    "ON CONFLICT (queue, item, person) DO UPDATE SET held_until = excluded.held_until",
                    [(self._name, item, self._person, until) for item in found],
                )
            taken += found
        return taken

    def done(self, items: Iterable[str]) -> None:
        """Call it in the transaction that stores their ratings."""
        delete = "DELETE FROM handed WHERE queue = ? AND item = ? AND (person = ? OR held_until <= ?)"
        with self._store.transaction() as db:
            db.executemany(delete, [(self._name, item, self._person, clock.now()) for item in items])

    def give_back(self, items: Iterable[str]) -> None:
        update = "UPDATE handed SET held_until = 0 WHERE queue = ? AND item = ? AND person = ?"
        with self._store.transaction() as db:
            db.executemany(update, [(self._name, item, self._person) for item in items])

    def holders(self) -> dict[str, list[str]]:
        """Who holds which item now."""
        select = "SELECT item, person FROM handed WHERE queue = ? AND held_until > ? ORDER BY person"
        found: dict[str, list[str]] = {}
        for item, person in self._store.query(select, [self._name, clock.now()]):
            found.setdefault(item, []).append(person)
        return found


def unfinished(store: Store, name: str) -> set[str]:
    """The items of a queue that someone was handed and has not rated, however long ago."""
    return {row[0] for row in store.query("SELECT item FROM handed WHERE queue = ?", [name])}
