import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, Ridge, lars_path
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

import featsel as fs
from featsel.datasets import make_noise, make_running
from tests.rates import assert_seldom, assert_usually

TASKS = ["regression", "classification"]


@pytest.fixture
def X():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=["a", "b", "c"])


@pytest.fixture
def diabetes():
    return load_diabetes(return_X_y=True, as_frame=True)


def test_path_has_the_knots_of_lars(diabetes):
    X, y = diabetes
    alphas, _, coefficients = lars_path(scale(X), (y - y.mean()).to_numpy(), method="lasso")
    path = fs.lasso_path(X, y)
    np.testing.assert_allclose(path.index, alphas, atol=1e-9)
    np.testing.assert_allclose(path, coefficients.T, atol=1e-7)
    entries = (path != 0).idxmax().sort_values(ascending=False)
    assert " ".join(entries.index) == "bmi s5 bp s3 sex s6 s1 s4 s2 age"


@pytest.mark.parametrize(("task", "l1_ratio"), [("classification", 1), ("regression", 0.5)])
def test_curved_paths_bring_in_one_column_a_row(task, l1_ratio):
    X, y, _ = make_running(task=task)
    seen = (fs.lasso_path(X, y, l1_ratio=l1_ratio) != 0).cummax().sum(axis=1)
    assert seen.iloc[0] == 0 and seen.iloc[-1] > 10 and seen.diff().max() == 1


@pytest.mark.parametrize("l1_ratio", [1, 0.3])
@pytest.mark.parametrize("n_rows", [15, 200])
def test_regression_matches_scikit_learn(l1_ratio, n_rows):
    X, y, _ = make_running(n_rows, task="regression")
    path = fs.lasso_path(X, y, alphas=[0.03, 1, 0.2], l1_ratio=l1_ratio)
    assert path.index.tolist() == [1, 0.2, 0.03]
    for alpha, row in path.iterrows():
        model = ElasticNet(alpha, l1_ratio=l1_ratio, tol=1e-12, max_iter=10**6).fit(scale(X), y)
        np.testing.assert_allclose(row, model.coef_, atol=1e-5)
        selection = fs.l1_selection(X, y, alpha, l1_ratio)
        np.testing.assert_allclose(selection.scores, abs(model.coef_), atol=1e-5)
        assert set(selection.features) == set(X.columns[model.coef_ != 0])
        assert selection.scores[selection.features].is_monotonic_decreasing


@pytest.mark.parametrize("l1_ratio", [1, 0.5])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_classes_match_scikit_learn(l1_ratio, n_classes):
    X, codes = load_wine(return_X_y=True, as_frame=True)
    y = codes.clip(upper=n_classes - 1).map({0: "z", 1: "m", 2: "a"})
    model = LogisticRegression(
        alpha=0.03 * len(y), l1_ratio=l1_ratio, solver="saga", tol=1e-9, max_iter=10**5
    ).fit(scale(X), y)
    path = fs.lasso_path(X, y, alphas=[0.03], l1_ratio=l1_ratio)
    tables = [path] if n_classes == 2 else [path[label] for label in model.classes_]
    np.testing.assert_allclose(np.vstack(tables), model.coef_, atol=1e-4)
    scores = fs.l1_selection(X, y, 0.03, l1_ratio).scores
    np.testing.assert_allclose(scores, abs(model.coef_).sum(axis=0), atol=1e-4)


def test_history_matches_a_pipeline_that_scales_in_each_fold(diabetes):
    X, y = diabetes
    cv, groups = GroupKFold(4), np.arange(len(y)) // 20
    selection = fs.l1_selection(X, y, rule="one_se", cv=cv, groups=groups)
    history = selection.history
    for row in history.iloc[::12].itertuples():
        model = make_pipeline(StandardScaler(), Lasso(row.alpha, tol=1e-12, max_iter=10**6))
        scoring = "neg_mean_squared_error"
        losses = -cross_val_score(model, X, y, cv=cv, groups=groups, scoring=scoring) / 2
        assert row.loss == pytest.approx(losses.mean())
        assert row.standard_error == pytest.approx(losses.std(ddof=1) / 2, rel=1e-5)
        assert row.n_kept == np.count_nonzero(model.fit(X, y)[-1].coef_.round(9))
    best = history.loc[history.loss.idxmin()]
    assert selection.alpha == history.alpha[history.loss <= best.loss + best.standard_error].max()
    assert fs.l1_selection(X, y, rule="minimum", cv=cv, groups=groups).alpha == best.alpha
    assert selection.n_fits == 5 * len(history)


