"""Forest importance, against scikit-learn and planted truth."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from featsel import tree_importance
from featsel.datasets import load_watermelon, make_noise, make_running, make_xor
from tests.rates import assert_usually

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
TASKS = ["classification", "regression"]


def assert_agrees_with_scikit_learn(X, y, forest, tolerance, **options):
    expected = forest(300, random_state=0, **options).fit(X, y).feature_importances_
    assert tree_importance(X, y, 2000, **options).to_numpy() == pytest.approx(
        expected, abs=tolerance
    )


def test_three_classes_agree_with_scikit_learn():
    assert_agrees_with_scikit_learn(*load_wine(return_X_y=True), RandomForestClassifier, 0.03)


@pytest.mark.parametrize("options", [{}, {"max_depth": 3, "max_features": 0.5}])
def test_regression_agrees_with_scikit_learn(options):
    X, y = load_diabetes(return_X_y=True)
    assert_agrees_with_scikit_learn(X, y, RandomForestRegressor, 0.035, **options)


def test_blanks_and_the_bias_towards_an_id_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    flag, coin = rng.integers(2, size=(2, 400))
    y = flag ^ (rng.random(400) < 0.3)
    holes = np.where(rng.random(400) < 0.2 + 0.3 * y, np.nan, rng.normal(size=400))
    X = pd.DataFrame({"flag": flag, "coin": coin, "id": rng.permutation(400), "holes": holes})
    assert_agrees_with_scikit_learn(X, y, RandomForestClassifier, 0.012)
    scores = tree_importance(X, y)
    assert scores["id"] > scores["flag"] > scores["coin"]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("seed", range(3))
def test_planted_causes_outscore_noise(task, seed):
    for make in (make_running, make_xor):
        X, y, truth = make(800, task=task, random_state=seed)
        scores = tree_importance(X, y, 60)
        assert scores[truth.causes].min() > scores[truth.noise].max()


def test_columns_are_drawn_at_each_split():
    # A tree confined to one column could not use XOR's other half.
    X, y, _ = make_xor(n_noise=0)
    assert (tree_importance(X, y, 1, max_features=1) > 0).all()


@pytest.mark.parametrize("task", TASKS)
def test_exact_copies_share_equally_wherever_they_stand(task):
    X, y, _ = make_running(100, task=task)
    table = pd.DataFrame(dict.fromkeys("abc", X["info_0"]))
    scores = tree_importance(table, y, 1000, max_features=3)
    assert scores.to_numpy() == pytest.approx(1 / 3, abs=0.035)


def test_column_order_changes_only_the_sampling_noise():
    X, y, _ = make_running(200)
    forward, backward = (tree_importance(table, y, 2000) for table in (X, X.iloc[:, ::-1]))
    assert (forward - backward).abs().max() < 0.02


@quick
@given(st.integers(0, 999), st.sampled_from(TASKS), st.integers(-100, 100))
def test_scores_are_shares_that_ignore_units(seed, task, exponent):
    X, y, _ = make_noise(40, n_noise=3, task=task, random_state=seed)
    X = X.assign(flat=0.1, empty=np.nan, word="same")
    scores = tree_importance(X, y, 5)
    assert scores.sum() == pytest.approx(1)
    assert scores.min() == 0 == scores[["flat", "empty", "word"]].max()
    rescaled = X.assign(noise_0=X["noise_0"] * 1e6 + 1e9, noise_1=np.exp(X["noise_1"]))
    again = tree_importance(rescaled, (y + 50) * 100.0**exponent, 5)
    assert again.to_numpy() == pytest.approx(scores.to_numpy())


@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_spelling_of_categories_changes_nothing(dtype):
    X, y = load_watermelon()
    respelled = X["texture"].map({"clear": "z", "slightly blurry": "a", "blurry": "m"})
    again = tree_importance(X.assign(texture=respelled.astype(dtype)), y)
    pd.testing.assert_series_equal(again, tree_importance(X, y))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_one_split_groups_categories_that_are_not_neighbours(n_classes):
    codes = np.arange(240) % 12
    X = pd.DataFrame({"text": codes.astype(str), "number": codes})
    scores = tree_importance(X, codes % n_classes, max_depth=1, max_features=2)
    assert scores.tolist() == [1, 0]


@pytest.mark.parametrize(
    "present", [1.5, "word", pd.Timestamp("2020-01-01")], ids=["number", "text", "date"]
)
def test_being_blank_can_be_the_signal(present):
    X, y, _ = make_noise(n_noise=2)
    X["holes"] = pd.Series(present, index=X.index).mask(y == 1)
    assert tree_importance(X, y, max_features=3)["holes"] == 1


def test_an_outlier_in_a_column_changes_nothing():
    X, y, _ = make_running(100)
    far = X.assign(info_0=X["info_0"].replace(X["info_0"].max(), 1e300))
    pd.testing.assert_series_equal(tree_importance(far, y), tree_importance(X, y))


def test_nothing_to_split_scores_zero():
    assert tree_importance(np.ones((6, 2)), [0, 1] * 3).tolist() == [0, 0]


def test_a_class_of_one_row_is_found_though_many_samples_miss_it():
    def is_found(seed):
        X, _, _ = make_noise(n_noise=3, random_state=seed)
        scores = tree_importance(X, X["noise_1"] == X["noise_1"].max())
        assert scores.sum() == pytest.approx(1)
        return scores.idxmax() == "noise_1"

    assert_usually(is_found, rate=0.95, runs=20)  # the row may be extreme in another feature too


def test_task_overrides_the_inferred_one():
    y = np.repeat([0, 1, 9], [90, 90, 20])
    X = pd.DataFrame({"common": y == 0, "far": y == 9})
    stumps = {"max_depth": 1, "max_features": 2}
    assert tree_importance(X, y, **stumps).idxmax() == "common"
    assert tree_importance(X, y, task="regression", **stumps).idxmax() == "far"


@pytest.mark.parametrize(("option", "count"), [(None, 5), ("sqrt", 5), ("log2", 4), (0.5, 15)])
def test_ways_to_give_max_features(option, count):
    X, y, _ = make_noise(n_noise=30)
    named, counted = (tree_importance(X, y, 3, max_features=value) for value in (option, count))
    pd.testing.assert_series_equal(named, counted)


def test_the_seed_decides_and_inputs_are_unchanged():
    X, y = load_watermelon()
    before = X.copy()
    assert tree_importance(X, y).equals(tree_importance(X, y))
    assert not tree_importance(X, y).equals(tree_importance(X, y, random_state=1))
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_trees", 0), ("n_trees", 2.5), ("max_depth", 0), ("task", "ranking")]
    + [("max_features", value) for value in (0, 9, 0.0, 1.5, np.nan, True, "auto")],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        tree_importance(*load_watermelon(), **{name: value})


def test_bad_data_is_refused():
    X, y = load_watermelon()
    for table, target, cause in [
        (X.assign(sugar=np.inf), y, "sugar"),
        (X, y.mask(y.index == 3), "missing"),
        (X, y[::-1], "index"),
        (X, ["yes"] * 17, "one class"),
    ]:
        with pytest.raises(ValueError, match=cause):
            tree_importance(table, target)
