"""What a field's name says of its value, wherever the name stands: as a key, beside the value, or above its column."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from workbench.text.sensitive.span import sign_test

#: ``secret`` whatever it looks like; ``maybe`` one if it is no plain word; by a ``guess`` at which name is its own, one
#: only if it is unreadable; a ``phone`` or an ``id_card`` if it has the digits for one; a ``contact`` if it is a valid
#: phone number, even as an integer; an ``id`` is no phone number.
Role = Literal["secret", "maybe", "guess", "phone", "id_card", "contact", "id"]

_NUMBER = r"(?:_?(?:numbers?|num|nos?|nr))"
_THINGS = (
    r"order|listing|item|product|offer|invoice|receipt|tracking|waybill|shipment|parcel|ticket|transaction|trade|txn"
    r"|payment|refund|booking|reservation|confirmation|serial|batch|part|case|job|ref|reference|po|sku|asin|barcode"
)
# A name is read by its last words, as in db_password or billing_phone_number. The first role that fits is the one.
_ROLES: tuple[tuple[Role | None, str], ...] = (
    (None, r"(?:page|next|continuation|cursor|progress|sync)_?token"),
    (None, r"(?:^|_)(?:max|min|num|total|per|first|input|output|prompt|completion|cached?|[be]os|pad)_token"),
    (
        "secret",
        r"(?:pass_?(?:word|wd|phrase|code)s?|secrets?|token|(?:access|api|auth|refresh)_?tokens|credentials?"
        r"|(?:api|app|private|access|secret|signing|encryption|master|account|subscription|license|auth)_?keys?"
        r"|(?:db|smtp|mail|ftp|mysql|pg|redis|admin|root|user)_?pass|pwd|(?:^|_)(?:psk|jwt|cvv|cvc)"
        r"|密码|口令|密钥|秘钥|私钥|令牌)(?:_?(?:\d|hash|value|confirm|confirmation|plain|base|b64))?"
        r"|^(?:http_|proxy_|x_)?authorization|cookies?",
    ),
    ("maybe", r"(?:^|_)(?:pass|pw|auth|authorization|pin|otp|sig|amz_signature)|^(?:j|php)sess(?:ion)?id"),
    ("id_card", rf"(?:^|_)(?:id_?card{_NUMBER}?|id{_NUMBER}|(?:national|citizen|resident)_?id)|(?:身份证|证件)号?码?"),
    (
        "phone",
        rf"(?:phone|(?:^|_)(?:mobile|tel|cell|fax|msisdn|whats_?app))s?{_NUMBER}?_?\d?|(?:电话|手机|座机|传真)号?码?",
    ),
    ("contact", r"(?:we_?chat|weixin|alipay|whats_?app|caller|login)_?id|(?:^|_)(?:vx|wx|v|qq|wa|call|sms)"),
    (
        "id",
        rf"(?:^|_)(?:(?:{_THINGS})s?(?:{_NUMBER}|_?code|id)?|[gu]?u?ids?|sn)"
        r"|(?:订单|运单|单|编|货|流水|序列|交易|批次)号|订单|编码|条码",
    ),
    ("contact", r"(?:phone|mobile|contact|电话|手机|联系|微信).*"),
)
_ENDINGS = [(role, re.compile(f"(?:{pattern})$")) for role, pattern in _ROLES]
_ANY_ENDING = "|".join(f"(?:{pattern})$" for _, pattern in _ROLES)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\x00-\x7f])(?=[A-Za-z])|[\W_]+")
#: These say how a field is kept, as in phone.keyword, and not what it holds.
_FORM = re.compile(r"_(?:keyword|raw|exact|eq|in)$")

#: Every name of a secret has one of these, and every name of a personal number one of the next.
SECRET_SIGN = (
    r"pass(?:[ _-]?(?:w|ph|co)|[^a-z]|$)|secret|token(?:[^s]|$)|(?:ss|pi|th|sh).?tokens|credential|cook.e|author.zat.on"
    r"|(?:ap.|vate|ss|ing|ion|ter|unt|nse|auth).?key|pwd|psk|jwt|cv[vc]|sess(?:ion)?id|amz.sig|密码|口令|[密秘私]钥|令牌"
    r"|(?:^|[^a-z]|\\[nrt])(?:auth|pin|otp|sig|pw)(?:[^a-z]|$)|[a-z](?-i:Auth|Pin|Otp|Sig|Pw|OTP|PIN)[^a-z]|[?&]key="
)
PERSONAL_SIGN = (
    r"phone|mobile|(?:(?:^|[^a-z]|\\[nrt])(?:tel|cell|fax)|(?-i:Tel|Cell|Fax))(?:s?(?:[^a-z]|$)|n[our])|msisdn|whats.?app|电话|手机|座机|传真"
    r"|id.?(?:card|n[our])|(?:national|citizen|resident).?id|身份证|证件"
)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


#: The last words of keys that hold another field's name, and of those that hold its value.
NAME_WORDS = word_set(
    "name key header field label variable param parameter type k id path title attribute column property setting "
    "option 字段 名称 键"
)
_SURELY_VALUE = frozenset(("value", "values", "val", "v", "值"))
VALUE_WORDS = _SURELY_VALUE | word_set("text content data input answer default new old before after _")
_HEADER_KEYS = ("columns", "headers", "header", "fields", "keys")
#: A longer list is not read as names and values in turn.
_LONGEST_FLAT = 200
_BODY_KEYS = frozenset(("rows", "data", "values", "records", "results"))
#: In an object that a secret's name stands over, these describe the secret and are not it.
_ABOUT = re.compile(
    r"(?:^|_)(?:name|type|kind|id|ref|description|title|label|scopes?|domain|path|url|site|status|user(?:name)?|count"
    r"|at|in|age|expires?|expiry|created|updated|version|provider|region|host|port|method|format|source|length)$"
)
_FOLDER = re.compile(r"~?/[\w./ -]*|[A-Za-z]:[\\/].*")
_SCHEMA_TYPES = ("string", "integer", "number", "boolean", "array", "object")
_OWN_ROLE: tuple[Role | None, ...] = ("secret", "maybe", "phone", "id_card")


@lru_cache(maxsize=4096)
def role_of(name: str) -> Role | None:
    words = _FORM.sub("", _words(name))
    if not sign_test(_ANY_ENDING)(words.encode(errors="replace")):
        return None
    return next((role for role, ending in _ENDINGS if ending.search(words)), None)


@lru_cache(maxsize=4096)
def last_word(name: str) -> str:
    return _words(name).rpartition("_")[2] or name


def is_folder(name: Any, value: Any) -> bool:
    """``PWD`` is also a shell's working directory."""
    return name in ("PWD", "OLDPWD", "pwd") and isinstance(value, str) and bool(_FOLDER.fullmatch(value))


