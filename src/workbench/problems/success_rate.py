"""How often the agent succeeds: by a random sample that people rated, and by judges, corrected for their mistakes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from math import inf, isnan, nextafter

from workbench.core.rates import counted, percent, wilson
from workbench.core.words import Words
from workbench.problems.agreement import kappa, pairs_in
from workbench.store.checked import Checked
from workbench.store.conversations import Among
from workbench.store.database import Store
from workbench.store.outcomes import Outcomes
from workbench.store.review_queue import unfinished
from workbench.store.reviews import Reviewed, Reviews

#: With fewer conversations that both rated, a judge's rate is not corrected.
FEWEST_TO_CORRECT = 10
#: Until a sample of newer conversations has this many, a larger one of older conversations is shown.
_SMALL_SAMPLE = 20
_DRAWS = 20_000
_ENGLISH = Words("en")


@dataclass(frozen=True)
class Sample:
    """A random sample that people rated.

    Attributes:
        succeeded: How many they found good.
        rated: How many they rated.
        skipped: How many they passed over.
        population: How many conversations it was drawn from.
    """

    succeeded: int
    rated: int
    skipped: int
    population: int

    @property
    def rate(self) -> float:
        return self.succeeded / self.rated

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of ``rate``."""
        return wilson(self.succeeded, self.rated)

    def sentence(self, say: Words) -> str:
        rate, skipped = say.rate(self.succeeded, self.rated), bool(self.skipped)
        return say(
            f"In a random sample of the {counted(self.population, 'conversation')}, {rate} succeeded"
            + f"; {self.skipped:,} more skipped" * skipped
            + ".",
            f"从 {self.population:,} 个对话中随机抽查，成功率为 {rate}"
            + f"，另有 {self.skipped:,} 个被跳过" * skipped
            + "。",
        )


@dataclass(frozen=True)
class JudgeRate:
    """A judge's figure, beside its agreement with people.

    Attributes:
        judge: Its name.
        succeeded: How many it called a success.
        judged: How many it rated.
        agreed: On how many it agrees with people, or with the imported record.
        compared: How many both rated. Conversations that were picked for review are left out.
        kappa: Cohen's kappa on those; NaN when there are none.
        corrected: The success rate corrected for its mistakes, and its 95% interval; None with too few to compare.
    """

    judge: str
    succeeded: int
    judged: int
    agreed: int
    compared: int
    kappa: float
    corrected: tuple[float, float, float] | None

    def sentence(self, say: Words) -> str:
        own, agrees = say.rate(self.succeeded, self.judged), say.rate(self.agreed, self.compared)
        beyond = "" if isnan(self.kappa) else say(f", kappa {self.kappa:.2f}", f"，kappa {self.kappa:.2f}")
        said = [say(f"{self.judge} calls {own} a success.", f"{self.judge} 判定的成功率为 {own}。")]
        if self.compared:
            said.append(say(f"It agrees with people on {agrees}{beyond}.", f"它与人工的一致率为 {agrees}{beyond}。"))
        if self.corrected:
            rate, low, high = map(percent, self.corrected)
            span = f"{low[:-1]}–{high}"
            said.append(say(f"Corrected for that, {rate} succeeded ({span}).", f"据此校正后为 {rate}（{span}）。"))
        else:
            said.append(
                say(
                    f"Do not rely on it until people have rated at least {FEWEST_TO_CORRECT} of the same: wb.review().",
                    f"在人工抽查至少 {FEWEST_TO_CORRECT} 个相同对话（wb.review()）之前，请勿依赖该数字。",
                )
            )
        return say.sentences(said)


@dataclass(frozen=True, repr=False)
class SuccessRate:
    """The estimates of how often conversations succeed.

    Attributes:
        sample: By people's review of a random sample; None before one.
        judges: By each judge.
    """

    sample: Sample | None
    judges: list[JudgeRate]

    def __repr__(self) -> str:
        return "\n".join(self.sentences()) or "No random sample has been rated. Start with wb.review()."

    def sentences(self, say: Words = _ENGLISH) -> list[str]:
        return [each.sentence(say) for each in (self.sample, *self.judges) if each]


