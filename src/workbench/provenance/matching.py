"""Finding, for each value of a claim, the value of a source that speaks of the same thing.

That a number occurs somewhere in the results proves little: it may be another measure's. So each value of a source is
scored by the words and other values that surround both, and the claim's value must be about as well placed as any.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations, permutations, takewhile
from typing import Literal

from workbench.provenance.contradiction import is_about, is_the_field, may_be_the_field, words
from workbench.provenance.facts import Fact, quantity, squeezed, terms
from workbench.provenance.numbers import Quantity
from workbench.provenance.passages import Passage
from workbench.provenance.sources import Sources
from workbench.provenance.subjects import Above

#: A different value contradicts a claim when this share of the claim's wording stands around it,
_SAME_SUBJECT = 0.3
#: and, if the claimed value is in the sources too, when it is this many times better placed.
_BETTER_PLACED = 1.45
#: A value that is placed this nearly as well as the best could be the one that is meant.
_AS_WELL = 0.9
#: Below this share, an everyday number that matches is taken for chance.
_CHANCE = 0.08
#: Two passages that share this much of their wording say the same of different things, as two rows of a table do.
_PARALLEL = 0.4
#: A total is checked against this many figures before it. With more, too many wrong totals would add up by chance.
_FIGURES_IN_MIND = 6
_UP = frozenset(terms("rose rise risen grew grow growth increased climbed 增长 上升 上涨 增加 提高"))
_DOWN = frozenset(terms("fell fall fallen dropped declined decreased shrank reduced 下降 下滑 下跌 减少 降低"))
_ARITHMETIC = re.compile(
    r"(?i)\b(?:by|up|down|more|fewer|less|total|together|combined|times|faster|slower|higher|lower|change|increase"
    r"|decrease|drop|reduction|improvement|rate|share|of|difference|additional|sum)\b|\dx|[=×]|[增减降升涨共占倍率]|提高|缩短|变化|合计"
)


@dataclass(frozen=True)
class Match:
    passage: Passage
    fact: Fact | None
    score: float = 0


@dataclass(frozen=True)
class FactMatch:
    fact: Fact
    state: Literal["found", "computed", "differs", "reversed", "absent"]
    match: Match | None = None


class Matcher:
    """One claim against one set of passages."""

    def __init__(
        self,
        text: str,
        facts: list[Fact],
        terms: frozenset[str],
        above: Above,
        sources: Sources,
        cited: list[Passage] | None,
    ) -> None:
        self._text, self._facts, self._sources = text, facts, sources
        #: The ids that say which record the claim is about.
        self._ids = [fact for fact in (*facts, *above.ids) if fact.kind == "id" and sources.has(fact.key)]
        self._terms = terms | {fact.key for fact in self._ids}
        self._cited, self._given = cited is not None, above.figures
        self._passages = sources.near(self._terms, facts, cited)

    def outcomes(self) -> list[FactMatch]:
        agreeing = {fact: self._best(fact, agreeing=True) for fact in self._facts if fact.kind != "quote"}
        return [
            self._quotation(fact)
            if fact.kind == "quote"
            else self._settled(self._judge(fact, agreeing), agreeing[fact])
            for fact in self._facts
        ]

    def _judge(self, fact: Fact, agreeing: dict[Fact, Match | None]) -> FactMatch:
        same = agreeing[fact]
        other = self._best(fact, agreeing=False)
        if other and (holder := self._holder(other, agreeing)):
            # The claim states that value too. It is at fault only if the two have changed places.
            if not (same and self._swapped(fact, same, other, holder, agreeing[holder])):
                other = self._best(fact, agreeing=False, besides=[each for each in self._facts if each is not fact])
            else:
                return FactMatch(fact, "differs", other)
        if same and (meant := self._meant_instead(fact, same)):
            return self._derived(fact, agreeing) or FactMatch(fact, "differs", meant)
        on_subject = other is not None and other.score >= _SAME_SUBJECT
        if same and not (other and on_subject and other.score > same.score * _BETTER_PLACED + 0.05):
            by_chance = same.score < _CHANCE and not (fact.is_distinctive or self._cited or len(self._terms) < 4)
            if not (by_chance and self._sources.speaks_like(self._text)):
                return FactMatch(fact, "reversed" if same.fact and _is_reversed(fact, same.fact) else "found", same)
        if derived := self._derived(fact, agreeing):
            return derived
        if mention := self._mention(fact):
            return FactMatch(fact, "found", mention)
        if other and (on_subject or (self._cited and len(self._passages) <= 3)):
            return FactMatch(fact, "differs", other)
        return FactMatch(fact, "absent")

    def _best(self, fact: Fact, *, agreeing: bool, besides: list[Fact] | None = None) -> Match | None:
        return max(self._matches(fact, agreeing, besides or []), key=lambda match: match.score, default=None)

    def _matches(self, fact: Fact, agreeing: bool, besides: list[Fact]) -> Iterator[Match]:
        for passage in self._passages:
            for source in passage.facts:
                if fact.agrees_with(source) != agreeing:
                    continue
                if agreeing or (
                    not passage.weak
                    and fact.rivals(source)
                    and not any(each.agrees_with(source) for each in besides)
                    and (self._cited or may_be_the_field(fact, self._terms, source, passage))
                    and is_about(passage, self._record_of(fact))
                ):
                    match = Match(passage, source, self._score(fact, passage, source))
                    # An argument, a total or an error vouches only for a claim that is about it.
                    too_short_to_tell = len(self._terms) < 4 and _is_share(fact) == _is_share(source)
                    if not passage.weak or match.score >= _CHANCE * 2 or fact.kind == "id" or too_short_to_tell:
                        yield match

    def _record_of(self, fact: Fact) -> list[Fact]:
        return [each for each in self._ids if each is not fact]

    def _settled(self, outcome: FactMatch, same: Match | None) -> FactMatch:
        """A differing value stands as a contradiction only if it is the claim's field of the claim's record."""
        fact, other = outcome.fact, outcome.match
        if outcome.state != "differs" or other is None or other.fact is None:
            return outcome
        record = self._record_of(fact)
        # The named record may hold the value under another name, or have held it when it was read before.
        held = (each for each in self._matches(fact, True, []) if record and is_about(each.passage, record))
        for match in held:
            label = words(fact.clause) & words(other.fact.clause)
            if (
                match.fact
                and match.passage is not other.passage
                and label & (match.fact.clause | match.passage.context)
            ):
                return FactMatch(fact, "found", match)
        is_known_name = same and fact.kind == "id" and not record
        if same and is_known_name and same.passage.weak:
            return FactMatch(fact, "found", same)
        days = [
            each for each in self._facts if each.kind == "date" and each is not fact and self._sources.has(each.key)
        ]
        is_that_field = is_about(other.passage, days) and is_the_field(fact, self._terms, other.fact, other.passage)
        if is_that_field and (fact.key == other.fact.key or not self._is_one_of_several(fact, other, other.fact)):
            return outcome
        if same and is_known_name:
            # An id may be the claim's subject, and then another record's says nothing against it.
            points_elsewhere = words(self._terms) & other.passage.terms - same.passage.terms
            if not (points_elsewhere and is_about(other.passage, days)):
                return FactMatch(fact, "found", same)
        return FactMatch(fact, "absent")

    def _is_one_of_several(self, fact: Fact, other: Match, value: Fact) -> bool:
        """Whether yet another value fits the claim as well, so that nothing says which record is meant."""
        rivals = self._matches(fact, False, [each for each in self._facts if each is not fact])
        return any(each.fact and each.fact.key != value.key and each.score >= other.score * _AS_WELL for each in rivals)

    def _score(self, fact: Fact, passage: Passage, source: Fact, ignoring: str = "") -> float:
        shared = total = 0.0
        for term in self._terms - {fact.key, ignoring}:
            # Another value of the claim pins its source down better than any word.
            is_value = term.startswith("=")
            weight = self._sources.rarity(term) * (1 if term in fact.clause else 0.7 if is_value else 0.35)
            total += weight
            if term in passage.terms and term != source.key:
                shared += weight * (1 if term in source.clause and term in fact.clause else 0.6)
            elif term in passage.context:
                shared += weight * 0.4
        return (shared / total if shared else 0) + 0.08 * len(fact.beside & source.beside)

    def _meant_instead(self, fact: Fact, same: Match) -> Match | None:
        """For a value that belongs to something else: the one in a parallel passage that fits the claim better."""
        others = [each for each in self._facts if each is not fact]
        wanted = self._terms.difference(*(each.clause - fact.clause for each in others), {fact.key})

        def fit(passage: Passage) -> list[int]:
            return [2 if term in passage.terms else term in passage.context for term in wanted]

        own = fit(same.passage)
        better = (
            rival
            for rival in self._matches(fact, False, others)
            if rival.score > same.score
            and _are_parallel(same, rival)
            and (theirs := fit(rival.passage)) != own
            and all(map(operator.ge, theirs, own))
        )
        return max(better, key=lambda match: match.score, default=None)

    def _derived(self, fact: Fact, agreeing: dict[Fact, Match | None]) -> FactMatch | None:
        computed = self._computed(fact, agreeing)
        return FactMatch(fact, "computed", computed) if computed else None

    def _holder(self, other: Match, agreeing: dict[Fact, Match | None]) -> Fact | None:
        return next((fact for fact in agreeing if other.fact and fact.agrees_with(other.fact)), None)

    def _swapped(self, fact: Fact, same: Match, other: Match, holder: Fact, held: Match | None) -> bool:
        if held is None or same.fact is None or not holder.rivals(same.fact):
            return False

        def fit(value: Fact, match: Match, partner: Fact) -> float:
            return self._score(value, match.passage, match.fact, partner.key) if match.fact else 0

        gains = fit(fact, other, holder) - fit(fact, same, holder), fit(holder, same, fact) - fit(holder, held, fact)
        return min(gains) > 0.05 and sum(gains) > 0.2

    def _computed(self, fact: Fact, agreeing: dict[Fact, Match | None]) -> Match | None:
        """The passage whose numbers give this one as a difference, sum, ratio or change."""
        claimed = quantity(fact)
        if claimed is None or not self._passages or not _ARITHMETIC.search(self._text):
            return None
        stated = [match for each, match in agreeing.items() if match and each is not fact and each.kind == "number"]
        if self._adds_up(claimed):
            return Match(self._passages[0], None)
        nearest = self._passages[0]
        if len(stated) < 2:
            stated = [Match(nearest, each) for each in nearest.facts if each.kind == "number"]
        for first, second in permutations(stated if len(stated) <= 5 else [], 2):
            one, other = (match.fact and quantity(match.fact) for match in (first, second))
            if not one or not other or one.dimension != other.dimension:
                continue
            a, b = one.value * one.size, other.value * other.size
            results = [(a - b) / claimed.size, (a + b) / claimed.size] if claimed.comparable(one) else []
            results += [a * b] * bool(re.search(r"×|\d\s?[x*]\s?\W?\d", self._text))
            if b and claimed.dimension == "share":
                results += [100 * (a - b) / b, 100 * a / b]
            elif b and re.search(r"times|\dx|倍", self._text):
                results.append(a / b)
            if any(claimed.admits(result if claimed.signed else abs(result)) for result in results):
                return Match(first.passage, None)
        return None

    def _adds_up(self, claimed: Quantity) -> bool:
        """Whether it is the sum of figures that the answer has just given in a row, or the difference of two."""
        own = [each for fact in self._facts if (each := quantity(fact))]
        before = [*self._given, *takewhile(lambda each: each is not claimed, own)][-_FIGURES_IN_MIND:]
        values = [each.value for each in before if (each.dimension, each.size) == (claimed.dimension, claimed.size)]
        sums = (sum(values[first : last + 1]) for first, last in combinations(range(len(values)), 2))
        differences = (abs(one - other) for one, other in combinations(values, 2))
        return any(abs(result - abs(claimed.value)) < 0.005 for result in (*sums, *differences))

    def _mention(self, fact: Fact) -> Match | None:
        """An id that a source has inside a longer one, as a file's name is inside its path."""
        if fact.kind != "id":
            return None
        inside = re.compile(rf"(?<![a-z\d]){re.escape(fact.text.lower())}(?![a-z\d]|\.\d)")
        for passage in self._passages:
            ids = [source.text for source in passage.facts if source.kind == "id" and source.value != fact.value]
            if inside.search(" ".join([passage.uri, *ids]).lower()):
                return Match(passage, None)
        return None

    def _quotation(self, fact: Fact) -> FactMatch:
        parts = [squeezed(part) for part in re.split(r"\.{3}|…+", fact.text)]
        for passage in self._passages:
            if all(part in passage.squeezed for part in parts):
                return FactMatch(fact, "found", Match(passage, None))
        for passage in self._passages[:3]:
            runs = SequenceMatcher(None, fact.value, passage.squeezed, autojunk=False).get_matching_blocks()
            if not passage.weak and sum(run.size for run in runs if run.size > 2) >= 0.6 * len(fact.value):
                return FactMatch(fact, "differs", Match(passage, None))
        return FactMatch(fact, "absent")


