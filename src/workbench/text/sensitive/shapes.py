"""What is sensitive by its own form: providers' tokens, passwords in URLs and commands, and e-mail addresses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.text.sensitive.span import Span


class Shape(NamedTuple):
    label: str
    #: Hides the whole match or, where there is one, its group named ``hide``.
    pattern: re.Pattern[str]
    #: For ``sign_test``. Text without it, and the JSON of such text, does not hold the shape.
    sign: str = ""

    def spans(self, text: str) -> Iterator[Span]:
        group = "hide" if "hide" in self.pattern.groupindex else 0
        return (Span(*found.span(group), self.label, found[group]) for found in self.pattern.finditer(text))


#: Six characters or more with a digit or a symbol among them, and not a mask, a path, a URL or a name like db-creds-2.
_NO_WORD = (
    r"(?![<\[/]|\$\{|\w{1,9}://|[a-z\d]{1,32}(?:[-.][a-z\d]{1,32}){1,8}[.,;]?(?![!-~]))"
    r"(?=[!#-&(-\[\]-~]{0,64}?(?:\d|[@#$%^&*!][A-Za-z]))[!#-&(-\[\]-~]{6,256}+(?![^\s\"'\\])"
)

SHAPES = (
    Shape(
        "token",
        re.compile(
            r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
            r"|(?<!\w)(?<![\w-]-)(?:"
            r"(?:sk|pk|rk)[-_](?=[\w-]*[\dA-Z])[\w-]{16,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
            r"|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI\w{12,}|AIza[\w-]{30,}|(?:hf|npm)_[A-Za-z0-9]{30,}"
            r"|(?:whsec|gsk|shpat)_[A-Za-z0-9]{24,}|ya29\.[\w-]{20,}|pypi-AgE[\w-]{20,}|SG\.[\w-]{20,}\.[\w-]{20,}"
            r"|eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]{4,})",
            re.ASCII,
        ),
        r"[spr]k[-_][a-z0-9_-]{16}|gh[pousr]_|github_pat|glpat|xox|a[ks]ia[a-z0-9]{16}|ltai|aiza|hf_|npm_|eyj|-----b"
        r"|whsec_|gsk_|shpat_|ya29\.|pypi-age|sg\.[a-z0-9_-]{20}",
    ),
    Shape(
        "token",
        re.compile(r"(?:[Bb]earer|(?<=: )Basic) (?P<hide>(?=[A-Za-z]{0,40}[\d._~+/=-]\S)[\w.~+/=-]{8,})", re.ASCII),
        "bearer |: basic ",
    ),
    Shape("secret", re.compile(r"://[^\s/:@]{0,100}:(?P<hide>[^\s/\"]{1,200})@(?=[\w\[])"), "://[^/]*@"),
    Shape(
        "secret",
        re.compile(
            r"(?:curl [^\n|;]{0,200}?(?:-u|--user) [\"']?[^\s:]{1,100}:|mysql(?:dump)? [^\n|;]{0,200}?(?<= )-p[\"']?"
            r"|(?i:identified by) '|hooks\.slack\.com/services/)(?P<hide>(?![$<\[])[^\s\"']{4,256})"
        ),
        r"curl |mysql(?:dump)? |identified by|hooks\.slack",
    ),
    Shape(
        "secret",
        # These take the rest of the line for their secret, which may have spaces in it.
        re.compile(
            r"(?:(?:wpa-psk|set-key) (?:ascii|hex)|psk pass-phrase|pass-phrase(?= simple )"
            r"|client \S{1,64}(?: vrf \S{1,64})? server-key|username \S{1,64} (?:password|secret)(?= 0 ))"
            r"(?: (?:\d|simple)(?= \S))?+ (?P<hide>(?!<masked:|\[secret#)[^\n\"'\\]{1,256})"
        ),
        "psk |set-key |server-key |pass-phrase|password 0 |secret 0 ",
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
        r"snmp-|password |secret |key-string|shared-key|pass-phrase|[ps] key |-server |-key \d"
        r"|(?:auth|priv|-mode) (?:md5|sha|3?des|aes)",
    ),
    Shape(
        "email",
        re.compile(
            r"(?<![\w.%+-])[\w.%+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|svg|webp)\b)[A-Za-z]{2,24}",
            re.ASCII,
        ),
        "@",
    ),
)
