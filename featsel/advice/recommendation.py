"""`recommend`: the decision tree's advice for one case, with a Pipeline that carries it out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer, StandardScaler

import featsel as fs
from featsel.advice.decision import CLEAN_UP, FORWARD, Case, ModelType, Step, steps_for
from featsel.core.options import check_choice, check_count
from featsel.core.target import task_of
from featsel.core.types import Task

NEEDS_BASIS_EXPANSION = (
    "A linear model can use a curve or a product only if it is given one as a feature. The default "
    "model makes them; yours must too. Products of hundreds of features will not fit in memory, so "
    "then let a forest stand for all the features."
)


@dataclass(frozen=True, repr=False)
class Recommendation:
    """What to do in order, why, what to watch for, and an unfitted Pipeline that does it."""

    steps: list[str]
    reason: str
    watch_for: list[str]
    pipeline: Pipeline

    def __repr__(self) -> str:
        steps = (f"{number}. {step}" for number, step in enumerate(self.steps, 1))
        warnings = (f"- {warning}" for warning in self.watch_for)
        return "\n".join([*steps, "", f"Why: {self.reason}", "", "Watch for:", "", *warnings])

    _repr_markdown_ = __repr__


def recommend(
    n_features: int,
    n_rows: int,
    model: ModelType = "linear",
    *,
    interpretable: bool = False,
    nonlinear: bool = False,
    interactions: bool = False,
    task: Task = None,
    estimator: Any = None,
) -> Recommendation:
    """Advice on how to select features, from what you know before you start.

    Parameters
    ----------
    n_features, n_rows
        The size of the table. A step that needs more rows says so, first among the warnings.
    model
        The kind of model that will use them: "linear", "trees" or "other".
    interpretable
        Whether people must be able to read the kept features as separate facts.
    nonlinear, interactions
        Whether you expect non-linear effects, or features that matter only together.
    task
        "classification" or "regression". The default is that of `estimator`, or classification.
    estimator
        Your own model, to end the Pipeline. The default is a plain one of the kind named.

    Examples
    --------
    >>> advice = recommend(400, 1000, "trees", interactions=True)
    >>> advice.steps[2]
    'ReliefF, above chance'
    >>> list(advice.pipeline.named_steps)
    ['variance_threshold', 'relieff_above_chance', 'model']
    """
    check_count("n_features", n_features)
    check_count("n_rows", n_rows)
    check_choice("model", model, ["linear", "trees", "other"])
    check_choice("task", task, ["classification", "regression", None])
    for name, answer in [
        ("interpretable", interpretable),
        ("nonlinear", nonlinear),
        ("interactions", interactions),
    ]:
        check_choice(name, answer, [True, False])
    case = Case(n_features, n_rows, model, interpretable, nonlinear, interactions)
    steps = steps_for(case)
    task = task_of(estimator, task) or "classification"
    estimator = plain_model(case, task) if estimator is None else estimator
    selectors = [
        (step.method.__name__, _selector(step, task, estimator)) for step in steps if step.method
    ]
    return Recommendation(
        [step.title for step in steps],
        " ".join(step.reason for step in steps),
        _warnings(steps, case),
        Pipeline([*selectors, ("model", estimator)]),
    )


def _warnings(steps: list[Step], case: Case) -> list[str]:
    too_few_rows = [
        f'Too few rows: "{step.title}" needs about {needed:,} here, even for strong features.'
        for step in steps
        if case.n_rows < (needed := step.rows_needed(case))
    ]
    needs_expansion = case.model == "linear" and (case.nonlinear or case.interactions)
    expansion = [NEEDS_BASIS_EXPANSION] if needs_expansion else []
    return too_few_rows + [step.watch_for for step in steps if step.watch_for] + expansion


def _selector(step: Step, task: Task, estimator: Any) -> fs.Selector:
    assert step.method is not None
    # The model needs a feature even where there is nothing to find.
    options = {"at_least": 1} | step.options
    if step is not CLEAN_UP:
        options["task"] = task
    if step is FORWARD:
        scoring = _minus_brier_score if hasattr(estimator, "predict_proba") else None
        options["criterion"] = fs.CrossValidated(estimator, scoring=scoring)
    return fs.Selector(step.method, **options)


def _minus_brier_score(model: Any, X: Any, y: Any) -> float:
    """The squared error of the probabilities. Accuracy is too coarse to notice a weak feature.

    scikit-learn's own scorer refuses two classes that are named by strings.
    """
    is_class = np.asarray(y)[:, None] == model.classes_
    return -float(np.mean((model.predict_proba(X) - is_class) ** 2))


def plain_model(case: Case, task: Task) -> Any:
    is_classification = task != "regression"
    if case.model == "trees":
        return (RandomForestClassifier if is_classification else RandomForestRegressor)(
            random_state=0
        )
    if case.model == "other":
        neighbors = KNeighborsClassifier if is_classification else KNeighborsRegressor
        return make_pipeline(StandardScaler(), neighbors(15))
    linear = LogisticRegression(max_iter=1000) if is_classification else Ridge()
    splines = [SplineTransformer(n_knots=8)] * case.nonlinear
    products = [PolynomialFeatures(interaction_only=True, include_bias=False)] * case.interactions
    # Side by side: products of splines would be too many to learn from a few hundred rows.
    expansion = [make_union(*splines, *products)] if splines or products else []
    return make_pipeline(StandardScaler(), *expansion, linear)
