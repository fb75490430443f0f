"""Which batch has a row, and whether that batch is still under way."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.store import owner
from workbench.store.database import Store

# A kernel outlives its batches, so for this process's own it is not enough that the process lives.
_under_way: set[str] = set()


@contextmanager
def holding() -> Iterator[str]:
    """A new holder's name. Its rows are free once the block ends, also when the store cannot be written then."""
    _under_way.add(name := f"{secrets.token_hex(8)} {owner.this_process()}")
    try:
        yield name
    finally:
        _under_way.discard(name)


def is_alive(store: Store, holder: str) -> bool:
    process = holder.partition(" ")[2]
    return holder in _under_way if process == owner.this_process() else not store.is_gone(process)


def is_elsewhere(store: Store, holder: str) -> bool:
    """Whether it ran on another host, such as an earlier container, where its end cannot be seen from here."""
    return not store.can_see(holder.partition(" ")[2])
