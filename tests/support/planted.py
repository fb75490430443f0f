"""Invented secrets, personal data and ids, each put into a record that real serialisers then wrap, for redaction."""

import csv
import html
import io
import json
import pprint
import re
import shlex
import string
import uuid
from urllib.parse import quote, unquote_plus, urlencode
from xml.etree import ElementTree

import yaml

ALNUM = string.ascii_letters + string.digits
SECRET_NAMES = [
    "password",
    "DB_PASSWORD",
    "pwd",
    "api_key",
    "apiKey",
    "X-Api-Key",
    "client_secret",
    "access_token",
    "密码",
]
PHONE_NAMES = ["phone", "mobile", "phoneNumber", "tel", "手机号", "联系电话"]
ID_NAMES = ["id", "order_id", "orderNo", "order_number", "item_id", "tracking_number", "sku", "订单号", "商品编号"]


def letters(chance, count, among=ALNUM):
    return "".join(chance.choices(among, k=count))


def digits(chance, count):
    return chance.choice("123456789") + letters(chance, count - 1, string.digits)


def mobile(chance):
    return chance.choice(["130", "135", "138", "150", "159", "177", "186", "199"]) + letters(chance, 8, string.digits)


def id_number(chance):
    born = f"{chance.randint(1950, 2005)}{chance.randint(1, 12):02}{chance.randint(1, 28):02}"
    body = chance.choice(["110105", "310104", "440306", "510107", "330106"]) + born + digits(chance, 3)
    weights = (7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2)
    return body + "10X98765432"[sum(int(digit) * weight for digit, weight in zip(body, weights, strict=True)) % 11]


def sensitive(chance, secret_names=(), phone_names=()):
    """A field's name and a value that must not be stored."""
    secret, plain = chance.choice([*SECRET_NAMES, *secret_names]), chance.choice(["note", "text", "备注"])
    phones = [*PHONE_NAMES, *phone_names]
    area = chance.choice([212, 415, 617, 206])
    return chance.choice(
        [
            (secret, letters(chance, chance.randint(10, 40))),
            (secret, letters(chance, 4) + letters(chance, 8, ALNUM + "!@#$%^&*_+=/-") + letters(chance, 2)),
            (secret, letters(chance, 10, string.ascii_lowercase)),
            (secret, int(digits(chance, 8))),
            ("Cookie", f"sid={letters(chance, 24)}; u={letters(chance, 8)}"),
            ("Authorization", f"Bearer {letters(chance, 30)}1"),
            (plain, chance.choice(["sk-", "ghp_", "xoxb-", "glpat-"]) + letters(chance, 35) + "7"),
            (plain, f"{letters(chance, 8).lower()}.{letters(chance, 6).lower()}@example.com"),
            (plain, mobile(chance)),
            (plain, id_number(chance)),
            (chance.choice(phones), f"{area} {chance.randint(200, 999)} {digits(chance, 4)}"),
            (chance.choice(phones), int(mobile(chance))),
        ]
    )


def harmless(chance, id_names=()):
    """A field's name and an order number or id. Only eleven bare digits need their name to be told from a phone's."""
    day = f"20{chance.randint(20, 27)}{chance.randint(1, 12):02}{chance.randint(1, 28):02}"
    clock = f"{chance.randint(0, 23):02}{chance.randint(0, 59):02}{chance.randint(0, 59):02}"
    ids = [*ID_NAMES, *id_names]
    name, any_name = chance.choice(ids), chance.choice([*ids, "note", "text", "备注"])
    return chance.choice(
        [
            (name, mobile(chance)),
            (name, int(digits(chance, chance.randint(6, 20)))),
            (name, digits(chance, chance.randint(6, 20))),
            (any_name, day + clock + digits(chance, 4)),
            (any_name, f"{day[:6]}{day}{digits(chance, 4)}"),
            (any_name, digits(chance, 18)),
            (any_name, f"{chance.choice(['ORD-', 'SO', 'SF', 'INV_'])}{digits(chance, chance.randint(8, 13))}"),
            (any_name, f"{digits(chance, 3)}-{digits(chance, 7)}-{digits(chance, 7)}"),
            (any_name, str(uuid.UUID(int=chance.getrandbits(128), version=4))),
            (any_name, letters(chance, chance.choice([16, 32, 40]), "0123456789abcdef")),
            ("url", f"https://shop.example/{chance.choice(['item/', 'p/', 'item.htm?id='])}{mobile(chance)}"),
        ]
    )


