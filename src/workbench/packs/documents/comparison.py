"""What differs between two versions of a document."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from workbench.core.jsontext import Json
from workbench.core.rates import counted
from workbench.packs.documents.sources import Passage, Source
from workbench.text.citations import DEFINITION, without_citations

MAX_LISTED = 200
#: Pairing is quadratic. Past this many pairs in one stretch, passages count as added and removed.
_MAX_PAIRS = 2_500
_ALIKE = 0.6


def compare(old: Source, new: Source) -> Json:
    """Passages added, removed and changed. One that only moved, or whose footnote was renumbered, is the same."""
    before, after = _by_text(old), _by_text(new)
    removed = [text for text in before if text not in after]
    added = [text for text in after if text not in before]
    changed = []
    if len(removed) * len(added) <= _MAX_PAIRS:
        for text in list(removed):
            likeness = {
                other: _likeness(text, other) for other in added if after[other].section == before[text].section
            }
            nearest = max(likeness, key=likeness.__getitem__, default=None)
            if nearest is not None and likeness[nearest] >= _ALIKE:
                changed.append({"old": _entry(before, text), "new": _entry(after, nearest)})
                removed.remove(text)
                added.remove(nearest)
    return {
        "summary": f"{counted(len(added), 'passage')} added, {len(removed):,} removed and {len(changed):,} changed.",
        "added": [_entry(after, text) for text in added[:MAX_LISTED]],
        "removed": [_entry(before, text) for text in removed[:MAX_LISTED]],
        "changed": changed,
        "unchanged": len(before.keys() & after.keys()),
        "truncated": max(len(added), len(removed)) > MAX_LISTED,
    }


def _by_text(source: Source) -> dict[str, Passage]:
    prose = (passage for passage in source.passages if not DEFINITION.match(passage.text))
    return {without_citations(passage.text): passage for passage in prose}


def _entry(passages: dict[str, Passage], text: str) -> Json:
    passage = passages[text]
    return {**passage.to_dict(), "text": text} if passage.name else {"section": passage.section, "text": text}


def _likeness(one: str, other: str) -> float:
    first, second = (re.findall(r"[A-Za-z0-9.-]+|\w", text) for text in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()
