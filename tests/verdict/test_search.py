"""`select` against planted truth. `benchmarks/quality.py` measures this on more seeds."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import featsel as fs
from benchmarks.tables import KINDS, draw_table
from featsel.advice.scoreboard import against_truth
from featsel.verdict.score_test import NullModel, Response
from tests.rates import assert_seldom, assert_usually


@cache
def marks_of(kind, seed):
    """The F1 of the significant features, and of all that are kept."""
    X, y, truth = draw_table(kind, seed)
    report = fs.select(X, y)
    return [against_truth(kept, truth)["F1"] for kept in (report.significant, report.features)]


@pytest.mark.xdist_group("planted truth")
@pytest.mark.parametrize("kind", KINDS)
def test_the_significant_features_are_the_informative_ones(kind):
    assert_usually(lambda seed: marks_of(kind, seed)[0] == 1, rate=0.9, runs=9)


@pytest.mark.xdist_group("planted truth")
def test_little_is_added_to_them():
    marks = [marks_of(kind, seed) for kind in KINDS for seed in range(5)]
    significant, kept = np.mean(marks, axis=0)
    # The documented means are 0.997 and 0.991. The first has a standard error of about 0.002.
    assert significant >= 0.985 and kept >= 0.96


def test_pure_noise_rarely_gets_a_column_in():
    def kept(run):
        X, y, _ = draw_table(["no signal", "awkward noise"][run % 2], run // 2)
        return fs.select(X, y).features

    assert_seldom(kept, rate=0.03, runs=160)  # 2% was measured, on only 200 tables


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_for_an_amount_the_test_is_the_classical_f_test(seed, size):
    rng = np.random.default_rng(seed)
    known, term, y = rng.normal(size=(2, 40)), rng.normal(size=(size, 40)), rng.normal(size=40)
    small, large = (
        np.linalg.lstsq(np.vstack([np.ones(40), *rows]).T, y)[1][0]
        for rows in ([known], [known, term])
    )
    expected = stats.f.sf((small - large) / size / (large / (37 - size)), size, 37 - size)
    model = NullModel(known, [Response(y, False)])
    assert np.exp(model.log_p(term, robust=False)) == pytest.approx(expected)


def test_for_classes_it_is_close_to_the_chi_squared_test():
    rng = np.random.default_rng(0)
    level = rng.integers(3, size=2000)
    y = 1.0 * (rng.random(2000) < 0.45 + 0.03 * level)
    expected = stats.chi2_contingency(stats.contingency.crosstab(level, y).count).pvalue
    model = NullModel(np.empty((0, 2000)), [Response(y, True)])
    flags = 1.0 * (level == np.arange(3)[:, None])
    assert np.exp(model.log_p(flags, robust=False)) == pytest.approx(expected, rel=0.02)