def as_xml(name, value):
    root = ElementTree.Element("record")
    ElementTree.SubElement(root, name).text = str(value)
    return ElementTree.tostring(root, encoding="unicode")


def as_csv(name, value, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([["city", name, "n"], ["Oslo", value, 2]])
    return text.getvalue()


#: Ways to put a name and a value into a record.
RECORDS = {
    "field": lambda name, value: {"city": "北京", name: value, "n": 2},
    "list of values": lambda name, value: {"data": {name: [value]}},
    "name and value": lambda name, value: [{"name": "MODE", "value": "fast"}, {"name": name, "value": value}],
    "Key and Value": lambda name, value: {"Tags": [{"Value": value, "Key": name}]},
    "pairs": lambda name, value: [["Accept", "text/html"], [name, value]],
    "columns and rows": lambda name, value: {"columns": ["city", name, "n"], "rows": [["Oslo", value, None]]},
    "command words": lambda name, value: ["deploy", f"--{name}", str(value), "--fast"],
    "header lines": lambda name, value: f"Host: example\r\n{name}: {value}\r\nAccept: text/html",
    "environment": lambda name, value: f"MODE=fast\n{name}={shlex.quote(str(value))}\nDEBUG=1",
    "query": lambda name, value: "https://example.com/find?" + urlencode({"q": "tea cup", name: value, "n": 2}),
    "connection string": lambda name, value: f"Server=db;Uid=app;{name}={value};Pooling=true;",
    "YAML": lambda name, value: yaml.safe_dump({"service": {name: value, "zone": "a"}}, allow_unicode=True),
    "XML": as_xml,
    "CSV": as_csv,
}


def text_of(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


#: Ways to wrap a record, or a wrapped record.
WRAPPINGS = {
    "json.dumps": json.dumps,
    "indented JSON": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
    "repr": repr,
    "pprint": lambda value: pprint.pformat(value, width=10_000 if isinstance(value, str) else 300),
    "a text block": lambda value: {"content": [{"type": "text", "text": text_of(value)}]},
    "a log line": lambda value: f"12:00:01 INFO it's done, got:\n{text_of(value)}\n(took 3 ms)",
    "a URL": lambda value: "https://example.com/cb?state=" + quote(text_of(value), safe=""),
    "a form": lambda value: urlencode({"payload": text_of(value), "v": 1}),
    "HTML": lambda value: f"<pre>\n{html.escape(text_of(value))}\n</pre>",
}


def planted(chance, make, records=RECORDS, wrappings=WRAPPINGS):
    """What ``make`` gives, in a record under up to three wrappings: the value, the whole, and how it was made."""
    name, value = make(chance)
    how = [chance.choice(list(records)), *chance.choices(list(wrappings), k=chance.randint(0, 3))]
    whole = records[how[0]](name, value)
    for wrapping in how[1:]:
        whole = wrappings[wrapping](whole)
    return value, whole, how


def shows(value, stored):
    """Whether any six characters in a row of the value can be read from what is stored, with every escape undone."""
    text = re.sub(r"\[[a-z]+#[0-9a-f]{8}\]", "", text_of(stored))
    secret = re.sub(r"^Bearer |@example.com$", "", str(value))
    pieces = {secret[at : at + 6] for at in range(len(secret) - 5)}
    for _ in range(5):
        if any(piece in text for piece in pieces):
            return True
        text = html.unescape(unquote_plus(text)).replace("\\", "")
    return False
