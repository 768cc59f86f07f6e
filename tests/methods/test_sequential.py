import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import featsel as fs
from tests.rates import assert_seldom, assert_usually

SEARCHES = {"forward": fs.forward_selection, "backward": fs.backward_elimination}
each_search = pytest.mark.parametrize("search", SEARCHES.values())
each_task = pytest.mark.parametrize("task", ["classification", "regression"])


@pytest.mark.parametrize("direction", SEARCHES)
@pytest.mark.parametrize(
    ("load", "model", "scoring"),
    [
        (load_diabetes, LinearRegression(), "neg_mean_squared_error"),
        (load_wine, make_pipeline(StandardScaler(), LogisticRegression()), "neg_log_loss"),
    ],
)
def test_matches_scikit_learn(direction, load, model, scoring):
    X, y = load(return_X_y=True, as_frame=True)
    X, cv = X.iloc[:, :8], KFold(3, shuffle=True, random_state=0)
    peer = SequentialFeatureSelector(
        model, n_features_to_select=4, direction=direction, cv=cv, scoring=scoring
    )
    found = SEARCHES[direction](X, y, 4, fs.CrossValidated(cv=cv))
    assert set(found.features) == set(peer.fit(X, y).get_feature_names_out())


@each_task
@each_search
def test_noise_rarely_earns_a_place_but_the_textbook_rule_keeps_it(search, task):
    def n_kept(seed, **options):
        X, y, _ = fs.datasets.make_noise(200, task=task, random_state=seed)
        return len(search(X, y, **options).features)

    assert_seldom(n_kept, rate=0.05, runs=40)
    # The mean is 4.3, with a standard error of 0.6.
    assert np.mean([n_kept(seed, margin=0) for seed in range(12)]) > 2


@each_search
def test_the_level_holds_for_sparse_real_features_and_a_skewed_target(search):
    pixels = load_digits().data
    sparsest = pixels[:, np.argsort((pixels > 0).mean(axis=0))[3:23]]

    def kept(seed):
        rng = np.random.default_rng(seed)
        X, y = rng.permutation(sparsest)[:200], rng.lognormal(size=200)
        return search(X, y, random_state=seed).features

    assert_seldom(kept, rate=0.05, runs=150)


def test_backward_search_seldom_keeps_features_that_are_lucky_together():
    def kept(seed):
        X, y, _ = fs.datasets.make_noise(200, random_state=seed)
        criterion = fs.InformationGain()
        return fs.backward_elimination(X > 0, y, criterion=criterion, random_state=seed).features

    assert_seldom(kept, rate=0.05, runs=200)


def test_a_clear_winner_is_spared_most_shuffles():
    X = np.random.default_rng(0).normal(size=(500, 100))
    found = fs.forward_selection(X, X[:, 0], criterion=fs.TrainingFit())
    assert found.features == [0] and found.n_fits < 4 * 100


@each_task
@each_search
def test_finds_each_cause_and_little_else(search, task):
    extra, noise = [], []
    for seed in range(9):
        X, y, truth = fs.datasets.make_running(task=task, random_state=seed)
        kept = set(search(X, y).features)
        assert all(kept & set(truth.group(cause)) for cause in truth.causes)
        extra.append(len(kept) - 3)
        noise.append(kept & set(truth.noise))
    assert_seldom(lambda seed: noise[seed], rate=0.1, runs=9)
    # A forward search may take a copy and its cause: 0.35 extra, with a standard error of 0.2.
    assert np.mean(extra) <= 1


@each_search
@pytest.mark.parametrize("target", [lambda x: x > 0, lambda x: 2 * x, np.exp])
def test_of_exact_copies_only_the_first_is_kept(search, target):
    x = np.random.default_rng(0).normal(size=80)
    assert search(pd.DataFrame({"p": x, "q": x, "r": -3 * x}), target(x)).features == ["p"]


@each_search
def test_a_perfect_fit_keeps_all_its_terms_however_small_and_no_others(search):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 5)))
    assert search(X, 1e6 * X[0] + 1e3 * X[1] + X[2]).features == [0, 1, 2]


