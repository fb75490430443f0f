"""Grouping the listings that are one item, by MinHash: each is compared with a few others, not with all."""

from __future__ import annotations

import random
import re
import zlib
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from workbench.core.jsontext import Json
from workbench.packs.brand.listings import MAX_IMAGES
from workbench.packs.brand.names.folding import fold, skeleton, squeeze

_SIMILAR = 0.7
_BANDS, _ROWS = 16, 4
_COMPARED_IN_A_BUCKET = 8
_LONGEST = 2000
_MULTIPLIERS = np.frombuffer(random.Random(0).randbytes(8 * _BANDS * _ROWS), "<u8")[:, None] | np.uint64(1)
#: What shops add when they copy a listing: 【包邮】, [NEW].
_BADGE = re.compile(r"【[^】]{0,12}】|\[[^\]]{0,20}\]")
_NUMBER = re.compile(r"(?<![a-z])\d+|\d+(?![a-z])")


def masters(listings: list[Json], standing: Callable[[Json], Hashable]) -> list[Json]:
    """One record an item, the most relisted first.

    Listings are other items when their titles have other numbers or their ``standing`` differs, however alike they are.
    """
    groups: list[tuple[set[int], list[Json]]] = []
    buckets: dict[Hashable, list[int]] = {}
    for listing in listings:
        text = listing["text"][:_LONGEST].replace(listing["seller"], "")
        shingles = _shingles(squeeze(skeleton(_BADGE.sub("", text))) or " ".join(listing["images"]) or listing["url"])
        identity = standing(listing), frozenset(_NUMBER.findall(fold(_BADGE.sub("", listing["title"]))))
        keys = [(identity, band) for band in _bands(shingles)]
        near = sorted({index for key in keys for index in buckets.get(key, ())})
        same = next((index for index in near if _similarity(shingles, groups[index][0]) >= _SIMILAR), None)
        if same is not None:
            groups[same][1].append(listing)
            continue
        for key in keys:
            bucket = buckets.setdefault(key, [])
            bucket[:] = [*bucket[1 - _COMPARED_IN_A_BUCKET :], len(groups)]
        groups.append((shingles, [listing]))
    return sorted((_master(copies) for _, copies in groups), key=lambda master: -len(master["listings"]))


def _shingles(text: str) -> set[int]:
    return {zlib.crc32(text[at : at + 3].encode()) for at in range(max(1, len(text) - 2))}


def _bands(shingles: set[int]) -> Iterator[bytes]:
    signature = (_MULTIPLIERS * np.fromiter(shingles, np.uint64)).min(axis=1)
    return (band.tobytes() for band in signature.reshape(_BANDS, _ROWS))


def _similarity(one: set[int], other: set[int]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared)


def _master(copies: list[Json]) -> Json:
    """The most viewed copy stands for the item, with the reach of them all."""
    kept = ("id", "title", "seller", "platform", "url", "price", "views", "sales", "posted_at")
    return {
        **max(copies, key=lambda copy: copy["views"] or 0),
        "images": list(dict.fromkeys(image for copy in copies for image in copy["images"]))[:MAX_IMAGES],
        "views": sum(copy["views"] or 0 for copy in copies),
        "sales": sum(copy["sales"] or 0 for copy in copies),
        "sellers": list(dict.fromkeys(copy["seller"] for copy in copies if copy["seller"])),
        "listings": [{name: copy[name] for name in kept} for copy in copies],
    }
