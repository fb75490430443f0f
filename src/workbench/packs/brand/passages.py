"""What a model is shown of a text, so that a long one costs little and no hit is left out."""

from __future__ import annotations

from pydantic import BaseModel, Field

from workbench.core.jsontext import Json

WHOLE = 3000
#: Each chunk costs a model's turn. Hits past these stay suspicions.
MAX_CHUNKS = 10
_TITLE, _FIRST_PARAGRAPH, _AROUND = 200, 500, 200
_OMITTED = "\n[…]\n"


class Place(BaseModel):
    """A hit or a violation."""

    offset: int = Field(ge=0)
    length: int = Field(ge=0)
    brand: str | None = None
    kind: str = ""
    variant: str = ""
    phrase: str = ""


def chunks(text: str, hits: list[Json]) -> list[Json]:
    """Pieces of at most ``WHOLE`` characters, each with its hits. Each opens with the title and first paragraph."""
    hits = sorted(hits, key=lambda hit: hit["offset"])
    if len(text) <= WHOLE:
        return [{"text": text, "hits": list(map(_brief, hits))}] if hits else []
    title, _, body = text.partition("\n")
    opening = f"{title[:_TITLE]}\n{body.lstrip().partition(chr(10))[0][:_FIRST_PARAGRAPH]}".strip()
    pieces: list[Json] = []
    shown = 0
    for hit in hits:
        start = max(0, hit["offset"] - _AROUND)
        end = min(len(text), hit["offset"] + min(hit["length"], _AROUND) + _AROUND)
        addition = text[shown:end] if pieces and start <= shown else _OMITTED + text[start:end]
        if not pieces or len(pieces[-1]["text"]) + len(addition) > WHOLE:
            pieces.append({"text": opening, "hits": []})
            addition = _OMITTED + text[start:end]
        pieces[-1]["text"] += addition
        pieces[-1]["hits"].append(_brief(hit))
        shown = end
    return pieces


def _brief(hit: Json) -> Json:
    return {"brand": hit.get("brand"), "kind": hit.get("kind"), "words": hit.get("variant") or hit.get("phrase")}
