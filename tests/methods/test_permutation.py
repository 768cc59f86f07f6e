import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from featsel import permutation_importance
from featsel.datasets import load_watermelon, make_running, make_xor
from featsel.fast.metrics import METRICS
from featsel.methods.importance import plain_drops

MODELS = [LinearRegression(), DecisionTreeRegressor(random_state=0), KNeighborsRegressor()]


@pytest.fixture
def fitted():
    X, y, _ = make_running(80, n_noise=1, task="regression")
    return LinearRegression().fit(X, y), X, y


def test_four_rows_by_hand():
    X = np.array([[1.0, 0], [2, 1], [3, 0], [4, 1]])
    y = X @ [2, 1]

    def score(rows):
        return -np.mean((rows @ [2, 1] - y) ** 2)

    assert list(plain_drops(score, 0, X, [[0], [1], [0, 1]], [[1, 0, 3, 2]] * 3)) == [4, 1, 9]


def test_least_squares_loses_twice_the_variance_of_each_term():
    X = np.random.default_rng(0).normal(size=(400, 3)) * [1, 10, 0.1]
    y = X @ [1, 0.2, 30]
    drops = permutation_importance(
        LinearRegression().fit(X, y), X, y, 200, "neg_mean_squared_error"
    )
    np.testing.assert_allclose(drops.mean(), 2 * (X * [1, 0.2, 30]).var(axis=0), rtol=0.02)


@pytest.mark.parametrize("scoring", ["accuracy", "f1", "neg_log_loss", "roc_auc"])
def test_agrees_with_scikit_learn_within_the_shuffles_noise(scoring):
    X, y, _ = make_running(200)
    X = X[["info_0", "info_1", "noise_0"]]
    model = LogisticRegression().fit(X, y)
    ours = permutation_importance(model, X, y, 40, scoring)
    theirs = inspection.permutation_importance(
        model, X, y, n_repeats=40, scoring=scoring, random_state=0
    )
    error = np.sqrt((ours.var() + theirs.importances_std**2) / 40)
    assert (abs(ours.mean() - theirs.importances_mean) <= 4 * error).all()


@pytest.mark.parametrize("seed", range(3))
def test_finds_a_planted_interaction(seed):
    X, y, truth = make_xor(800, n_noise=3, random_state=seed)
    model = RandomForestClassifier(20, random_state=0).fit(X[:500], y[:500])
    means = permutation_importance(model, X[500:], y[500:]).mean()
    assert means[truth.causes].min() > 0.3
    assert means[truth.noise].abs().max() < 0.05


def test_a_group_moves_as_one_and_stands_where_its_first_column_stood():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=list("abc"))
    X["d"] = X["b"]

    def twins_agree(model, rows, y):
        return (rows["b"] == rows["d"]).mean()

    groups = {"twins": ["d", "b"], "one twin": "d"}
    drops = permutation_importance(None, X, X["a"], scoring=twins_agree, feature_groups=groups)
    assert list(drops) == ["a", "twins", "c", "one twin"]
    assert (drops["twins"] == 0).all()
    assert (drops["one twin"] > 0.8).all()


def test_the_model_receives_the_table_as_it_is():
    X = pd.DataFrame(
        {
            "text": ["a", None, "b", "c"],
            "objects": pd.Series(["a", "b", None, "c"], dtype=object),
            "lists": [[1], [2], [], [1]],
            "category": pd.Categorical(["u", "v", "u", None]),
            "count": pd.array([1, None, 3, 4], dtype="Int64"),
            "day": pd.date_range("2020-01-01", periods=4, tz="UTC"),
            7: np.float32([1, np.nan, 2, 3]),
        }
    ).set_axis([9, 9, 2, 5])
    seen = []
    permutation_importance(None, X, [0, 1, 0, 1], 2, lambda _, rows, y: seen.append(rows) or 0)
    assert len(seen) == 1 + 2 * 7
    for rows in seen:
        assert rows.index.equals(X.index)
        assert rows.dtypes.equals(X.dtypes)
        assert rows.isna().sum().equals(X.isna().sum())


def test_an_array_stays_an_array():
    seen = []
    X = np.arange(8, dtype=np.int16).reshape(4, 2)
    drops = permutation_importance(None, X, [0, 1, 0, 1], 3, lambda _, a, y: seen.append(a) or 0)
    assert {(type(rows), rows.dtype) for rows in seen} == {(np.ndarray, X.dtype)}
    assert (list(drops.index), list(drops)) == ([0, 1, 2], [0, 1])


