import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

import featsel as fs
from featsel.advice.contestants import CONTESTANTS, QuickTree
from featsel.advice.scoreboard import against_truth, mean_by_situation, one_decimal, run_scoreboard
from featsel.advice.situations import SITUATIONS, make_situation
from featsel.datasets import Truth

TRUTH = Truth(["a", "b"], {"twin": ("a",), "blend": ("a", "b")}, ["n1", "n2"])


@pytest.mark.parametrize("name", SITUATIONS)
def test_situation_has_its_size_and_one_role_for_each_feature(name):
    X, y, truth = make_situation(name)
    assert X.shape == (len(y), SITUATIONS[name].n_features) and len(y) == SITUATIONS[name].n_rows
    assert sorted([*truth.causes, *truth.copies, *truth.noise]) == sorted(X)
    assert X.equals(make_situation(name).X)
    assert list(X) != list(make_situation(name, random_state=1).X)


@pytest.mark.parametrize("name", SITUATIONS)
def test_every_informative_feature_is_needed_and_the_rest_tell_nothing(name):
    X, y, truth = make_situation(name, 6000, 12)
    is_regression = y.dtype == float

    def error(columns):
        if not columns:
            return y.var() if is_regression else (1 - (y.value_counts(normalize=True) ** 2).sum())
        rows = scale(X[columns].astype(float))
        model = (KNeighborsRegressor if is_regression else KNeighborsClassifier)(40)
        model.fit(rows[:4000], y[:4000])
        if is_regression:
            return np.mean((model.predict(rows[4000:]) - y[4000:]) ** 2)
        is_class = y.to_numpy()[4000:, None] == model.classes_
        return np.mean(((model.predict_proba(rows[4000:]) - is_class) ** 2).sum(axis=1))

    for feature in truth.causes:
        assert error([c for c in truth.causes if c != feature]) > 1.04 * error(truth.causes)
    assert X[truth.noise].corrwith(y).abs().max() < 0.05
    assert fs.mutual_information(X[truth.noise], y).max() < 0.02
    for copy, (source,) in truth.copies.items():
        assert 0.97 < X[copy].corr(X[source]) < 1


def test_each_situation_has_the_difficulty_that_it_is_named_for():
    def table(name):
        return make_situation(name, 5000)

    for name, hidden in {"XOR": ["a", "b"], "non-linear": ["a", "b"], "suppressor": ["b"]}.items():
        X, y, _ = table(name)
        assert X[hidden].corrwith(y).abs().max() < 0.05
    X, y, _ = table("XOR")
    assert np.mean((X["a"] * X["b"] < 0) == y) == pytest.approx(0.95, abs=0.01)
    assert table("rare class").y.mean() == pytest.approx(0.08)
    assert table("four classes").y.nunique() == 4
    assert table("ID").X["id"].is_unique
    spreads = table("mixed units").X.std()
    assert spreads.max() / spreads.min() == pytest.approx(1e9, rel=0.1)
    assert SITUATIONS["wide"].n_features > SITUATIONS["wide"].n_rows


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["xor"], "name"), (["XOR", 0], "n_rows"), (["redundant", 50, 6], "n_features")],
)
def test_impossible_situation(arguments, named):
    with pytest.raises(ValueError, match=f"^{named} must"):
        make_situation(*arguments)


@pytest.mark.parametrize(
    ("kept", "marks"),
    [
        (["a", "b"], [1, 1, 0, 0]),
        (["twin", "b"], [1, 1, 0, 0]),
        (["a", "twin", "b"], [0.8, 1, 0, 1]),
        (["blend"], [0, 0, 0, 1]),
        (["a", "n1", "n2"], [0.4, 0.5, 2, 0]),
        ([], [0, 0, 0, 0]),
    ],
)
def test_marks_by_hand(kept, marks):
    assert list(against_truth(kept, TRUTH).values()) == marks


def test_without_signal_only_an_empty_list_is_right():
    truth = Truth([], {}, ["n"])
    assert [against_truth(kept, truth)["F1"] for kept in ([], ["n"])] == [1, 0]
    assert np.isnan(against_truth([], truth)["recall"])


@given(st.sets(st.sampled_from(["a", "b", "n1", "n2"])))
def test_without_redundant_features_f1_is_scikit_learns(kept):
    expected = f1_score([1, 1, 0, 0], [name in kept for name in ["a", "b", "n1", "n2"]])
    assert against_truth(list(kept), TRUTH)["F1"] == pytest.approx(expected)


def test_rounding_ignores_the_last_binary_digit():
    halves = pd.DataFrame([np.nextafter(0.85, 0), np.nextafter(0.85, 1)])
    assert one_decimal(halves)[0].tolist() == [0.9, 0.9]


def test_every_public_method_takes_part():
    others = {"datasets", "entropy", "information_gain", "lasso_path", "recommend", "read_table"}
    others |= {"advice", "select", "selection_curve", "variance_inflation", "relieff_above_chance"}
    assert {name for name in fs.__all__ if name.islower()} - others <= set(CONTESTANTS)


def test_each_contestant_is_listed_under_its_function_and_has_its_own_name():
    assert set(CONTESTANTS) <= set(fs.__all__)
    assert len({contestant.name for contestant in CONTESTANTS.values()}) == len(CONTESTANTS)


def test_a_small_scoreboard():
    board = run_scoreboard(1, ["XOR", "four classes"])
    f1, score = mean_by_situation(board), mean_by_situation(board, "held-out score")
    assert list(f1.index) == list(CONTESTANTS) and list(f1) == ["XOR", "four classes"]
    assert f1.isna().sum().sum() == 1 and np.isnan(f1.loc["correlation", "four classes"])
    assert f1.loc["relieff", "XOR"] == 1 and score.loc["relieff", "XOR"] > 0.8
    # The lasso cannot see XOR, though it may keep a feature by chance.
    assert f1.loc["stability_selection", "XOR"] < 1
    assert score.loc["stability_selection", "XOR"] < 0.2


@pytest.mark.parametrize("name", [name for name in CONTESTANTS if name.endswith("_importance")])
def test_each_importance_finds_strong_features_by_name(name):
    X, y, truth = make_situation("regression", 1000)
    assert set(CONTESTANTS[name].pick(X, y, 3)[0]) == set(truth.causes)


def test_quick_tree_is_a_classification_tree_judged_by_squared_error():
    X, y, _ = make_situation("four classes")
    usual = DecisionTreeClassifier(min_samples_leaf=5, random_state=0).fit(X, y)
    errors = usual.predict_proba(X) - np.eye(4)[y]
    assert QuickTree(True).fit(X, y).score(X, y) == pytest.approx(-np.mean(errors**2), rel=0.05)


@pytest.mark.parametrize("n_features", [6, 12])
def test_counted_fits_match_the_stated_growth(n_features):
    X, y, _ = make_situation("regression", 200, n_features)
    p, k = n_features, 3

    def fits(name):
        return CONTESTANTS[name].pick(X, y, k)[1]

    assert fits("rfe") == p - k + 1
    assert fits("drop_column_importance") == p + 1
    assert fits("best_subset") == p * (p - 1) * (p - 2) // 6
    assert fits("shadow_selection") == 20 and 50 < fits("stability_selection") < 60
    assert 6 * 50 <= fits("l1_selection") < 8 * 50
    assert fs.forward_selection(X, y, k).n_fits == 5 * (p + (p - 1) + (p - 2))
    assert fs.backward_elimination(X, y, k).n_fits == 5 * (1 + sum(range(k + 1, p + 1)))