def test_refit_rule_scores_the_kept_columns_without_the_l1_term(diabetes):
    X, y = (part.to_numpy() for part in diabetes)
    train, test = np.arange(300), np.arange(300, len(y))
    history = fs.l1_selection(X, y, cv=[(train, test)]).history
    Z = StandardScaler().fit(X[train]).transform(X)
    for row in history.iloc[5::10].itertuples():
        kept = Lasso(row.alpha, tol=1e-12, max_iter=10**6).fit(Z[train], y[train]).coef_ != 0
        predicted = Ridge(1).fit(Z[train][:, kept], y[train]).predict(Z[test][:, kept])
        assert row.loss == pytest.approx(((predicted - y[test]) ** 2).mean() / 2)


@pytest.mark.parametrize("task", TASKS)
def test_default_rule_finds_every_cause_and_little_noise(task):
    noise_kept = []
    for seed in range(10):
        X, y, truth = make_running(task=task, random_state=seed)
        kept = set(fs.l1_selection(X, y).features)
        assert all(kept & set(truth.group(cause)) for cause in truth.causes)
        noise_kept.append(len(kept & set(truth.noise)))
    assert np.mean(noise_kept) <= 0.5


def test_default_rule_usually_keeps_nothing_of_pure_noise():
    def kept(seed):
        return fs.l1_selection(*make_noise(task="regression", random_state=seed)[:2]).features

    assert_seldom(kept, rate=0.06, runs=60)


def test_more_columns_than_rows():
    def is_exact(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(80, 500))
        y = X[:, 7] - X[:, 300] + rng.normal(0, 0.5, 80)
        return set(fs.l1_selection(X, y).features) == {7, 300}

    assert_usually(is_exact, rate=0.95, runs=10)


@pytest.mark.parametrize("alpha", [None, 0.05, 1e-5])
def test_earlier_duplicate_wins_and_a_constant_scores_zero_on_separable_classes(X, alpha):
    selection = fs.l1_selection(X.assign(twin=1 - 3 * X.a, flat=0.1), X.a > 0, alpha)
    assert selection.features[0] == "a"
    assert selection.scores[["twin", "flat"]].tolist() == [0, 0]


def test_elastic_net_shares_among_duplicates_and_keeps_small_weights(X):
    scores = fs.l1_selection(X.assign(twin=X.a), 10 * X.a + X.b, 0.1, 0.9).scores
    assert scores["a"] == pytest.approx(scores["twin"]) and scores["b"] > 0


@pytest.mark.parametrize("alpha", [None, 0.1])
def test_units_and_order_do_not_matter_and_inputs_are_unchanged(X, alpha):
    y = -3 * X.a + X.b + np.sin(9 * X.c)
    rescaled = X.assign(a=X.a * 1e6 + 1e9, b=X.b * 1e-9).iloc[:, ::-1]
    before = rescaled.copy()
    scores = fs.l1_selection(rescaled, y + 1e6, alpha).scores
    np.testing.assert_allclose(scores[X.columns], fs.l1_selection(X, y, alpha).scores, atol=1e-6)
    assert rescaled.equals(before)


@pytest.mark.parametrize("task", TASKS)
def test_constant_table_gives_nothing(task):
    X, y = np.full((12, 2), 0.1), [0, 1] * 6
    assert fs.l1_selection(X, y, task=task).features == []
    assert not fs.lasso_path(X, y, task=task).to_numpy().any()


def test_rare_class_and_folds_from_a_generator(X):
    assert fs.l1_selection(X, X.a.rank() > 56, rule="minimum").features[0] == "a"
    assert fs.l1_selection(X, 3 * X.c + X.a, cv=KFold(3).split(X)).features == ["c", "a"]


def test_seed_decides_the_folds(diabetes):
    first, again, other = (fs.l1_selection(*diabetes, random_state=s).history for s in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)


@pytest.mark.parametrize("method", [fs.lasso_path, fs.l1_selection, fs.stability_selection])
def test_bad_data_is_refused_by_name(X, method):
    with pytest.raises(ValueError, match="town"):
        method(X.assign(town=["n", "s"] * 30), X.a)
    with pytest.raises(ValueError, match="gap"):
        method(X.assign(gap=X.a.where(X.a > 0)), X.a)
    with pytest.raises(ValueError, match="index"):
        method(X, X.a.sort_values())
    with pytest.raises(ValueError, match="l1_ratio"):
        method(X, X.a, l1_ratio=0)


@pytest.mark.parametrize("alpha", [0, -1, np.inf, np.nan, "big"])
def test_bad_alpha_is_refused(X, alpha):
    with pytest.raises(ValueError, match="alpha"):
        fs.l1_selection(X, X.a, alpha)
    with pytest.raises(ValueError, match="alpha"):
        fs.lasso_path(X, X.a, alphas=[alpha])


def test_bad_options_are_refused(X):
    with pytest.raises(ValueError, match="rule"):
        fs.l1_selection(X, X.a, rule="best")
    with pytest.raises(ValueError, match="held out no rows"):
        fs.l1_selection(X, X.a, cv=[(np.arange(60), np.arange(0))])
    with pytest.raises(ValueError, match="empty"):
        fs.lasso_path(X, X.a, alphas=[])