@each_search
def test_start_and_keep(search):
    X, y, _ = fs.datasets.make_running(task="regression")
    assert "noise_0" in search(X, y, keep=["noise_0"], floating=True).features
    assert search(X, y, 2, start=["noise_1", "noise_2"]).features == ["noise_1", "noise_2"]
    with pytest.raises(ValueError, match="'nope'"):
        search(X, y, keep=["nope"])
    with pytest.raises(ValueError, match="k is 1"):
        search(X, y, 1, keep=["info_0", "info_1"])


def test_floating_drops_a_proxy_once_its_parts_are_in():
    def holds(seed):
        a, b, c, error, blur = np.random.default_rng(seed).normal(size=(5, 400))
        X = pd.DataFrame({"proxy": a + b + 0.5 * blur, "a": a, "b": b, "c": c})
        y = a + b + 0.1 * c + 0.05 * error
        plain, floated = (fs.forward_selection(X, y, 3, floating=on) for on in (False, True))
        return "proxy" in plain.features and set(floated.features) == {"a", "b", "c"}

    assert_usually(holds, rate=0.99, runs=20)


def test_floating_backward_takes_a_column_back():
    scores = {"abcd": 9, "bcd": 8, "cd": 5, "d": 4, "ad": 7}

    def criterion(X, y):
        return scores.get("".join(X.columns), 0)

    X, y = pd.DataFrame(np.eye(4), columns=list("abcd")), [0, 0, 1, 1]
    history = fs.backward_elimination(X, y, 1, criterion, floating=True).history
    assert list(history.feature) == ["a", "b", "c"]  # the best single column was already reached
    scores["a"] = 6
    assert fs.backward_elimination(X, y, 1, criterion).features == ["d"]
    assert fs.backward_elimination(X, y, 1, criterion, floating=True).features == ["a"]


def test_a_users_model_gets_text_columns_as_they_are():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.normal(size=90), "town": rng.choice(list("pqr"), 90)})
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    criterion = fs.CrossValidated(make_pipeline(encode, LinearRegression()), cv=2)
    y = 5 * (X.town == "q") + rng.normal(size=90)
    assert fs.forward_selection(X, y, criterion=criterion).features[0] == "town"


def test_groups_stop_a_column_that_only_recognises_the_group():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 6)
    X = pd.DataFrame({"badge": rng.normal(size=40)[groups], "cause": rng.normal(size=240)})
    y = rng.normal(size=40)[groups] + 0.7 * X.cause
    criterion = fs.CrossValidated(KNeighborsRegressor(3))
    assert fs.forward_selection(X, y, 1, criterion).features == ["badge"]
    assert fs.forward_selection(X, y, 1, criterion, groups=groups).features == ["cause"]


def test_folds_from_a_generator_serve_more_than_one_search():
    X, y, _ = fs.datasets.make_running(task="regression")
    criterion = fs.CrossValidated(cv=KFold(3).split(X))
    first, second = (fs.forward_selection(X, y, 2, criterion) for _ in range(2))
    assert first.features == second.features
    assert first.n_fits == 3 * (20 + 19)


def test_a_function_may_assume_that_it_gets_a_column():
    X, y, _ = fs.datasets.make_running(task="regression")

    def fit(X, y):
        return LinearRegression().fit(X, y).score(X, y)

    assert fs.forward_selection(X[["noise_0", "info_0"]], y, criterion=fit).features[0] == "info_0"


@pytest.mark.parametrize(
    ("criterion", "message"),
    [
        (lambda X, y: np.nan, "NaN"),
        (LinearRegression(), "CrossValidated"),
        (fs.TrainingFit, "must"),
    ],
)
def test_a_bad_criterion_is_named(criterion, message):
    with pytest.raises(ValueError, match=message):
        fs.forward_selection(*fs.datasets.make_noise()[:2], criterion=criterion)


def test_with_groups_a_lucky_trait_does_not_earn_a_place():
    def kept(seed):
        rng = np.random.default_rng(seed)
        groups = rng.integers(30, size=300)
        X, y = rng.normal(size=(30, 20))[groups], rng.normal(size=30)[groups] + rng.normal(size=300)
        return fs.forward_selection(X, y, groups=groups).features

    assert_seldom(kept, rate=0.05, runs=80)
