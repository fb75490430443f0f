"""Telling the credentials in a server's entry from its harmless values, which must stay readable in traces."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|credential|authorization|cookie|signature|community|apikey|密码|密钥|令牌"
    r"|(?<![a-z])(key|pass|pwd|pat|auth|sig|jwt|bearer|ak|sk)(?![a-z])|(access|private|app|api)key",
    re.IGNORECASE,
)
_HARMLESS_NAME = re.compile(
    r"(^|[_-])(path|file|dir|folder|home|root|url|uri|endpoint|host|hostname|port|model|version|region|name|lang|"
    r"language|locale|tz|timezone|type|mode|method|level|limit|timeout|ttl|encoding|accept|agent|tokens|tokenizer)$",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"true|false|none|null|~?(/[\w .-]+){2,}/?|\.{1,2}/.*|[a-z]:[\\/].*", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+=.~-]{16,}", re.ASCII)
_USERINFO = re.compile(r"://([^/\s]+)@")
_PAIR = re.compile(r"(?:^|[?&;\s])([\w.-]+)=([^&;\s#]+)")
_URL_PATH = re.compile(r"https?://[^/\s]+/([^?#\s]*)")
_HEADER = re.compile(r"([\w-]+):\s*(?!//)(.+)")
_SCHEME = re.compile(r"(?:bearer|basic|token|apikey)\s+(\S+)", re.IGNORECASE)
# Shorter values occur by chance in ordinary text.
_SHORTEST = 4
_SHORTEST_UNNAMED = 8


def in_variable(name: str, value: str) -> Iterator[str]:
    """A value whose name or shape marks it as secret, and any credentials inside it."""
    yield from in_text(value)
    if _named_secret(name, value) or (_RANDOM.fullmatch(value) and not _HARMLESS_NAME.search(name)):
        yield from whole(value)


def in_header(name: str, value: str) -> Iterator[str]:
    """Custom headers are mostly credentials, so one is secret unless it is known to be harmless."""
    yield from in_variable(name, value)
    if len(value) >= _SHORTEST_UNNAMED and not _HARMLESS_NAME.search(name):
        yield from whole(value)


def in_arguments(arguments: Sequence[str]) -> Iterator[str]:
    """``--token X``, ``--api-key=X``, ``--header "Authorization: X"`` and URLs."""
    for before, argument in zip(("", *arguments), arguments, strict=False):
        yield from in_text(argument)
        if before.startswith("-") and "=" not in before and argument[:1] != "-" and _named_secret(before, argument):
            yield from whole(argument)
        if (header := _HEADER.fullmatch(argument)) and _named_secret(*header.groups()):
            yield from whole(header[2])


def in_text(text: str) -> Iterator[str]:
    """The credentials in a URL or a connection string, as written and decoded."""
    found = [userinfo.split(":", 1)[1] for userinfo in _USERINFO.findall(text) if ":" in userinfo]
    found += [userinfo for userinfo in _USERINFO.findall(text) if _RANDOM.fullmatch(userinfo)]
    found += [value for name, value in _PAIR.findall(text) if _named_secret(name, value)]
    # Hosted servers often carry their key as a part of the path.
    found += [part for path in _URL_PATH.findall(text) for part in path.split("/") if _RANDOM.fullmatch(part)]
    for value in found:
        yield from whole(value)
        yield from whole(unquote(value))


def whole(value: str) -> Iterator[str]:
    """A known secret, without the ``Bearer`` before it."""
    scheme = _SCHEME.fullmatch(value.strip())
    secret = scheme[1] if scheme else value.strip()
    if len(secret) >= _SHORTEST:
        yield secret


def _named_secret(name: str, value: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name) and not _PLAIN.fullmatch(value)
