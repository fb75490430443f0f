import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar
from statsmodels.stats.proportion import proportion_confint

from workbench.core.rates import wilson
from workbench.evals.statistics import difference_interval, mcnemar

seeded = settings(derandomize=True, deadline=None, max_examples=60)
counts = st.integers(0, 3000)


@seeded
@given(counts, st.integers(1, 3000))
def test_wilson_agrees_with_statsmodels(hits, misses):
    assert wilson(hits, hits + misses) == pytest.approx(proportion_confint(hits, hits + misses, method="wilson"))


@seeded
@given(counts, counts)
def test_mcnemar_agrees_with_statsmodels(broken, fixed):
    theirs = their_mcnemar([[1, broken], [fixed, 1]], exact=True).pvalue
    assert mcnemar(broken, fixed) == pytest.approx(theirs, rel=1e-8, abs=1e-250)


@pytest.mark.parametrize(("broken", "fixed", "pairs"), [(8, 0, 100), (3, 11, 60), (0, 0, 40), (150, 120, 2000)])
def test_the_interval_ends_where_the_score_test_rejects(broken, fixed, pairs):
    def score(delta):
        def surprise(share):
            chances = [share, share + delta, 1 - 2 * share - delta]
            return -stats.multinomial.logpmf([broken, fixed, pairs - broken - fixed], pairs, chances)

        share = optimize.minimize_scalar(
            surprise, bounds=(max(0, -delta), (1 - delta) / 2), method="bounded", options={"xatol": 1e-10}
        ).x
        return (fixed - broken - pairs * delta) / np.sqrt(pairs * (2 * share + delta * (1 - delta)))

    ends = [score(end) for end in difference_interval(broken, fixed, pairs)]
    assert ends == pytest.approx(stats.norm.ppf([0.975, 0.025]), abs=1e-3)


def test_the_interval_covers_the_true_change():
    draws = np.random.default_rng(1).multinomial(80, [0.03, 0.09, 0.88], 1500)
    intervals = [difference_interval(broken, fixed, 80) for broken, fixed, _ in draws.tolist()]
    assert 0.93 < np.mean([low <= 0.06 <= high for low, high in intervals]) < 0.98
