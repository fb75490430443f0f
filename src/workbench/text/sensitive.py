"""The shapes of text that must not be stored.

Every pattern is bounded or anchored at the start of a run, so that time stays linear in the text.
"""

from __future__ import annotations

import re
from typing import NamedTuple


class Shape(NamedTuple):
    label: str
    #: Hides the whole match or, where there is one, its group named ``hide``.
    pattern: re.Pattern[str]
    #: A cheap test that fails on most text without this shape.
    hint: re.Pattern[str] | None = None


_SECRET_WORD = r"(?:pass(?:word|wd|phrase)|secret(?:[_-]?(?:access[_-]?)?key)?|(?:api|private|access)[_-]?key|token)"
_PAGING = r"(?:page|next|continuation|cursor|progress|sync)[_-]?token"
_DIGITS = re.compile(r"\d{3}")
#: Six characters or more with a digit or a symbol among them, and not a mask, a path, a URL or a name like db-creds-2.
_NO_WORD = (
    r"(?![<\[/]|\$\{|\w{1,9}://|[a-z\d]{1,32}(?:[-.][a-z\d]{1,32}){1,8}[.,;]?(?![!-~]))"
    r"(?=[!#-&(-\[\]-~]{0,64}?(?:\d|[@#$%^&*!][A-Za-z]))[!#-&(-\[\]-~]{6,256}+(?![^\s\"'\\])"
)
_START, _END = r"(?<![\dA-Za-z])(?<!\d\.)", r"(?![\dA-Za-z])"

#: A field whose value is a secret whatever it looks like.
SECRET_FIELD = re.compile(
    rf"(?!.*{_PAGING}$)(?:.*{_SECRET_WORD}|(?:proxy-)?authorization|(?:set-)?cookie|密码|口令|密钥)", re.IGNORECASE
)
#: A field in which even a bare number may be personal.
PERSONAL_FIELD = re.compile(r"phone|mobile|\btel\b|contact|id_?(?:card|number|no)|电话|手机|联系|身份证", re.IGNORECASE)

SHAPES = (
    Shape(
        "token",
        re.compile(
            r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
            r"|(?<![\w-])(?:"
            r"(?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
            r"|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI\w{12,}|AIza[\w-]{30,}|(?:hf|npm)_[A-Za-z0-9]{30,}"
            r"|eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]{4,})",
            re.ASCII,
        ),
        re.compile(r"[spr]k[-_]|gh[pousr]_|github_|glpat|xox|A[KS]IA|LTAI|AIza|hf_|npm_|eyJ|-----B"),
    ),
    Shape(
        "token",
        re.compile(r"(?:[Bb]earer|(?<=: )Basic) (?P<hide>(?=[A-Za-z]{0,40}[\d._~+/=-]\S)[\w.~+/=-]{8,})", re.ASCII),
        re.compile("earer |Basic "),
    ),
    Shape("secret", re.compile(r"://[^\s/:@]{0,100}:(?P<hide>[^\s/@]{1,200})@"), re.compile("@")),
    Shape(
        "secret",
        re.compile(
            rf"(?<!page_)(?<!next_)(?<!page)(?<!next)(?:{_SECRET_WORD}|密码|密钥)[\"']?(?:=|[:：] ?| = )[\"']?"
            r"(?P<hide>(?=[A-Za-z]{0,64}[\d_@#$%!+-])[\w@#$%!+./=~-]{6,})",
            re.IGNORECASE | re.ASCII,
        ),
        re.compile("[=:：]"),
    ),
    Shape(
        "secret",
        # The commands that give a device a secret. In prose these words come with no such company, and before a word.
        re.compile(
            r"(?:snmp-(?:server|agent) community|enable (?:secret|password(?= \S{0,64}[\d_$-]))"
            r"|key-string|shared-key|pass-phrase|isakmp key"
            r"|(?:username|local-user|neighbor|peer) \S{1,64}(?: privilege \d\d?)? (?:password|secret)"
            r"|password(?= (?:0|(?:irreversible-)?cipher|simple|hash) )"
            r"|(?:(?<![^\n\"'])|(?<=\\n)|(?<=chap))[ \t]{0,8}password(?= [57] )|password(?= [57] \S{0,64}[\d$])"
            rf"|(?:password|secret)(?= (?:[05-9] )?{_NO_WORD})"
            r"|(?:tacacs|radius)-server(?: host \S{1,64})? key"
            r"|snmp-server host \S{1,64}(?: traps| informs)? version (?:1|2c)"
            r"|(?:digest|authentication)-key \d{1,5} md5"
            r"|(?:v3 auth|priv|authentication-mode|privacy-mode) (?:md5|sha|3?des|aes)[\d-]{0,5})"
            r"(?: (?:\d{1,3}|read|write|(?:irreversible-)?cipher|simple|hash|level)(?= \S)){0,3}+"
            r" (?P<hide>(?!<masked:|\[secret#)[^\s\"'\\]{1,256})"
        ),
        re.compile(r"snmp-|password |secret |key[- ]|pass-phrase|-mode "),
    ),
    Shape(
        "email",
        re.compile(
            r"(?<![\w.%+-])[\w.%+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|svg|webp)\b)[A-Za-z]{2,24}",
            re.ASCII,
        ),
        re.compile("@"),
    ),
    Shape(
        "id",
        re.compile(
            rf"{_START}[1-8]\d{{5}} ?(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]) ?\d{{3}}[\dXx]{_END}"
        ),
        _DIGITS,
    ),
    Shape(
        "phone",
        re.compile(
            # A mobile number may follow a label with no space, as in "vx13800000000"; hex digits mean a hash.
            r"(?<![\dA-Fa-f])(?<!\d\.)(?:(?:\+|00)?86[ -]?)?[1１][3-9３-９]\d[ -]?\d{4}[ -]?\d{4}(?![\dA-Fa-f])"
            rf"|{_START}(?:"
            r"\+[1-9]\d{0,2}[ -]?(?:\(\d{1,4}\)[ -]?)?\d(?:[ -]?\d){6,11}"
            r"|(?<!-)(?:0[1-9]\d{1,2}[ -]|[(（]0[1-9]\d{1,2}[)）] ?)\d{3,4}[ -]?\d{4}(?!-)"
            r"|(?<!-)(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}(?!-)"
            rf"){_END}"
        ),
        _DIGITS,
    ),
)

#: Text that matches none of these, in any letter case, holds no shape and no secret field, also when it is JSON text.
#: A new shape needs its sign here. They are in the syntax of Rust's regex crate, which has no look-around.
SIGNS = (
    r"@|bearer |basic |-----b",
    r"pass(?:w|ph)|secret|token|author.zat.on|cook.e|密码|口令|密钥|(?:ap.|vate|access)[_-]?key",
    r"[spr]k[-_][a-z0-9_-]{16}|gh[pousr]_|github_pat|glpat|xox|a[ks]ia[a-z0-9]|ltai|aiza|hf_|npm_|eyj",
    r"\+\d|\d(?:[ .()（）-]{0,2}\d){9}",
    r"snmp-|key-str.ng|shared-key|pass-phrase|[ps] key |-server |-key \d|(?:auth|pr.v|-mode) (?:md5|sha|3?des|aes)",
)
