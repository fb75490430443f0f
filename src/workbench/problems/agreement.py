"""How far raters agree on which conversations succeeded, and on which findings are true."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations
from math import nan
from typing import TYPE_CHECKING

from workbench.core.conversation import SOURCES
from workbench.core.errors import UsageError
from workbench.core.rates import wilson
from workbench.store.conversations import Among
from workbench.store.database import Store
from workbench.store.reviews import Rater, Reviews
from workbench.store.verdicts import Verdicts

if TYPE_CHECKING:
    import pandas as pd

_ABOUT = ("conversations", "findings")


def pairs_in(first: Mapping[str, bool], second: Mapping[str, bool]) -> list[tuple[bool, bool]]:
    """What the two said of each case that both rated."""
    return [(said, second[key]) for key, said in first.items() if key in second]


def kappa(*kinds: list[tuple[bool, bool]]) -> float:
    """Cohen's: 1 is full agreement and 0 is chance. NaN when both always said the one same thing.

    Chance is worked out within each kind of case. Pooled, two kinds with different base rates would pass for skill.
    """
    total, by_chance = sum(map(len, kinds)), 0.0
    for pairs in filter(None, kinds):
        first, second = (sum(pair[n] for pair in pairs) / len(pairs) for n in (0, 1))
        by_chance += len(pairs) * (first * second + (1 - first) * (1 - second))
    observed = sum(one == other for pairs in kinds for one, other in pairs)
    return (observed - by_chance) / (total - by_chance) if by_chance < total else nan


def agreement(store: Store, among: Among, about: str | None = None, *, people_only: bool = False) -> pd.DataFrame:
    """A row for each pair of raters that have a case in common. People come first, and judges last."""
    import pandas as pd

    if about not in (None, *_ABOUT):
        raise UsageError(f'about is "conversations" or "findings", or None for both, not "{about}".')
    outcomes = {} if about == "findings" else Reviews(store).compared(among)
    people = {} if about == "conversations" else Verdicts(store).compared(among.since, among.until)
    verdicts: dict[Rater, dict[str, bool]] = {("person", name): said for name, said in people.items()}
    raters, rows = [each for each in {*outcomes, *verdicts} if each[0] == "person" or not people_only], []
    for first, second in combinations(sorted(raters, key=lambda rater: (-SOURCES.index(rater[0]), rater[1])), 2):
        kinds = [pairs_in(said.get(first, {}), said.get(second, {})) for said in (outcomes, verdicts)]
        if cases := sum(map(len, kinds)):
            agreed = sum(one == other for pairs in kinds for one, other in pairs)
            names = (name or source for source, name in (first, second))
            rows.append([*names, cases, agreed / cases, kappa(*kinds), *wilson(agreed, cases), *map(len, kinds)])
    return pd.DataFrame(rows, columns=["first", "second", "cases", "agreement", "kappa", "low", "high", *_ABOUT])