def test_text_columns_through_a_pipeline():
    X, y = load_watermelon()
    encode = make_column_transformer((OneHotEncoder(), ["texture"]))
    means = permutation_importance(
        make_pipeline(encode, LogisticRegression()).fit(X, y), X, y
    ).mean()
    assert means["texture"] > 0.1
    assert (means.drop("texture") == 0).all()


@pytest.mark.parametrize("model", [*MODELS, DummyClassifier(strategy="uniform")])
def test_a_constant_column_scores_exactly_zero(model):
    X, y, _ = make_running(61, n_noise=0)
    X["constant"] = 0.1
    assert (permutation_importance(model.fit(X, y), X, y, 3)["constant"] == 0).all()


@pytest.mark.parametrize("last", MODELS)
@pytest.mark.parametrize("as_array", [False, True])
def test_inputs_survive_a_model_that_works_in_place(last, as_array):
    X, y, _ = make_running(40, n_noise=0, task="regression")
    X = X.to_numpy(copy=True) if as_array else X
    before = X.copy()
    model = make_pipeline(StandardScaler(copy=False), last).fit(X.copy(), y)
    permutation_importance(model, X, y, 2)
    np.testing.assert_array_equal(X, before)


@pytest.mark.parametrize("model", MODELS)
def test_the_seed_decides_the_shuffles(model, fitted):
    _, X, y = fitted
    first = permutation_importance(model.fit(X, y), X, y, 2)
    assert first.equals(permutation_importance(model, X, y, 2))
    assert not first.equals(permutation_importance(model, X, y, 2, random_state=1))


def test_column_order_and_units_do_not_matter(fitted):
    model, X, y = fitted
    other = X.iloc[:, ::-1] * np.logspace(-2, 2, X.shape[1])
    drops = permutation_importance(LinearRegression().fit(other, y), other, y)
    np.testing.assert_allclose(drops[X.columns], permutation_importance(model, X, y), atol=1e-8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_repeats": 0}, "n_repeats"),
        ({"scoring": "best"}, "best"),
        ({"scoring": ["r2"]}, "one scorer"),
        ({"scoring": r2_score}, "make_scorer"),
        ({"scoring": lambda *_: np.nan}, "scores nan"),
        ({"scoring": "accuracy"}, "continuous"),
        ({"feature_groups": [["info_0"]]}, "map names"),
        ({"feature_groups": {"g": 3}}, "map names"),
        ({"feature_groups": {"g": []}}, "no features"),
        ({"feature_groups": {"g": ["absent"]}}, "absent"),
        ({"feature_groups": {"info_0": ["info_1"]}}, "another feature"),
    ],
)
def test_bad_options_are_named(fitted, options, message):
    with pytest.raises(ValueError, match=message):
        permutation_importance(*fitted, **options)


def test_a_model_and_rows_that_do_not_match_are_refused(fitted):
    model, X, y = fitted
    with pytest.raises(NotFittedError):
        permutation_importance(LinearRegression(), X, y)
    with pytest.raises(ValueError, match="info_0"):
        permutation_importance(model, X.rename(columns={"info_0": "other"}).iloc[:, ::-1], y)
    with pytest.raises(ValueError, match="different indexes"):
        permutation_importance(model, X, y[::-1])
    with pytest.raises(ValueError, match="NaN"):
        permutation_importance(model, X.mask(X > 2), y)


@pytest.mark.parametrize("scoring", [None, "f1", "balanced_accuracy", "neg_log_loss"])
@pytest.mark.parametrize("fitted_as", [bool, int, float, "boolean"])
@pytest.mark.parametrize("scored_as", [bool, int, "boolean"])
def test_the_type_of_boolean_labels_changes_nothing(scoring, fitted_as, scored_as):
    X, y, _ = make_running(100, n_noise=1)
    expected = permutation_importance(LogisticRegression().fit(X, y), X, y, 2, scoring)
    model = LogisticRegression().fit(X, y.astype(fitted_as))
    found = permutation_importance(model, X, y.astype(scored_as), 2, scoring)
    assert expected["info_0"].min() > 0
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianNB()])
def test_a_shortcut_that_misses_the_baseline_is_not_trusted(model, monkeypatch):
    X, y, _ = make_running(100, n_noise=1)
    expected = permutation_importance(model.fit(X, y), X, y, 2, "accuracy")
    monkeypatch.setitem(METRICS, "accuracy", lambda predicted, y: np.zeros(len(predicted)))
    np.testing.assert_allclose(permutation_importance(model, X, y, 2, "accuracy"), expected)
