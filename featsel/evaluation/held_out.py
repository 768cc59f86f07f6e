"""The one routine that scores subsets on held-out rows, and the rule that chooses a size."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from featsel.core.arrays import as_mixed
from featsel.core.folds import Fold
from featsel.core.progress import with_progress
from featsel.core.results import SelectionCurve
from featsel.core.target import Target
from featsel.core.ties import TIE
from featsel.core.types import Scoring
from featsel.evaluation.default_models import Encoded, RidgeAndForest
from featsel.evaluation.evaluators import Evaluator, ModelEvaluator
from featsel.evaluation.metrics import default_score, metric_name

type Subsets = Callable[[Evaluator], Iterable[np.ndarray]]

TOLERANCE = 0.3  # standard errors: how far below the curve's best a smaller size may score
SIZE_STEP = 0.7  # each size that is tried is this share of the next


def score_subsets(
    subsets: Subsets,
    table: pd.DataFrame,
    target: Target,
    folds: list[Fold],
    model: Any = None,
    scoring: Scoring = None,
    groups: np.ndarray | None = None,
    *,
    seed: int = 0,
    effort: int = 1,
) -> HeldOutScores:
    """In each fold, `subsets` selects on the evaluator's training rows, and the rest score them.

    It must give equally many subsets in every fold, as arrays of feature positions.
    """
    make: Callable[..., Evaluator] = partial(ModelEvaluator, model, table)
    if model is None:
        make = partial(RidgeAndForest, Encoded(*as_mixed(table)), seed=seed, effort=effort)
    if not (folds := [fold for fold in folds if len(fold[1])]):
        raise ValueError("cv held out no rows, so there is nothing to score.")
    outcomes = []
    for fold in with_progress(folds, "Held-out folds", len(folds)):
        evaluator = make(target, fold, scoring)
        outcomes.append([evaluator.outcome(features) for features in subsets(evaluator)])
    if scoring is None:
        scored = _by_sample(outcomes, [test for _, test in folds], target, groups)
    else:
        scored = _by_fold(np.array(outcomes))
    return HeldOutScores(*scored, evaluator.names, metric_name(target, scoring))


def _by_fold(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, Callable]:
    """A scorer gives only a number for each fold, so the folds' spread is all that is known."""
    if not np.isfinite(scores).all():
        raise ValueError("A fold scored nan or infinity. Use another `scoring`, or fewer folds.")
    means, n = scores.mean(axis=0), len(scores)
    influences = np.moveaxis(scores - means, 0, -1) / np.sqrt(max(n * (n - 1), 1))
    return means, influences, lambda subset: scores[:, subset]


def _by_sample(
    outcomes: list[list[np.ndarray]],
    tested: list[np.ndarray],
    target: Target,
    groups: np.ndarray | None,
) -> tuple[np.ndarray, np.ndarray, Callable]:
    """All the folds' predictions are scored together, so a fold may be small or lack a class."""
    rows, shape = np.concatenate(tested), (len(outcomes[0]), len(outcomes[0][0]))
    units = rows if groups is None else groups[rows]  # whose luck is independent
    pooled = (own for subset in zip(*outcomes, strict=True) for own in np.hstack(subset))
    scores, influences = zip(*(default_score(own, target, rows) for own in pooled), strict=True)
    if np.isnan(scores).any():
        raise ValueError("The held-out rows are all of one class, or the model predicts nan.")

    def in_folds(subset: int) -> list[list[float]]:
        folds = zip(outcomes, tested, strict=True)
        return [
            [default_score(own, target, test)[0] for own in fold[subset]] for fold, test in folds
        ]

    summed = [np.bincount(units, influence) for influence in influences]
    return np.reshape(scores, shape), np.reshape(summed, (*shape, -1)), in_folds


@dataclass(frozen=True)
class HeldOutScores:
    """By subset and model. Where there are several models, a subset is judged by its best.

    The errors take the fitted models as given, so they run a little low.
    """

    by_model: np.ndarray
    influences_by_model: np.ndarray
    in_folds: Callable[[int], Any]
    models: tuple[str, ...]
    metric: str

    @property
    def scores(self) -> np.ndarray:
        return self.by_model.max(axis=1)

    @property
    def influences(self) -> np.ndarray:
        return self.influences_by_model[np.arange(len(self.by_model)), self.by_model.argmax(axis=1)]

    @property
    def errors(self) -> np.ndarray:
        return np.linalg.norm(self.influences, axis=1)

    def by_fold(self, subset: int) -> pd.DataFrame:
        """One subset's scores: a row for each fold, and a column for each model."""
        return pd.DataFrame(self.in_folds(subset), columns=list(self.models))

    def gains_over(self, subset: int) -> tuple[np.ndarray, np.ndarray]:
        """How much higher each subset scores than this one, and the standard error of that."""
        errors = np.linalg.norm(self.influences - self.influences[subset], axis=1)
        return self.scores - self.scores[subset], errors

    def sufficient_size(self, sizes: list[int]) -> int:
        """Where the curve over these rising sizes, from 0, first comes within TOLERANCE of its top.

        The place of the highest score jumps about on a flat curve. So the curve is made to rise
        (isotonic regression) and its points are joined, and then this crossing moves smoothly.
        """
        rising = isotonic_regression(self.scores[1:]).x
        enough = rising[-1] - TOLERANCE * self.errors[1 + rising.argmax()] - TIE * abs(rising[-1])
        every = np.arange(sizes[1], sizes[-1] + 1)
        return int(every[np.argmax(np.interp(np.log(every), np.log(sizes[1:]), rising) >= enough)])

    def curve(self, sizes: list[int], k: int) -> SelectionCurve:
        """Of the first subsets, which are of these sizes."""
        columns = {"score": self.scores, "standard_error": self.errors}
        table = pd.DataFrame(columns)[: len(sizes)].set_axis(pd.Index(sizes, name="features"))
        return SelectionCurve(table, self.metric, k)


def geometric_sizes(least: int, most: int) -> list[int]:
    """Rising sizes, both ends included. Large sizes cost more, so they are further apart."""
    sizes = [most]
    while (size := sizes[-1]) > least:
        sizes.append(max(least, round(size * (SIZE_STEP if size < 150 else SIZE_STEP**2))))
    return sizes[::-1]
