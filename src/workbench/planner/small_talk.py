"""Tells courtesy, remarks and retractions from requests, by a classifier that learns from ``small_talk.yaml``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

import numpy as np
import yaml

from workbench.routing.encoder import Encoder
from workbench.routing.scoring import mostly_chinese
from workbench.routing.vector_cache import Vectors
from workbench.text.tokenize import HAN, stem

Kind = Literal["request", "courtesy", "remark", "retraction"]

_TOKEN = re.compile(rf"[{HAN}?]|[^\W{HAN}]+")
_RIDGE = 0.5
_MEANING_SHARE = 0.8
#: How far talk must lead. To ignore a request is the worse mistake, unless the other one would start a write.
_LEAD, _WARY_LEAD = 0.2, 0.05
#: Wording alone misleads more often, so talk must lead by this much more.
_LEAD_WITHOUT_MEANING = 0.2


@lru_cache(maxsize=1024)
def kind_of(clause: str, encoder: Encoder | None, *, wary: bool = False) -> Kind:
    """Without a model that reads its language, a clause is judged by its wording alone."""
    chinese = mostly_chinese(clause)
    # To a model, any lone word is much like "hi", though it may be the name of a branch or a city.
    read = encoder and (encoder.reads_chinese if chinese else " " in clause)
    return _classifier(chinese, encoder if read else None).kind_of(clause, _WARY_LEAD if wary else _LEAD)


def examples() -> list[tuple[str, Kind]]:
    listed = yaml.safe_load(files("workbench.planner").joinpath("small_talk.yaml").read_text("utf-8"))
    return [(text.strip(), kind) for kind, texts in listed.items() for text in texts.split("|")]


class Classifier:
    """Kernel ridge regression. A clause that is like no example scores nothing, and so stays a request."""

    def __init__(self, labelled: Sequence[tuple[str, Kind]], encoder: Encoder | None) -> None:
        texts = [text for text, _ in labelled]
        self._encoder, self._size = encoder, len(texts)
        self._holders: dict[str, list[int]] = {}
        for number, text in enumerate(texts):
            for gram in _grams(text):
                self._holders.setdefault(gram, []).append(number)
        self._lengths = np.sqrt([len(_grams(text)) for text in texts])
        self._vectors = encoder.vectors(texts) if encoder else None
        self._kinds = list(dict.fromkeys(kind for _, kind in labelled))
        wanted = np.array([[kind == each for each in self._kinds] for _, kind in labelled], float)
        self._weights = np.linalg.solve(self._likeness(texts) + _RIDGE * np.eye(len(texts)), wanted)

    def kind_of(self, clause: str, lead: float = _LEAD) -> Kind:
        scores = dict(zip(self._kinds, self._likeness([clause])[0] @ self._weights, strict=True))
        asked = scores.pop("request")
        lead += 0 if self._encoder else _LEAD_WITHOUT_MEANING
        return max(scores, key=lambda kind: scores[kind]) if sum(scores.values()) > max(asked, 0) + lead else "request"

    def _likeness(self, texts: Sequence[str]) -> Vectors:
        rows = np.zeros((len(texts), self._size), np.float32)
        for row, grams in zip(rows, map(_grams, texts), strict=True):
            for gram in grams:
                row[self._holders.get(gram, [])] += len(grams) ** -0.5
        rows /= self._lengths
        if self._encoder and self._vectors is not None:
            rows += _MEANING_SHARE * (np.maximum(np.inner(self._encoder.vectors(texts), self._vectors), 0) ** 2 - rows)
        return rows


@cache
def _classifier(chinese: bool, encoder: Encoder | None) -> Classifier:
    return Classifier([each for each in examples() if mostly_chinese(each[0]) == chinese], encoder)


def _grams(text: str) -> list[str]:
    """Words or characters, singly and in pairs. Stop words stay, since they carry the mood."""
    tokens = [stem(token) for token in _TOKEN.findall(text.lower().replace("？", "?"))]
    return list(dict.fromkeys([*tokens, *map(" ".join, zip(["^", *tokens], [*tokens, "$"], strict=True))]))
