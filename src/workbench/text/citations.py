"""Citations in prose: ``[doc://source/a.md#L3-L5]``, ``[step 3]``, ``[3]``, and footnotes to any of them."""

from __future__ import annotations

import re

_TARGET = r"(?:[a-z][a-z0-9+.-]*://[^\s\[\]]+|(?:steps?|步骤)\s*\d{1,5}|\^[\w-]+|\d{1,4})"
CITATION = re.compile(rf"\s?(?<!\\)\[({_TARGET}(?:[,;，；]\s*{_TARGET})*)\](?![(:])", re.IGNORECASE)
DEFINITION = re.compile(r"^\[(\^[\w-]+|\d{1,4})\]:[ \t]*<?(\S[^\n>]*)>?[ \t]*$", re.MULTILINE)


def targets(citation: re.Match[str]) -> list[str]:
    """What one pair of brackets points to."""
    return [target.strip() for target in re.split(r"[,;，；](?=\s|\d+$|\d+,|\w+://)|[，；]", citation[1])]


def without_citations(text: str) -> str:
    return CITATION.sub("", text).strip()


def inlined(markdown: str) -> str:
    """``markdown`` with each footnote replaced by the source that it names, and those definitions blanked."""
    defined = {
        name: target.strip()
        for name, target in DEFINITION.findall(markdown)
        if CITATION.fullmatch(f"[{target.strip()}]")
    }
    text = DEFINITION.sub(lambda found: "" if found[1] in defined else found[0], markdown)
    return CITATION.sub(lambda found: "".join(f" [{defined.get(name, name)}]" for name in targets(found)), text)
