"""The words that users say and a description does not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from workbench.core.catalog import Catalog
from workbench.core.jsontext import Json
from workbench.evals.case import Case, Result
from workbench.text.tokenize import keywords, search_terms, split_identifier

_MOST_SHOWN = 15
#: So many requests show how common a word is.
_ENOUGH = 10_000


def missing_words(results: Sequence[Result], catalog: Catalog) -> list[Json]:
    """For each tool that was missed, the words of those requests that its name and description lack.

    First come those that are common there, and rare in requests for other tools.
    """
    missed: dict[str, list[Case]] = {}
    for result in results:
        for name in dict.fromkeys(result.missing):
            missed.setdefault(name, []).append(result.case)
    anywhere: Counter[str] = Counter()
    rightly: dict[str, Counter[str]] = {name: Counter() for name in missed}
    for result in _spread(results) if missed else ():
        anywhere.update(terms := set(keywords(result.case.request)))
        for name in rightly.keys() & {label.tool for label in result.nearest}:
            rightly[name].update(terms)
    rows = []
    for name, cases in sorted(missed.items(), key=lambda pair: -len(pair[1])):
        tools = cases[0].offered(catalog).matching(name)
        has = {term for tool in tools for term in search_terms(f"{split_identifier(tool.name)} {tool.description}")}
        said = Counter(word for case in cases for word in keywords(case.request) if not has >= set(search_terms(word)))
        worth = {word: count * (rightly[name][word] + 1) / (anywhere[word] + 1) for word, count in said.items()}
        words = sorted((word for word in said if not any(map(str.isdigit, word))), key=lambda word: -worth[word])
        rows.append({"tool": name, "missed": len(cases), "words": words[:_MOST_SHOWN]})
    return rows


def _spread(results: Sequence[Result]) -> Sequence[Result]:
    return results[:: len(results) // _ENOUGH + 1]
