import pytest
from sklearn.base import clone, is_regressor
from sklearn.linear_model import Ridge

import featsel as fs
from featsel.advice.chance import relieff_above_chance
from featsel.advice.situations import make_situation
from tests.rates import assert_seldom


@pytest.mark.parametrize(("n_features", "step"), [(49, "Lasso"), (50, "Stability selection")])
def test_the_border_between_sizes(n_features, step):
    assert step in fs.recommend(n_features, 1000).steps


@pytest.mark.parametrize(("n_features", "first"), [(49, []), (50, ["Boruta"])])
def test_boruta_comes_before_a_search_only_among_many_features(n_features, first):
    assert fs.recommend(n_features, 1000, "other").steps[2:-1] == [*first, "Forward selection"]


def test_too_few_rows_is_the_first_warning():
    def first_warning(n_rows):
        return fs.recommend(2500, n_rows, "trees", interactions=True).watch_for[0]

    assert "Too few rows" in first_warning(1999) and "2,000" in first_warning(1999)
    assert "Too few rows" not in first_warning(2000)


def test_own_model_ends_the_pipeline_and_settles_the_task():
    pipeline = clone(fs.recommend(10, 100, estimator=Ridge(7)).pipeline)
    assert is_regressor(pipeline) and pipeline[-1].alpha == 7
    assert pipeline.get_params()["l1_selection__task"] == "regression"


def test_text_has_every_part():
    advice = fs.recommend(100, 100, interpretable=True)
    assert all(part in str(advice) for part in [*advice.steps, advice.reason, *advice.watch_for])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("n_features", value) for value in (0, 2.5, "20", True)],
        ("n_rows", -1),
        ("model", "forest"),
        ("task", "ranking"),
        ("interpretable", "no"),
        ("nonlinear", None),
        ("interactions", "yes"),
    ],
)
def test_bad_argument_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        fs.recommend(**{"n_features": 10, "n_rows": 100, name: value})


def test_a_class_is_not_an_estimator():
    with pytest.raises(ValueError, match="must be an estimator"):
        fs.recommend(10, 100, estimator=Ridge)


def test_relieff_above_chance_seldom_keeps_noise():
    def kept(seed):
        X, y, _ = make_situation("no signal", 60, 5, seed)
        return relieff_above_chance(X, y, 5).features

    assert_seldom(kept, rate=0.05, runs=200)


def test_relieff_above_chance_needs_a_shuffle():
    with pytest.raises(ValueError, match="n_shuffles"):
        relieff_above_chance(*make_situation("XOR")[:2], n_shuffles=0)
