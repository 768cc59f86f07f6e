"""Every path through the decision tree, run on a table of the kind that it is recommended for."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC

import featsel as fs
from featsel.advice.decision import (
    FORWARD,
    METHOD_QUESTIONS,
    OTHERWISE,
    PURPOSE,
    RELIEF,
    Case,
    steps_for,
)
from featsel.advice.scoreboard import against_truth
from featsel.advice.situations import from_recipe, make_situation
from tests.rates import assert_seldom, assert_usually

NEW_ROWS = 300


class QuickNeighbors(ClassifierMixin, BaseEstimator):
    """A user's own model. Forward selection fits it many times faster than scikit-learn's."""

    def fit(self, X, y):
        self.rows_, self.classes_ = X.to_numpy(), np.unique(y)
        self.is_class_ = y.to_numpy()[:, None] == self.classes_
        return self

    def predict_proba(self, X):
        nearest = np.argpartition(cdist(X.to_numpy(), self.rows_), 15)[:, :15]
        return self.is_class_[nearest].mean(axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def one_case_for_each_path():
    """The rows are 300, twice the features, or twice what the advice says that it needs."""
    paths = {}
    effects = [(False, False), (True, False), (False, True)]
    for n_features, model, interpretable, (nonlinear, interactions) in product(
        [12, 300], ["linear", "trees", "other"], [False, True], effects
    ):
        answers = model, interpretable, nonlinear, interactions
        steps = steps_for(Case(n_features, 1, *answers))
        n_rows = max(
            300,
            2 * n_features,
            *(2 * step.rows_needed(Case(n_features, 1, *answers)) for step in steps),
        )
        # Paths are told apart by their model too, wherever that is quick to run.
        key = n_features, *(step.title for step in steps), interactions and model
        paths.setdefault(key, Case(n_features, n_rows, *answers))
    return list(paths.values())


CASES = one_case_for_each_path()


def situation_of(case):
    linear = "redundant" if case.interpretable else "linear"
    return "XOR" if case.interactions else "non-linear" if case.nonlinear else linear


def run(advice, data, n_rows):
    """The marks of the kept features, and the score on new rows."""
    X, y, truth = data
    pipeline = advice.pipeline.fit(X[:n_rows], y[:n_rows])
    marks = against_truth(pipeline[:-1].get_feature_names_out(), truth)
    return marks, pipeline.score(X[n_rows:], y[n_rows:])


def run_case(case, seed):
    own_model = QuickNeighbors() if FORWARD in steps_for(case) else None
    data = make_situation(situation_of(case), case.n_rows + NEW_ROWS, case.n_features, seed)
    return run(fs.recommend(**vars(case), estimator=own_model), data, case.n_rows)


def name_of(case):
    name = f"{case.n_features}-{case.model}-{situation_of(case)}"
    return name + "-interpretable" * case.interpretable


def test_the_cases_reach_every_step():
    reached = [step for case in CASES for step in steps_for(case)]
    answers = [step for question in [PURPOSE, *METHOD_QUESTIONS] for step in question.steps]
    assert all(step in reached for step in [*answers, OTHERWISE])


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_path_finds_the_informative_features_and_predicts(case):
    marks, accuracy = run_case(case, seed=0)
    assert marks["recall"] == 1
    assert marks["redundant kept"] == 0
    assert marks["irrelevant kept"] <= 1
    assert accuracy > 0.75


@pytest.mark.parametrize("n_features", [20, 49])
def test_the_rows_that_it_asks_for_are_enough_for_xor(n_features):
    n_rows = RELIEF.rows_needed(Case(n_features, 1, "linear", False, False, True))
    case = Case(n_features, n_rows, "linear", False, False, True)
    assert_usually(lambda seed: run_case(case, seed)[0]["recall"] == 1, rate=0.88, runs=45)


def test_default_other_model_finds_a_curve_in_classes_named_by_text():
    X, y, truth = make_situation("non-linear", 600, 4)
    data = X, y.map({0: "low", 1: "high"}), truth
    marks, accuracy = run(fs.recommend(4, 300, "other", nonlinear=True), data, 300)
    assert marks["F1"] == 1 and accuracy > 0.75


def test_own_model_without_probabilities_is_judged_by_its_own_score():
    advice = fs.recommend(3, 200, "other", estimator=LinearSVC())
    marks, accuracy = run(advice, make_situation("suppressor", 400, 3), 200)
    assert marks["F1"] == 1 and accuracy > 0.8


@pytest.mark.parametrize(
    ("n_rows", "n_features", "model"),
    [(60, 12, "linear"), (200, 200, "trees"), (150, 4, "other")],
)
def test_regression(n_rows, n_features, model):
    advice = fs.recommend(n_features, n_rows, model, task="regression")
    marks, r2 = run(advice, make_situation("regression", n_rows + NEW_ROWS, n_features), n_rows)
    assert marks["recall"] == 1 and r2 > 0.7


def test_regression_with_more_features_than_rows():
    advice = fs.recommend(100, 60, "linear", task="regression")

    def succeeds(seed):
        marks, r2 = run(advice, make_situation("regression", 60 + NEW_ROWS, 100, seed), 60)
        return marks["recall"] == 1 and r2 > 0.7

    assert_usually(succeeds, rate=0.7, runs=100)  # 60 rows are the fewest that the advice accepts


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_linear_model_learns_a_curve_and_a_product_together(task, seed):
    def recipe(rng, n):
        a, b, c = rng.uniform(-1, 1, (3, n))
        signal = 3 * a * b + np.cos(np.pi * c) + rng.normal(0, 0.2, n)
        return signal if task == "regression" else signal > 0, {"a": a, "b": b, "c": c}, {}

    advice = fs.recommend(100, 600, nonlinear=True, interactions=True, task=task)
    marks, score = run(advice, from_recipe(recipe, 900, 100, seed), 600)
    assert marks["recall"] == 1 and score > 0.88


def test_pipeline_still_predicts_when_there_is_nothing_to_find():
    marks, accuracy = run(fs.recommend(100, 300), make_situation("no signal", 600, 100), 300)
    assert marks["irrelevant kept"] == 1 and abs(accuracy - 0.5) < 0.1


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_path_seldom_finds_structure_in_correlated_noise(case):
    own_model = QuickNeighbors() if FORWARD in steps_for(case) else None
    selectors = fs.recommend(**vars(case), estimator=own_model).pipeline[:-1]

    def finds_structure(seed):
        X, y, _ = make_situation("no signal", 50, case.n_features, seed)
        X.iloc[:, 1::2] = 0.3 * X.iloc[:, 1::2] + X.iloc[:, ::2].to_numpy()
        # One feature is always kept, for the model to fit; its near duplicate may come with it.
        return selectors.fit_transform(X, y).shape[1] > 1

    assert_seldom(finds_structure, rate=0.05, runs=10)