def _words(name: str) -> str:
    return _WORD_BREAK.sub("_", name[-80:]).strip("_").lower()


def field_roles(mapping: Mapping[Any, Any], outer: Role | None) -> list[Role | list[Role | None] | None]:
    """A role for each value of an object that stands under ``outer``. For a table's rows, it is a role a column."""
    keys = tuple(map(str, mapping))
    own, words = (_read_keys if len(keys) <= 64 else _read_keys.__wrapped__)(keys)
    roles: list[Any] = list(own)
    if "secret" in roles:
        roles = [None if is_folder(*item) else role for item, role in zip(mapping.items(), roles, strict=True)]
    if outer in _OWN_ROLE and mapping.get("type") not in _SCHEMA_TYPES:
        roles = [
            role or (None if _ABOUT.search(_words(key)) and key != "$in" else outer)
            for key, role in zip(keys, roles, strict=True)
        ]
    elif outer == "id":
        held = (
            word in VALUE_WORDS or len(key) == 1 or key.isdecimal() or key.startswith("$")
            for key, word in zip(keys, words, strict=True)
        )
        roles = [role or (outer if is_held else None) for is_held, role in zip(held, roles, strict=True)]
    if not VALUE_WORDS.isdisjoint(words):
        roles = _named_beside(list(mapping.values()), words, roles)
    if not _BODY_KEYS.isdisjoint(mapping):
        header = next((mapping[key] for key in _HEADER_KEYS if isinstance(mapping.get(key), list | tuple)), ())
        if any(columns := [_role_if_name(each.get("name") if isinstance(each, dict) else each) for each in header]):
            roles = [columns if key in _BODY_KEYS else role for key, role in zip(mapping, roles, strict=True)]
    return roles


