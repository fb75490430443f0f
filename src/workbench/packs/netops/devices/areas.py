"""Finding the places that loose wording means, in English or Chinese."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: n for words in (_ORDINALS, _CARDINALS) for n, word in enumerate(words.split(), 1)}
_DIGITS = {**{digit: n for n, digit in enumerate("一二三四五六七八九", 1)}, "两": 2}
_BUILDING = re.compile(r"\b(?:building|bldg|block|tower)[ .-]*([a-z]|\d+)\b|([a-z]|\d+) ?(?:号楼|栋|座|幢)", re.ASCII)
_FLOOR = re.compile(
    r"\b(?:floors?|level|fl|f|l)[ .#-]*(\d{1,3}(?:(?:, ?| and | or )\d{1,3})*)\b"
    r"|(?<!\d)(\d{1,3})(?:st|nd|rd|th)?[ /-]?(?:floor\b|fl?\b|楼|层)",
    re.ASCII,
)
# Words that say nothing of which place is meant.
_FILLER = frozenset(
    {"a", "an", "and", "ap", "at", "in", "of", "on", "the", "area", "building", "floor", "wifi", "wi", "fi"}
)


@dataclass(frozen=True)
class _Place:
    buildings: frozenset[str]
    floors: frozenset[int]
    words: frozenset[str]


def matching(wording: str, locations: Iterable[str], aliases: Mapping[str, str]) -> set[str]:
    """The locations on the floors and in the buildings named, and of those the ones that share the most words."""
    for alias, meaning in aliases.items():
        if alias.casefold() in wording.casefold():
            wording += " , " + meaning
    wanted = _place(wording)
    places = {location: _place(location) for location in set(locations)}
    has_buildings = any(place.buildings for place in places.values())
    shared = {
        location: len(wanted.words & place.words)
        for location, place in places.items()
        if (not wanted.floors or wanted.floors & place.floors)
        and (not wanted.buildings or not has_buildings or wanted.buildings & place.buildings)
    }
    most = max(shared.values(), default=0)
    located = wanted.floors or (wanted.buildings and has_buildings)
    return {location for location, count in shared.items() if count == most and (most or located)}


def names(wording: str, name: str) -> bool:
    """Whether ``wording`` holds ``name`` whole, and not as part of a longer one."""
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", wording, re.ASCII | re.IGNORECASE) is not None


def _place(written: str) -> _Place:
    text = unicodedata.normalize("NFKC", written).casefold().replace("_", " ")
    text = re.sub(r"[一二两三四五六七八九十]+(?=号楼|[楼层栋座幢])", lambda match: str(_chinese_number(match[0])), text)
    text = re.sub(r"[a-z]+", lambda match: str(_NUMBERS.get(match[0], match[0])), text)
    buildings = frozenset(before or after for before, after in _BUILDING.findall(text))
    text = _BUILDING.sub(" ", text)
    floors = frozenset(int(n) for found in _FLOOR.findall(text) for n in re.findall(r"\d+", "".join(found)))
    text = _FLOOR.sub(" ", text)
    pairs = re.findall(r"(?=([\u4e00-\u9fff]{2}))", text)
    return _Place(buildings, floors, frozenset(re.findall(r"[a-z]{2,}|\d{3,}", text) + pairs) - _FILLER)


def _chinese_number(written: str) -> int:
    tens, ten, units = written.rpartition("十")
    return (_DIGITS.get(tens, 1) * 10 if ten else 0) + _DIGITS.get(units[-1:], 0)


def means_everywhere(wording: str) -> bool:
    place = _place(wording)
    everything = re.search(
        r"\b(all|every\w*|whole|network|campus|devices)\b|全|所有|整个|网络|园区", wording.casefold()
    )
    return bool(everything) and not place.floors and not place.buildings
