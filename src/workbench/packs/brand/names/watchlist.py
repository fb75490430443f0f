"""A list of brands, compiled into every spelling that is looked for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Generic, Literal, TypeVar

from ahocorasick_rs import AhoCorasick, Implementation

from workbench.packs.brand.names import lexicon
from workbench.packs.brand.names.folding import GAP, fold, is_han, pinyin, skeleton, sound_of, sounds, squeeze
from workbench.packs.brand.rules import Brand

T = TypeVar("T")
Form = Literal["name", "shape", "pinyin", "initials", "head", "tail"]

#: From this length a slip is found through the half of the name that it left whole; below it, slips are listed.
_LONG = 8
_SHORTEST_WITH_SLIPS = 4
_MOST_IN_A_DFA = 20_000
_LETTERS = sorted(set(skeleton("abcdefghijklmnopqrstuvwxyz0123456789")))
_PAIRS = {"m": ("rn", "nn", "rr"), "w": ("vv",), "d": ("ci", "di"), "k": ("ic", "ik"), "b": ("ib",), "h": ("ih",)}


@dataclass(frozen=True, slots=True)
class Spelling:
    """One way to write one name of a brand."""

    brand: Brand
    #: The name or alias as the user wrote it.
    name: str
    #: The name folded, with no gaps, and the same as a skeleton.
    folded: str
    skeleton: str
    chinese: bool
    form: Form = "name"


class Patterns(Generic[T]):
    """Strings found in one pass, each with what it stands for."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        meanings: dict[str, list[T]] = defaultdict(list)
        for pattern, meaning in entries:
            meanings[pattern].append(meaning)
        self.meanings = list(meanings.values())
        # A DFA is the quickest to search, and the largest.
        kind = Implementation.DFA if len(meanings) <= _MOST_IN_A_DFA else Implementation.ContiguousNFA
        find = AhoCorasick(list(meanings), implementation=kind).find_matches_as_indexes
        #: Gives the index into ``meanings``, the start and the end of every occurrence.
        self.find: Callable[[str], list[tuple[int, int, int]]] = lambda text: find(text, True)


class Watchlist:
    def __init__(self, brands: Iterable[Brand]) -> None:
        names = [spelling for brand in brands for spelling in _names(brand)]
        chinese = [name for name in names if all(map(is_han, name.folded)) and len(name.folded) > 1]
        forms = [entry for name in names for entry in _forms(name)]
        # Two or three letters turn up inside most words, so initials are looked up a whole word at a time.
        initials = [(key, form) for key, form in forms if form.form == "initials" and key.isascii()]
        self.written = Patterns((key, form) for key, form in forms if form.form != "initials" or not key.isascii())
        self.spoken = Patterns((key, name) for name in chinese for key in _readings(name)) if chinese else None
        self.initials = _by_word(initials)
        short = (
            name for name in names if name.skeleton.isascii() and _SHORTEST_WITH_SLIPS <= len(name.skeleton) < _LONG
        )
        #: Every slip of a short name.
        self.slips = _by_word((slip, name) for name in short for slip in _slips(name.skeleton))
        #: An English text with none of these needs no closer look at its words.
        self.telling_words = lexicon.IMITATION_WORDS.union(self.slips)


def _by_word(entries: Iterable[tuple[str, Spelling]]) -> dict[str, tuple[Spelling, ...]]:
    words: dict[str, tuple[Spelling, ...]] = {}
    for word, spelling in entries:
        words[word] = (*words.get(word, ()), spelling)
    return words


@lru_cache(maxsize=16)
def compiled(brands: tuple[Brand, ...]) -> Watchlist:
    return Watchlist(brands)


def _names(brand: Brand) -> Iterator[Spelling]:
    for name in dict.fromkeys((brand.name, *brand.aliases)):
        # Greek and Cyrillic capitals pass for other letters than their small forms do.
        for folded in dict.fromkeys(squeeze(fold(case)) for case in (name, name.lower(), name.upper(), name.title())):
            if folded:
                yield Spelling(brand, name, folded, skeleton(folded), any(map(is_han, folded)))


def _forms(name: Spelling) -> Iterator[tuple[str, Spelling]]:
    key = name.skeleton
    yield key, name
    if name.chinese:
        yield from _romanised(name)
        if len(key) > 2 and all(map(is_han, key)):
            # A slip in the middle leaves one end whole, unless it swaps the middle two of four.
            heads = [key[0]] if len(key) == 3 else [key[:2], key[0] + key[2] + key[1]]
            yield from ((head, replace(name, form="head")) for head in dict.fromkeys(heads))
            if len(key) > 3:
                yield key[-2:], replace(name, form="tail")
        return
    if len(key) >= _SHORTEST_WITH_SLIPS:
        for at, letter in enumerate(key):
            for pair in _PAIRS.get(letter, ()):
                yield key[:at] + pair + key[at + 1 :], replace(name, form="shape")
    if len(key) >= _LONG:
        middle = len(key) // 2
        yield key[:middle], replace(name, form="head")
        yield key[middle:], replace(name, form="tail")
        # Swapping the two middle letters is the one slip that spoils both halves.
        yield key[: middle - 1] + key[middle] + key[middle - 1], replace(name, form="head")
    words = fold(name.name).split(GAP)
    if len(words) > 1 and all(words):
        initials = "".join(word[0] for word in words)
        yield skeleton(initials), replace(name, form="initials", folded=initials)


def _romanised(name: Spelling) -> Iterator[tuple[str, Spelling]]:
    """The name in pinyin or initials, wholly or in part: xingbake, 星ba克, xbk, 星b克."""
    characters, syllables = name.folded, pinyin(name.folded)
    size = len(characters)
    if size < 2 or len(syllables) != size:
        return
    # A long name has too many mixtures to list, so it is looked for with one character changed, or all.
    one_or_all = [[at == changed for at in range(size)] for changed in range(size)] + [[True] * size]
    forms: dict[str, Form] = {}
    for chosen in product((False, True), repeat=size) if size <= 4 else one_or_all:
        parts = list(zip(characters, syllables, chosen, strict=True))
        forms.setdefault("".join(sound if swap else written for written, sound, swap in parts), "pinyin")
        if all(chosen) or sum(chosen) == 1:
            forms.setdefault("".join(sound[0] if swap else written for written, sound, swap in parts), "initials")
    for text, form in forms.items():
        if text != characters:
            yield skeleton(text), replace(name, form=form, folded=text)


def _readings(name: Spelling) -> set[str]:
    # A character may be read one way alone and another in this name, as 行 is in 银行.
    return {sounds(name.folded), "".join(map(sound_of, pinyin(name.folded)))}


def _slips(key: str) -> set[str]:
    cuts = [(key[:at], key[at:]) for at in range(len(key) + 1)]
    slips = {left + letter + right[skip:] for left, right in cuts for letter in _LETTERS for skip in (0, 1)}
    slips |= {left + right[1:] for left, right in cuts}
    slips |= {left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1}
    # A skeleton has no "l", so "plus" is looked up as "pius". Leaving such words out spares a closer look at each.
    return slips - {key} - lexicon.everyday_skeletons()
