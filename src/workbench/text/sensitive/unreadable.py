"""Whether a value looks made to be a secret, for where its name alone is too little to go by."""

from __future__ import annotations

import re
from itertools import pairwise

#: Each letter, with those that follow it in at least 40 places in the 20,000 commonest English words.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwyz babeilorsu cacehiklorstuy dadegilorsuy eabcdefghilmnopqrstuvwxy faefilortuy gaeghilnorsu "
    "haeiortuy iabcdefglmnoprstvz jaeou keilnsy ladefilostuvy mabeimopsuy nacdefgiklnostuvy oabcdefgiklmnoprstuvwy "
    "paehiloprstu qu rabcdefgiklmnoprstuvy sacehiklmnopqstuwy tacehilorstuwy uabcdefgilmnprst vaeio waehinors xceipt "
    "yaeimos zei"
)
_COMMON = frozenset((group[0], letter) for group in _FOLLOWERS.split() for letter in group[1:])
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SYMBOL = re.compile(r"\w[!@#$%^&*+]+\w|\d[!@#$%^&*]$")
_WORD_AND_NUMBER = re.compile(r"(?:[A-Za-z]{4,}|[A-Za-z]{3}(?=\d{3}))(?!(?:8|16|32|64|128|256|384|512)$)\d+")
#: A date, a time, an amount, a version, a path, a file or a host, an address, or a round number.
_SOMETHING_ELSE = re.compile(
    r"\d{4}-\d\d(?:-\d\d.*|)|v?\d+(?:[.,-]\d+)+\w{0,3}|[~.]{0,2}/.*|[\w/.@-]+\.[a-z]{1,5}|\d+000|(?i:oauth)\d|\d+[a-z]{1,7}"
)


def is_unreadable(value: str) -> bool:
    """Names made of words are readable: ``reset_token_v2``, ``sha256``. ``k3J9xq`` and ``hunter2`` are not."""
    value = value[:256]
    if len(value) < 6 or not value.isascii() or _SOMETHING_ELSE.fullmatch(value):
        return False
    if value.isdecimal() or _SYMBOL.search(value) or _WORD_AND_NUMBER.fullmatch(value):
        return True
    pieces = list(_PIECE.finditer(value))
    joined = sum(
        left.end() == right.start() and min(len(left[0]), len(right[0])) < 3 for left, right in pairwise(pieces)
    )
    words = [piece[0].lower() for piece in pieces if not piece[0].isdecimal()]
    # Short ones are abbreviations, as in db_url.
    odd = sum(pair not in _COMMON for word in words if len(word) > 4 for pair in pairwise(word))
    # A name in camel case has at most one run of capitals.
    if sum(len(piece[0]) > 1 and piece[0].isupper() for piece in pieces) >= 2 and value.isalnum():
        return True
    letters = sum(map(len, words))
    return joined >= 3 or (letters >= 8 and odd >= 3 and odd * 4 >= letters) or (joined >= 2 and odd >= 1)
