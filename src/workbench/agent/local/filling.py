"""Reading a tool's arguments from a request. A value that the request does not settle is left out, never guessed."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

from workbench.agent.local.mentions import Mention, mentions, places
from workbench.agent.local.parameters import Parameter, parameters_of
from workbench.core.jsontext import Json
from workbench.gateway.repair import repaired
from workbench.gateway.validate import problems_with
from workbench.routing.splitting import QUOTED
from workbench.text.tokenize import stem

MAX_REQUEST = 20_000
#: Words that stand next to a value and say which parameter it is for, by a word of the parameter's name.
_CUES = {
    "source": "from 从",
    "from": "从",
    "start": "from since between 从",
    "since": "from after 从",
    "old": "from",
    "target": "to into 到 成 为",
    "destination": "to into 到",
    "end": "to until 到 至",
    "until": "to before 到 至",
    "new": "to",
    "days": "天",
    "hours": "小时",
    "minutes": "分钟",
    "port": "端口 interface 接口 号",
    "floor": "楼 层",
    "user": "用户",
    "count": "top first last latest 条",
    "limit": "top first 条",
    "max": "top first last latest",
}
_SPANS = {"days": {"week": 7, "周": 7, "fortnight": 14, "month": 30, "个月": 30}, "hours": {"day": 24, "天": 24}}
_LEAD = re.compile(
    r"^(?:(?:please|can you|could you|i want to|i need to|help me)\s+)*"
    r"(?:(?:search|look|find|grep)\b.{0,40}?\b(?:for|about|on|mentioning|regarding)"
    r"|look up|search|find|echo|say|repeat)"
    r"(?: back)?(?: the (?:text|words?|message))?\s+"
    r"|^(?:请|帮我|麻烦)*(?:搜索|查找|搜|查|找)(?:一下)?(?:.{0,6}?(?:关于|有关))?",
    re.IGNORECASE,
)
_AFTER_COLON = re.compile(r"^[^:：\n]{1,60}(?::\s|：)\s*(\S.*)", re.DOTALL)
_PLACES = (
    r"\b(?:in|on|at|near)\s+(?:the\s+)?((?:[\w'-]+ ){0,2}?(?:floor|building|room|level) \w+|(?:[\w'-]+ ){1,3}?floor)\b",
    r"\b((?:[Ff]loor|[Bb]uilding|[Rr]oom) \w+)",
    r"([A-Za-z\d一二三四五六七八九十]{1,3}\s?号?[楼层](?:[\d一二三四五六七八九十]{1,3}[楼层])?)",
    r"\b(?:in|at|for|near|to)\s+(?:the\s+)?([A-Z][\w'-]+(?:,? [A-Z][\w'-]+){0,3})",
    r"\b(?:in|at|near)\s+the\s+([a-z-]+)",
    r"^(?:请问|为什么|帮我看看|查一下|排查|在)*([\u4e00-\u9fff]{2,6}?)(?:的|今天|明天|现在|\s?[A-Za-z]|无线|网络|天气)",
)


def fill(schema: Json, request: str, now: datetime) -> tuple[Json, list[Parameter]]:
    """The arguments that the request gives, and the required parameters that it does not."""
    reading = _Reading(parameters_of(schema), request[:MAX_REQUEST], now)
    for rule in (reading.named, reading.choices, reading.cued, reading.by_kind, reading.by_wording):
        rule()
    arguments = repaired(reading.values, schema)
    # An optional value that was read wrongly must not fail the call. A required one is reported by the gateway.
    for each in reading.parameters:
        single: Json = {key: schema[key] for key in ("$defs", "definitions") if key in schema}
        single["properties"] = {each.name: schema["properties"][each.name]}
        if not each.required and each.name not in reading.stated and problems_with(arguments, single):
            arguments.pop(each.name, None)
    return arguments, [each for each in reading.parameters if each.required and each.name not in arguments]


class _Reading:
    def __init__(self, parameters: list[Parameter], request: str, now: datetime) -> None:
        self.parameters, self.request = parameters, request
        self.values: Json = {}
        self.stated: set[str] = set()
        self.unused = mentions(request, now)
        if any(each.kind == "zone" for each in parameters):
            named = [p for p in places(request) if not any(m.start <= p.start < m.end for m in self.unused)]
            self.unused = sorted([*self.unused, *named], key=lambda each: each.start)

    @property
    def open(self) -> list[Parameter]:
        return [each for each in self.parameters if each.name not in self.values]

    def named(self) -> None:
        """``name=value``, and ``name: value``."""
        for each in self.open:
            name = r"[ _-]?".join(map(re.escape, each.words.split()))
            if not (said := re.search(rf"(?<![\w-]){name}\s*(?:=|[:：](?!//))\s*", self.request, re.IGNORECASE)):
                continue
            mention = next((m for m in self.unused if m.start == said.end()), None)
            rest = self.request[said.end() :]
            plain = re.match(r"(?s).+?(?=\s+\w+=|$)" if each.is_free_text else r"[^\s,;，；]*[^\s,;，；.。?]", rest)
            if mention and (mention.kind == "quoted" or (plain and len(plain[0]) <= len(mention.text))):
                self._take(each, mention)
            elif plain:
                self.values[each.name] = [plain[0]] if each.many else plain[0]
                self.unused = [m for m in self.unused if not said.end() <= m.start < said.end() + plain.end()]
            self.stated.add(each.name)

    def choices(self) -> None:
        for each in self.open:
            if each.type == "boolean" and (said := self._finds(each.words)):
                before = self.request[max(0, said.start() - 16) : said.start()]
                self.values[each.name] = not re.search(r"\b(?:no|not|without|don't|non)\b|不", before, re.IGNORECASE)
            hits = [
                (sum(len(word) for word in each.synonyms(choice) if self._finds(word)), choice)
                for choice in each.choices
            ]
            hits = sorted((hit for hit in hits if hit[0]), key=lambda hit: -hit[0])
            if hits and each.many:
                self.values[each.name] = [choice for _, choice in hits]
            elif hits and (len(hits) == 1 or hits[0][0] > hits[1][0]):
                self.values[each.name] = hits[0][1]

    def cued(self) -> None:
        """A value next to a word of its parameter's name: "port 3", "30 days", "from Tokyo"."""
        for each in self.open:
            others = {word for other in self.parameters if other is not each for word in other.words.split()}
            own = [word for word in each.words.split() if word not in others and len(word) > 1]
            cues = {stem(cue) for word in own for cue in (word, *_CUES.get(word, "").split())}
            near = [m for m in self._fitting(each) if self._beside(m, cues)]
            if len(near) == 1 and not each.many:
                self._take(each, near[0])
            for unit, size in _SPANS.get(each.words, {}).items() if each.name not in self.values else ():
                counted = next((m for m in self._fitting(each) if self._beside(m, {unit})), None)
                if counted or re.search(rf"(?:last|past|this) {unit}|[本这近上]一?{unit}", self.request, re.IGNORECASE):
                    self.values[each.name] = size * (counted.value if counted else 1)
                    self.unused = [m for m in self.unused if m is not counted]

    def by_kind(self) -> None:
        """As many values of a kind as parameters that need one: they pair off in order."""
        for kind in dict.fromkeys(each.kind for each in self.open if each.kind):
            group = [each for each in self.open if each.kind == kind]
            for each in group if kind == "id" else ():
                if (
                    len(alike := [m for m in self._fitting(each) if _prefix(m.text) in map(_prefix, each.examples)])
                    == 1
                ):
                    self._take(each, alike[0])
            group = [each for each in group if each.name not in self.values]
            # A stray number or id says nothing about an optional parameter.
            wanting = [each for each in group if each.required] or (group if kind not in ("number", "id") else [])
            found = [m for m in self._fitting(wanting[0]) if m.kind != "quoted"] if wanting else []
            if len(wanting) == 1 and wanting[0].many and found:
                self.values[wanting[0].name] = [m.value for m in found]
                self.unused = [m for m in self.unused if m not in found]
            elif len(found) == len(wanting):
                for each, mention in zip(wanting, found, strict=True):
                    self._take(each, mention)

    def by_wording(self) -> None:
        texts = [each for each in self.open if each.type == "string" and not each.choices]
        wanting = [each for each in texts if each.required] or [each for each in texts if each.is_free_text][:1]
        quoted = [m for m in self.unused if m.kind == "quoted"]
        if quoted and len(wanting) == 1 and wanting[0].many:
            self.values[wanting[0].name] = [m.value for m in quoted]
        elif len(quoted) == len(wanting):
            for each, mention in zip(wanting, quoted, strict=True):
                self._take(each, mention)
        for each in texts:
            if each.name not in self.values and (value := self._worded(each)):
                self.values[each.name] = [value] if each.many else value

    def _worded(self, each: Parameter) -> str | None:
        if each.is_place:
            return next((found[1] for pattern in _PLACES if (found := re.search(pattern, self.request))), None)
        if each.is_free_text and each.required and not QUOTED.search(self.request):
            if after := _AFTER_COLON.match(self.request):
                return after[1].strip()
            # A message that is sent on, unlike a query or the user's own words, is not the request itself.
            whole = not each.words.endswith(("message", "subject", "body")) or _LEAD.match(self.request)
            return _LEAD.sub("", self.request).strip() if whole else None
        if each.kind in (None, "id") and not each.is_free_text:
            noun = re.escape(re.sub(r" (?:name|id)$", "", each.words))
            word = r"([A-Za-z][\w./-]*\w)"
            patterns = [rf"\b{noun} (?:called|named) {word}", rf"\bthe {word} {noun}\b"]
            patterns += [rf"\b(?:called|named) {word}"] * (each.required and each.words.endswith("name"))
            return next((found[1] for pattern in patterns if (found := re.search(pattern, self.request))), None)
        return None

    def _fitting(self, each: Parameter) -> list[Mention]:
        kinds = {each.kind, "quoted"} if each.type == "string" and not each.choices else {each.kind}
        if each.type == "string" and each.kind is None and not (each.is_free_text or each.is_place or each.choices):
            kinds |= {"id", "path"}
        found = [m for m in self.unused if m.kind in kinds]
        # An id may be a plain number, and an address a device's name where the description allows one.
        other = "number" if each.kind == "id" else "id" if each.kind == "ip" and "name" in each.description else None
        return found or [m for m in self.unused if m.kind == other]

    def _beside(self, mention: Mention, cues: set[str]) -> bool:
        before = self.request[max(0, mention.start - 40) : mention.start].lower().rstrip(" #:")
        after = self.request[mention.end : mention.end + 20].lower().lstrip(" -")
        before = re.sub(r" (?:is|of|number|no\.|index|id|called|named|set to)$", "", before)
        words = re.findall(r"[a-z]+$", before) + re.findall(r"^[a-z]+", after) * (mention.kind == "number")
        chinese = [cue for cue in cues if not cue.isascii()]
        return (
            any(stem(word) in cues for word in words)
            or before.endswith(tuple(chinese))
            or (mention.kind == "number" and after.startswith(tuple(chinese)))
        )

    def _finds(self, word: str) -> re.Match[str] | None:
        spelled = "[ _-]?".join(map(re.escape, re.split("[ _-]", word)))
        # One character, such as 中, is part of too many words to count unless it stands by a word for a grade.
        pattern = (
            rf"(?<![a-z0-9]){spelled}(?:s|es|ly)?(?![a-z0-9])"
            if len(word) > 1
            else rf"[级为是=:：]{spelled}|{spelled}优先"
        )
        return re.search(pattern, self.request, re.IGNORECASE) if word else None

    def _take(self, each: Parameter, mention: Mention) -> None:
        value: Any = mention.text if each.type == "string" and mention.kind == "number" else mention.value
        self.values[each.name] = [value] if each.many else value
        self.unused.remove(mention)


def _prefix(text: str) -> str:
    return re.split(r"[\d-]", text.lower(), maxsplit=1)[0]
