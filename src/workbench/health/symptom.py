"""One thing that a check found, and the words for it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from workbench.core.jsontext import Json
from workbench.core.paths import WHOLE
from workbench.core.terms import term
from workbench.core.words import Words
from workbench.text.structured import read_yaml

#: A note is worth knowing, and leaves the grade alone.
Level = Literal["red", "yellow", "note"]
LEVELS: tuple[Level, ...] = ("red", "yellow", "note")
MOST_EVIDENCE = 12
_MOST_LISTED = 4


@dataclass
class Symptom:
    """``kind`` names its entry in wording.yaml, whose blanks ``facts`` fill. ``evidence`` is the rows of a table."""

    kind: str
    level: Level = "note"
    facts: Json = field(default_factory=dict)
    evidence: list[Json] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.evidence = self.evidence[:MOST_EVIDENCE]

    def reason(self, language: str = "en") -> str:
        return say(phrase(self.kind, **self.facts), language)

    def advice(self, language: str = "en") -> str:
        return say(phrase(self.kind, **self.facts), language, "do")


def phrase(kind: str, /, **facts: Any) -> Json:
    """Words that are kept as data, so that they can be said later in either language."""
    return {"say": kind, **facts}


def words(kinds: Iterable[str]) -> Json:
    """A short list of single words, which unlike clauses are joined by commas."""
    return {"words": list(kinds)}


def share(hits: int, total: int) -> Json:
    return {"hits": int(hits), "of": int(total)}


def say(said: Json, language: str = "en", part: str = "is") -> str:
    in_language = Words(language)
    wording, whole = _wording(), said.get("field") == WHOLE
    templates = ((whole and wording.get(f"{said['say']}_whole")) or wording[said["say"]]).get(part)
    if not templates:
        return ""
    facts = {name: _spelled(value, language) for name, value in said.items()}
    if said["say"] == "results_retyped":
        types = {name: f"type_{facts[name]}" for name in ("before", "now")}
        facts |= {name: say(phrase(kind), language) for name, kind in types.items() if kind in wording}
    facts |= {name: term(facts[name], in_language.language) for name in ("error_kind", "stage") if name in facts}
    text = in_language(*templates)
    return (text.replace('"{field}"', "the result").replace("“{field}”", "结果") if whole else text).format_map(facts)


def _spelled(value: Any, language: str) -> str:
    if isinstance(value, dict) and "say" in value:
        return say(value, language)
    if isinstance(value, dict) and "words" in value:
        return _spelled([say(phrase(kind), language) for kind in value["words"]], language)
    if isinstance(value, dict):
        return Words(language).rate(value["hits"], value["of"])
    if isinstance(value, list):
        clauses = any(isinstance(item, dict) for item in value)
        separator = Words(language)(*(("; ", "；") if clauses else (", ", "、")))
        more = separator + "…" if len(value) > _MOST_LISTED else ""
        return separator.join(_spelled(item, language) for item in value[:_MOST_LISTED]) + more
    return f"{value:,}" if isinstance(value, int) else str(value)


@cache
def _wording() -> Json:
    return dict(read_yaml(Path(__file__).with_name("wording.yaml")))