def _is_share(fact: Fact) -> bool:
    return bool((value := quantity(fact)) and value.dimension == "share")


def _is_reversed(claimed: Fact, source: Fact) -> bool:
    """Whether the two clauses are about one thing, which one says went up and the other down."""
    if claimed.kind != "number" or source.kind != "number":
        return False
    low, high = sorted((claimed, source), key=lambda each: each.value.value)
    # Growth of -3.5% is a fall of 3.5%.
    if low.value.value < 0 < high.value.value and low.clause & _UP:
        return False
    ways = [(bool(each.clause & _UP), bool(each.clause & _DOWN)) for each in (claimed, source)]
    subject = {term for term in claimed.clause - _UP - _DOWN if not term.startswith("=")}
    opposite = sorted(ways) == [(False, True), (True, False)]
    return opposite and len(subject & source.clause) * 2 >= len(subject) > 0


def _are_parallel(one: Match, other: Match) -> bool:
    """Whether two values have the same place in passages that are worded alike, yet are about different things."""
    first, second = (words(each.passage.terms) for each in (one, other))
    before, after = (each.fact.beside if each.fact else frozenset() for each in (one, other))
    in_place = before == after or bool(before & after)
    clauses = [words(each.fact.clause) if each.fact else set() for each in (one, other)]
    alike = (len(a & b) >= _PARALLEL * len(a | b) > 0 for a, b in ((first, second), clauses))
    return in_place and not first < second and any(alike)