def success_rate(store: Store, among: Among) -> SuccessRate:
    reviews = Reviews(store).all()
    said = Reviews(store).compared(among)
    picked = {each.conversation for each in reviews} - {each.conversation for each in reviews if each.drawn}
    people: dict[str, bool] = {}
    for rater in sorted((rater for rater in said if rater[0] != "judge"), key=lambda rater: rater[0] == "person"):
        people |= {key: good for key, good in said[rater].items() if rater[0] != "person" or key not in picked}
    people |= {key: good for key, good in Reviews(store).settled(among).items() if key not in picked}
    judges = [judge_rate(name, words, people) for (source, name), words in sorted(said.items()) if source == "judge"]
    return SuccessRate(random_sample(store, among, reviews), judges)


def random_sample(store: Store, among: Among, reviews: Sequence[Reviewed]) -> Sample | None:
    """The start of the conversations' random order, as far as it has been reviewed without a gap.

    Such a start is a random sample of whichever conversations are asked about. Ratings past a gap are not, as when
    only one agent's were reviewed, or more have arrived since. One that a colleague was handed and has not rated
    is no gap, or whoever stops first would cut off the others' work.
    """
    latest = {(each.conversation, each.person): each for each in reviews if each.drawn}.values()
    drawn = {each.conversation: each for each in sorted(latest, key=lambda each: not each.skipped)}
    reached = drawn.keys() | unfinished(store, "sample")
    checked, samples = Checked(store), []
    for newest in sorted({each.newest for each in drawn.values()}, reverse=True)[:5]:
        known = replace(among, until=min(among.until or inf, nextafter(newest, inf)))
        order = takewhile(reached.__contains__, checked.in_random_order(known, len(reached)))
        start = [key for key in order if key in drawn]
        outcomes = Outcomes(store).of([key for key in start if not drawn[key].skipped]).values()
        good = [next(each.success for each in reversed(said) if each.source == "person") for said in outcomes]
        if good:
            samples.append(Sample(sum(good), len(good), len(start) - len(good), checked.counts(known)[0]))
    return max(samples, key=lambda each: min(each.rated, _SMALL_SAMPLE), default=None)


def judge_rate(name: str, judge: Mapping[str, bool], people: Mapping[str, bool]) -> JudgeRate:
    pairs, succeeded = pairs_in(judge, people), sum(judge.values())
    corrected = _corrected(succeeded, len(judge), pairs) if len(pairs) >= FEWEST_TO_CORRECT else None
    agreed = sum(one == other for one, other in pairs)
    return JudgeRate(
        name, succeeded, len(judge), agreed, len(pairs), kappa(pairs) if pairs else float("nan"), corrected
    )


def _corrected(succeeded: int, judged: int, pairs: list[tuple[bool, bool]]) -> tuple[float, float, float]:
    """Each of the judge's two verdicts counts as a success as often as people found it to be one.

    Unlike dividing by the judge's sensitivity and specificity, this stays sound for a judge that is near chance.
    """
    import numpy as np

    random = np.random.default_rng(0)

    def likely(hits: int, total: int) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
        return random.beta(hits + 0.5, total - hits + 0.5, _DRAWS)

    passed, refused = ([person for said, person in pairs if said is verdict] for verdict in (True, False))
    share = likely(succeeded, judged)
    rates = share * likely(sum(passed), len(passed)) + (1 - share) * likely(sum(refused), len(refused))
    if_passed, if_refused = (sum(each) / len(each) if each else 0.5 for each in (passed, refused))
    rate = (succeeded * if_passed + (judged - succeeded) * if_refused) / judged
    low, high = map(float, np.quantile(rates, (0.025, 0.975)))
    return rate, min(low, rate), max(high, rate)
