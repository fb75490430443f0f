"""Character tables that undo disguises. Each maps one character to one, so that offsets survive."""

from __future__ import annotations

import codecs
import sys
import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

#: What a symbol or a space folds to. It ends a word.
GAP = " "
#: What an invisible character or a combining accent folds to. It does not end a word.
UNSEEN = "\x01"

# Looking a codec up by name takes longer than converting a title.
_encode, _decode = codecs.utf_32_le_encode, codecs.utf_32_le_decode
_CODE_POINT = np.dtype(np.uint32)
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_ALIKE = dict(zip("0134578l", "oieastbi", strict=True))


class _Table:
    """A table that works a character out when it first meets it."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert
        # By code point, with 0 for one not met yet. Pages that are never touched take no memory.
        self._codes = np.zeros(sys.maxunicode + 1, np.uint32)

    def apply(self, text: str) -> str:
        converted = _decode(self._codes.take(code_points(text)).data)[0]
        if "\0" not in converted:
            return converted
        for character in set(text):
            if not self._codes[ord(character)]:
                self._codes[ord(character)] = ord(self._convert(character))
        return self.apply(text)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(_encode(text, "surrogatepass")[0], _CODE_POINT)


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or "\U00020000" <= character <= "\U000323af"


def is_spelled(character: str) -> bool:
    """Whether a folded character belongs to a script that puts spaces between its words."""
    return GAP < character < "\u0e00"


def fold(text: str) -> str:
    """Lower case, narrow, unaccented and simplified, with look-alikes from other scripts as Latin letters."""
    return text.encode().translate(_ASCII_FOLDED).decode() if text.isascii() else _FOLDED.apply(text)


def skeleton(text: str) -> str:
    """``fold``, and digits as the letters that they pass for."""
    return text.encode().translate(_ASCII_SKELETON).decode() if text.isascii() else _SKELETON.apply(text)


def skeletons(text: str) -> tuple[str, str]:
    """The skeleton, and the same squeezed."""
    if text.isascii():
        spaced = text.encode().translate(_ASCII_SKELETON)
        return spaced.decode(), spaced.translate(None, b" ").decode()
    converted = _SKELETON.apply(text)
    return converted, squeeze(converted)


def squeeze(folded: str) -> str:
    return folded.replace(GAP, "").replace(UNSEEN, "")


def sounds(folded: str) -> str:
    """One stand-in for all the Chinese characters that are read alike, tones aside."""
    return _SOUNDS.apply(folded)


def sound_of(syllable: str) -> str:
    return _SYLLABLES.setdefault(syllable, chr(0xE000 + len(_SYLLABLES)))


def pinyin(folded: str) -> list[str]:
    """A syllable for each character, read as a phrase."""
    from pypinyin import lazy_pinyin

    return lazy_pinyin(folded, errors=list)  # type: ignore[arg-type]


def _fold(character: str) -> str:
    if character.isascii():
        return character.lower() if character.isalnum() else GAP
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Me") or character in _BLANK_LETTERS:
        return UNSEEN
    if category == "So" and " LETTER " in unicodedata.name(character, ""):
        return _letter(anyascii(character).strip("()")) or GAP
    plain = unicodedata.normalize("NFKC", character)[0]
    if is_han(plain):
        return _simplifier()(plain)[0]
    if category[0] not in "LN" or not plain.isalnum():
        return GAP
    if plain.isascii():
        return plain.lower()
    script = unicodedata.name(plain, "").partition(" ")[0]
    if script not in ("LATIN", "CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU"):
        return plain.lower()[0]
    import disarm

    base = unicodedata.normalize("NFD", plain)[0]
    # Other scripts are matched by shape alone: Cyrillic "р" passes for p, though it is read r.
    shape = disarm.normalize_confusables(base)
    return _letter(shape) or _letter(anyascii(base if script == "LATIN" else shape)[:1]) or base.lower()[0]


def _letter(text: str) -> str:
    return text.lower() if len(text) == 1 and text.isascii() and text.isalnum() else ""


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _skeleton(character: str) -> str:
    folded = _FOLDED.apply(character)
    return _ALIKE.get(folded, folded)


_SYLLABLES: dict[str, str] = {}
_FOLDED = _Table(_fold)
_SKELETON = _Table(_skeleton)
_SOUNDS = _Table(lambda character: sound_of(pinyin(character)[0]) if is_han(character) else GAP)
_ASCII_FOLDED = bytes(ord(_fold(chr(code))) for code in range(128)) + bytes(128)
_ASCII_SKELETON = bytes(ord(_skeleton(chr(code))) for code in range(128)) + bytes(128)