@lru_cache(maxsize=1024)
def _read_keys(keys: tuple[str, ...]) -> tuple[tuple[Role | None, ...], tuple[str, ...]]:
    """The role and the last word of each. Records come in few shapes."""
    return tuple(role_of(key[-80:]) for key in keys), tuple(last_word(key[-80:]) for key in keys)


def _named_beside(values: list[Any], words: Sequence[str], roles: list[Any]) -> list[Any]:
    """One field may hold the name of what another holds. Unless their keys say so, the value must look the part."""
    names = [
        (word in NAME_WORDS, role)
        for word, value in zip(words, values, strict=True)
        if word not in VALUE_WORDS and (role := _role_if_name(_last(value)))
    ]
    if names:
        sure, role = max(names, key=lambda name: name[0])
        for at, word in enumerate(words):
            if sure and word in _SURELY_VALUE:
                roles[at] = role
            # A loose guess never spares what is nested: a tool called get_order may answer with people's numbers.
            elif word in VALUE_WORDS and not roles[at] and not isinstance(values[at], dict | list):
                roles[at] = _guessed(role)
    return roles


def _last(value: Any) -> Any:
    """A field's name may be given as the path to it, or in an object that describes it."""
    if isinstance(value, dict):
        return value.get("name")
    return value[-1] if isinstance(value, list) and 0 < len(value) <= 8 else value


def _guessed(role: Role) -> Role:
    return "guess" if role in ("secret", "maybe") else role


def item_roles(items: Sequence[Any], outer: Role | list[Role | None] | None) -> list[Any]:
    """The same for a list, which may be a table, pairs of a name and a value, or a command's words."""
    rows = bool(items) and isinstance(items[0], list | tuple)
    if isinstance(outer, list):
        return [outer] * len(items) if rows else [*outer, *[None] * len(items)][: len(items)]
    roles: list[Any] = [outer] * len(items)
    if rows and all(isinstance(row, list | tuple) for row in items) and items[0] and isinstance(items[0][0], str):
        header = [_role_if_name(name) for name in items[0]]
        if len(header) == 2 and not header[1] and all(len(row) == 2 for row in items):
            return [[None, _role_if_name(name) or outer] for name, _ in items]
        if any(header) and all(isinstance(name, str) for name in items[0]):
            return [None, *[header] * (len(items) - 1)]
    for at, item in enumerate(items[:-1]):
        if not isinstance(item, str):
            continue
        flag = item[:2] == "--" and str(items[at + 1])[:2] != "--"
        if (flag or (at % 2 == 0 and len(items) <= _LONGEST_FLAT)) and (role := _role_if_name(item)):
            operator = len(items) == 3 and at == 0 and isinstance(items[1], str) and len(items[1]) <= 4
            # ["password", "email"] is two names, so what follows a bare name must look like a secret.
            pair = "maybe" if role == "secret" else role
            roles[at + 1 + operator] = role if flag else pair if len(items) == 2 else _guessed(role)
    return roles


def _role_if_name(value: Any) -> Role | None:
    is_name = isinstance(value, str) and len(value) <= 80 and value.count(" ") <= 2 and "=" not in value
    return role_of(value) if is_name else None
