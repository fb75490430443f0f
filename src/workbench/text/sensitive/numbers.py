"""Phone numbers and Chinese ID numbers, told from order numbers by their digits and by the name before them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from workbench.text.sensitive.names import Role, role_of
from workbench.text.sensitive.span import SPARED, Span

NUMBER_SIGN = r"\+\d|\d(?:[ .()（）-]{0,2}\d){9}"

_START, _END = r"(?<![\dA-Za-z])(?<!\d\.)", r"(?![\dA-Za-z])"
# The first look ahead lets the search skip to a digit.
_NUMBERS = re.compile(
    r"(?=[\d+(（])(?:"
    rf"(?P<id>{_START}[1-8]\d{{5}} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]) ?\d{{3}}[\dXx]{_END})"
    # A mobile number may follow a label with no space, as in "vx13800000000"; hex digits mean a hash.
    r"|(?P<mobile>(?<![\dA-Fa-f])(?<!\d\.)(?:(?:\+|00)?86[ -]?)?[1１][3-9３-９]\d[ -]?\d{4}[ -]?\d{4}"
    r"(?![\dA-Fa-f]|\.\d))"
    rf"|{_START}(?:"
    r"(?P<abroad>\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ -]?)?\d(?:[ .-]?\d){6,11})"
    r"|(?P<landline>(?<!-)(?:0[1-9]\d{1,2}[ -]|[(（]0[1-9]\d{1,2}[)）] ?)\d{3,4}[ -]?\d{4}(?![ -]?\d)(?!-))"
    r"|(?P<american>(?<!-)(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}(?!-))"
    rf"){_END})"
)
_ANY_PHONE = r"[+(（]{0,2}\d(?:[ .+/()（）-]{0,2}\d){6,14}"
_ANY_ID = r"\d{6} ?\d{8} ?\d{3}[\dXx]|\d{15}"
_WHOLE = {
    "phone": re.compile(rf"\s*{_ANY_PHONE}(?: ?(?:x|ext\.?|转) ?\d{{1,6}})?\s*"),
    "id_card": re.compile(rf"\s*(?:{_ANY_ID})\s*"),
}
_ANY_NUMBER = re.compile(rf"(?:{_ANY_ID}|{_ANY_PHONE}(?:x\d{{1,6}})?)(?![\dA-Za-z])")
_AFTER_A_NAME = re.compile(rf"(?=[\d+(（])(?<![\dA-Za-z.+-]){_ANY_NUMBER.pattern}")
_DIGITS = re.compile(r"\d{11,}")
_AREA_CODE = re.compile(r"\(\d{2,4}\)")
_DATE_OR_AMOUNT = re.compile(r"\s*(?:(?:19|20)\d\d([./-])\d\d?\1\d\d?(?: .*)?|\d\d?([./-])\d\d?\2\d{4}|\d+\.\d+)\s*")
_BEFORE_A_VALUE = " \t\"'`*:=：#＃>].是为"
_CODE_PREFIX = re.compile(r"(?:[A-Z]|[A-Za-z\d][_-])\Z")
_CODE_SUFFIX = re.compile(r"[_-][A-Z\d]")
_IN_PATH = re.compile(r"(?://|\.[a-z]{2,6}/)[^\s\"'?#]*\Z")
_PATH_TO_A_PERSON = re.compile(r"phone|mobile|\btel\b|sms|call|contact|user|member|customer|wa\.me|whatsapp", re.I)
#: The first two digits of an ID number: a province, Taiwan, Hong Kong or Macao.
_REGIONS = frozenset((*range(11, 16), 21, 22, 23, *range(31, 38), *range(41, 47), *range(50, 55), *range(61, 66)))
_REGIONS |= {71, 81, 82, 83}


def label_of(value: str, role: Role | None) -> str | None:
    """The label of a value that is personal because its field's name says so."""
    if role in _WHOLE and _WHOLE[role].fullmatch(value) and not _DATE_OR_AMOUNT.fullmatch(value):
        return "phone" if role == "phone" else "id"
    return None


def personal_numbers(text: str) -> Iterator[Span]:
    for found in _NUMBERS.finditer(text):
        if found.lastgroup == "id":
            if _is_id_number(found[0]):
                yield Span(*found.span(), "id", found[0])
        elif (end := _end_of_phone(text, found)) is not None:
            yield Span(found.start(), end, "phone", text[found.start() : end])


def named_numbers(text: str) -> Iterator[Span]:
    """Those in any spelling, and valid or not, that follow a name such as "phone"."""
    for found in _AFTER_A_NAME.finditer(text):
        if label := label_of(found[0], _role_before(text, found.start())):
            yield Span(*found.span(), label, found[0])


def number_at(text: str, at: int, role: Role) -> Span | None:
    """The number here, if it is what a name of this role says. An id's is one to spare."""
    if role == "id":
        return Span(*found.span(), SPARED, found[0]) if (found := _DIGITS.match(text, at)) else None
    at -= text[at - 1 : at] in ("+", "（") or bool(_AREA_CODE.match(text, max(0, at - 1)))
    found = _ANY_NUMBER.match(text, at)
    return Span(*found.span(), label, found[0]) if found and (label := label_of(found[0], role)) else None


def _is_id_number(written: str) -> bool:
    digits = written.replace(" ", "")
    if int(digits[:2]) not in _REGIONS:
        return False
    # An order number has no X and no such groups, so with them even a mistyped number is somebody's.
    if not written.isdecimal():
        return True
    return sum(int(digit) << (17 - place) for place, digit in enumerate(digits)) % 11 == 1  # ISO 7064, MOD 11-2.


def _end_of_phone(text: str, found: re.Match[str]) -> int | None:
    written, start, kind = found[0], found.start(), found.lastgroup
    if kind == "abroad":
        # The match may have run on into the next figure.
        ends = [len(written), *(at for at in range(len(written) - 1, 7, -1) if written[at] == " ")]
        possible = (start + end for end in ends if _is_phone(written[:end], None))
        return None if re.fullmatch(r"\+\d+\.\d{1,6}", written) else next(possible, None)
    if written[0] in "+(（":
        return found.end()
    role = _role_before(text, start)
    if role is not None:
        return None if role == "id" and (kind != "mobile" or written.isdecimal()) else found.end()
    before = text[max(0, start - 200) : start]
    if _CODE_PREFIX.search(before[-2:]) or (written.isdecimal() and _CODE_SUFFIX.match(text, found.end())):
        return None
    if written.isdecimal() and (path := _IN_PATH.search(before)) and not _PATH_TO_A_PERSON.search(path[0]):
        return None
    valid = kind == "landline" or "555" in written[:7] or _is_phone(written, "CN" if kind == "mobile" else "US")
    return found.end() if valid else None


def _role_before(text: str, start: int) -> Role | None:
    before = text[max(0, start - 40) : start].rpartition("\n")[2].rstrip(_BEFORE_A_VALUE).removesuffix(" is")
    # In a sentence, only the last few words name what follows.
    return role_of(" ".join(before.split()[-2:])) if before[-1:].isalpha() else None


@lru_cache(maxsize=4096)
def _is_phone(written: str, region: str | None) -> bool:
    """In a region, whether such numbers are given out there; with a country's code, whether it has the length."""
    import phonenumbers

    try:
        number = phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_valid_number(number) if region else phonenumbers.is_possible_number(number)
