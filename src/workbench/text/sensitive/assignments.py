"""Secrets that text gives by name: in settings, headers, queries, commands, markup and sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator

from workbench.text.sensitive.names import Role, is_folder, role_of
from workbench.text.sensitive.span import Span
from workbench.text.sensitive.unreadable import is_unreadable

#: A shorter secret would match ordinary text.
MIN_SECRET_LENGTH = 4
#: A value is judged by this many characters, or many names on one long line would each read all of it.
_JUDGED = 256

_WORD = re.compile(
    r"(?:pass|secret|token|credential|cookie|auth|key|pw|psk|jwt|cv[vc]|sess|sig|pin|otp)[a-z\d_-]{0,24}+"
    r"|密码|口令|[密秘私]钥|令牌",
    re.IGNORECASE | re.ASCII,
)
_NAME_START = re.compile(r"(?:(?:api|access|secret|private|license) )?[\w.-]*\Z", re.IGNORECASE | re.ASCII)
_LINK = re.compile(
    r"""(?P<tag>(?:[ ][^<>\n]{0,80})?>(?:<!\[CDATA\[)?(?=[^<\n]{1,256}(?:\]\]>)?</))
    |(?P<equals>=(?![=>]))
    |["'\]*`]{0,2}[ \t]{0,20}(?P<colon>=>|:=|[:=：])(?![=:])\**[ \t]{0,20}
    |(?P<said>[ ](?:is|was)(?:[ ]now)?:?[ ]|[ ]?[是为][:：]?[ ]?)
    |(?P<space>[ ])""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""[bu]?(?:"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`|“([^”\n]{0,256})”|「([^」\n]{0,256})」)(?!\w)""")
_CLOSING_QUOTE = r"""["'`](?:[\s,;:)\]}/>]|$)"""
#: A value ends at a space, at a closing quote or tag, and at a mark that ends a phrase or leads to the next name.
_BARE = re.compile(
    rf"(?:(?!{_CLOSING_QUOTE}|</|[;,&](?:\s|$|[\w.-]{{1,40}}(?: \w{{1,20}})?=)|;{_CLOSING_QUOTE})[!-~])++"
)
_BARE_IN_ANY_SCRIPT = re.compile(_BARE.pattern.replace("[!-~]", r"[^\s，。；]"))
_IN_LIST = re.compile(r"\{((?:[^}\n]|\}\}){1,256})\}(?=;|$)|([^;\n\"'&=]{1,256})(?=;)")
_IN_TAG = re.compile(r"[^<\n]+?(?=(?:\]\]>)?</)")
_LINE = re.compile(rf"(?:(?!{_CLOSING_QUOTE})[^\r\n])++")
_OPENS_ENTRY = re.compile(r"""(?:["'{]|\{.*,) ?\Z""")
_ENTRY_END = re.compile(r"[ \t]*(?: #.*)?(?:[\r\n\"']|, ?\w+: |$)|(?<=\})")
_COOKIE = re.compile(r"[\w.%-]{1,200}=")
COOKIES = re.compile(r"[\w.%-]+=[^\s\"'`<>()\[\]{}|,;\\]{4,}(?:; ?[\w.%-]+=[^\s\"'`<>()\[\]{}|,;\\]*)*", re.ASCII)
_ONE_WORD = re.compile(r"[^\s\"'{}\[\]:]+")
_SCHEME = re.compile(r"(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth) +", re.IGNORECASE)
#: A mask, a reference to where the secret is kept, code, or a word that tells of a secret.
_NO_SECRET = re.compile(
    r"""[*x•.]+|<[\w :-]+>|\$\{.*|\$[A-Z_]+|\$\(.*|\{\{.*|\{\w+\}|%\(?\w*\)?s|https?://.*|\[[a-z_]+\#\w{8}\].*
    |(?:self|this|os|process|env|config|settings|args|req|request|options)\.[a-z_].*|[a-z_.]+[(\[](?:["'][\w"')\]]*|[a-z_]*[)\]]?)
    |(?:[a-z]+_)*(?:password|token|secret|api_?key)|none|null|true|false|undefined|str|string|required|optional|missing
    |invalid|expired|incorrect|wrong|empty|unset|hidden|redacted|\[redacted\]|reset|changed|enabled|disabled""",
    re.IGNORECASE | re.VERBOSE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*")
_UNLIKE_A_WORD = re.compile(r"\d|[@#$%^&*!+=~].|[a-z][A-Z].*[A-Z]|[A-Z]{2}.*[a-z].*[A-Z]")


def is_secret(value: str, role: Role | None) -> bool:
    """Whether the whole of a field's value is one."""
    if role == "maybe":
        return len(value) >= MIN_SECRET_LENGTH and " " not in value and _looks_secret(value)
    if role == "guess":
        whole = COOKIES.fullmatch(value) and ";" in value
        return bool(whole or (_ONE_WORD.fullmatch(value) and is_unreadable(value) and not _NO_SECRET.fullmatch(value)))
    return role == "secret" and bool(value)


def _looks_secret(value: str) -> bool:
    unlike = _UNLIKE_A_WORD.search(value[:256]) or (value.isalpha() and is_unreadable(value))
    return bool(unlike) and not _DATE.fullmatch(value) and not _NO_SECRET.fullmatch(value)


def named_secrets(text: str) -> Iterator[Span]:
    reached = 0
    for word in _WORD.finditer(text):
        if word.start() < reached or not (link := _LINK.match(text, word.end())):
            continue
        found = _NAME_START.search(text, max(0, word.start() - 40), word.start())
        begins = found.start() if found and word[0].isascii() else word.start()
        name, before = text[begins : word.end()], text[max(0, begins - 40) : begins]
        role = "maybe" if name == "key" and before.endswith(("?", "&")) else role_of(name)
        if role not in ("secret", "maybe") or (link.lastgroup == "tag" and not before.endswith(("<", ":"))):
            continue
        if place := _value(text, link, name.lower(), before, role):
            value = text[slice(*place)]
            least = 16 if name == "key" else MIN_SECRET_LENGTH
            if (
                len(value) >= least
                and is_secret(value, role)
                and not (_NO_SECRET.fullmatch(value) or is_folder(name, value))
            ):
                rest = _BARE.match(text, place[1]) if len(value) >= _JUDGED - 2 else None
                reached = rest.end() if rest else place[1]
                yield Span(place[0], reached, "secret", text[place[0] : reached])


def _value(text: str, link: re.Match[str], name: str, before: str, role: Role) -> tuple[int, int] | None:
    """Where the value after a name is. The looser the link between them, the more it must look like a secret."""
    at, kind = link.end(), link.lastgroup
    if kind == "tag":
        return found.span() if (found := _IN_TAG.match(text, at)) else None
    flag = name.startswith("--")
    if quoted := _QUOTED.match(text, at):
        inner = quoted.lastindex or 0
        plain = kind not in ("space", "said") or flag or _looks_secret(quoted[inner])
        return quoted.span(inner) if plain and not (name.endswith("authorization") and " " in quoted[inner]) else None
    if (kind == "space" and not flag and name.isascii()) or text.startswith(("--", "[", '{"', "{'", "{\n"), at):
        return None
    at += text.startswith(('"', "'"), at)  # Its end was cut off.
    if name.endswith(("cookie", "cookies")):
        return line.span() if _COOKIE.match(text, at) and (line := _LINE.match(text, at)) else None
    if name.endswith("authorization") and (scheme := _SCHEME.match(text, at)):
        at, kind = scheme.end(), "said"
    if kind == "equals" and before.rstrip().endswith(";") and (listed := _IN_LIST.match(text, at)):
        return listed.span(listed.lastindex or 0)
    opens_line = not before.rpartition("\n")[2].removeprefix("export").strip(" \t-*>[")
    if opens_line and kind in ("equals", "colon") and "phrase" in name and (line := _LINE.match(text, at)):
        return line.span()
    exact = kind == "equals" or flag
    if not (
        bare := (_BARE_IN_ANY_SCRIPT if exact or (opens_line and name.isascii()) else _BARE).match(
            text, at, at + _JUDGED
        )
    ):
        return None
    # With nothing else between two line ends, quotes or braces, even a plain word is a setting's value.
    alone = kind == "colon" and (opens_line or _OPENS_ENTRY.search(before)) and _ENTRY_END.match(text, bare.end())
    value = bare[0] if opens_line and (alone or exact) else _without_closers(bare[0])
    return (at, at + len(value)) if exact or alone or (len(value) >= 6 and _looks_secret(value)) else None


def _without_closers(value: str) -> str:
    """Less the full stop or the bracket of the text around it."""
    value = value.removesuffix(".")
    for opener, closer in ("{}", "[]", "()"):
        value = value if opener in value else value.removesuffix(closer)
    return value
