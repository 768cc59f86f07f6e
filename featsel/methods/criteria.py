"""What a search can judge a subset by. Each criterion picks the fastest scorer that it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from featsel.core.arrays import as_numbers
from featsel.core.folds import Fold, make_folds
from featsel.core.frames import as_pandas
from featsel.core.inputs import check_data
from featsel.core.scoring import Scorer
from featsel.core.target import Target
from featsel.core.types import Column, Seed, Task
from featsel.fast.least_squares_search import LeastSquaresScorer
from featsel.fast.logistic_search import LogisticScorer

if TYPE_CHECKING:
    from featsel.fast.binning import Bins

# A search scores a second table, of random probes, with the same target and folds as the first.
type ScorerFactory = Callable[[pd.DataFrame], Scorer]


class Criterion(ABC):
    """A way to score subsets, not yet tied to any data."""

    @abstractmethod
    def prepare(
        self, table: pd.DataFrame, target: Target, groups: Column | None, random_state: Seed
    ) -> ScorerFactory:
        """Fix the target and the folds."""


@dataclass
class CrossValidated(Criterion):
    """A model's mean score on held-out folds. Every subset gets the same folds.

    Parameters
    ----------
    model
        Any scikit-learn estimator. The default is least squares, or logistic regression with a
        ridge penalty of alpha = 1, on standardised features.
    cv
        A number of shuffled folds, a scikit-learn splitter, or (train, test) pairs.
    scoring
        A scikit-learn scorer or its name. The default is minus the mean squared error or log
        loss for the default model, and a given model's own `score`.
    """

    model: Any = None
    cv: Any = 5
    scoring: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.cv, Iterator):
            self.cv = list(self.cv)  # a generator would be spent after one search

    def prepare(
        self, table: pd.DataFrame, target: Target, groups: Column | None, random_state: Seed
    ) -> ScorerFactory:
        folds = make_folds(self.cv, table, target, groups, random_state)
        return _model_scorer(self.model, self.scoring, table, target, folds)


@dataclass
class TrainingFit(Criterion):
    """A model's score on the rows that it was fitted to, as in classical stepwise regression.

    It compares subsets of one size fairly, and flatters larger ones. See `CrossValidated` for
    the parameters.
    """

    model: Any = None
    scoring: Any = None

    def prepare(
        self, table: pd.DataFrame, target: Target, groups: Column | None, random_state: Seed
    ) -> ScorerFactory:
        rows = np.arange(len(table))
        return _model_scorer(self.model, self.scoring, table, target, [(rows, rows)])


@dataclass
class InformationGain(Criterion):
    """The `information_gain` of the subset's features taken together. It fits no model."""

    bins: "Bins" = 10

    def prepare(
        self, table: pd.DataFrame, target: Target, groups: Column | None, random_state: Seed
    ) -> ScorerFactory:
        if target.weights is not None:
            raise ValueError("InformationGain cannot use sample_weight. Use CrossValidated().")
        from featsel.methods.subset_gain import GainScorer  # loads numba

        return partial(GainScorer, target=target, bins=self.bins)


def without_weightless(
    table: pd.DataFrame, target: Target, groups: Column | None, cv: Any, task: Task
) -> tuple[pd.DataFrame, Target, Column | None, Any]:
    """The table, target, groups and cv, with the rows of weight 0 left out.

    Such a row would add nothing to a fit or a score, but would still give its values to a shuffle.
    """
    groups = as_pandas(groups)
    if target.weights is None or target.weights.all():
        return table, target, groups, cv
    is_kept = target.weights > 0
    if not isinstance(cv, Integral | None):  # the user's own folds refer to all the rows
        places = np.cumsum(is_kept) - 1
        cv = [
            tuple(places[rows[is_kept[rows]]] for rows in fold)
            for fold in make_folds(cv, table, target, groups, None)
            if all(is_kept[rows].any() for rows in fold)
        ]
        if not cv:
            raise ValueError("No fold has sample_weight above 0 in both of its parts.")
    y = target.given[is_kept].set_axis(table.index[is_kept])
    table, target = check_data(table[is_kept], y, task, target.weights[is_kept])
    return table, target, None if groups is None else np.asarray(groups)[is_kept], cv


def _model_scorer(
    model: Any, scoring: Any, table: pd.DataFrame, target: Target, folds: list[Fold]
) -> ScorerFactory:
    if model is None and scoring is None and target.weights is None:
        shortcut = LogisticScorer if target.is_classification else LeastSquaresScorer
        return partial(shortcut, target=target, folds=folds)
    from featsel.methods.scorers import DefaultScorer, ModelScorer  # loads much of scikit-learn

    if model is None:
        as_numbers(table)  # for its message, which names the features
        model = default_model(target)
        if scoring is None:
            return partial(DefaultScorer, target=target, folds=folds, model=model)
    return partial(
        ModelScorer, target=target, folds=folds, model=model, scoring=scoring, whole=table
    )


def default_model(target: Target) -> Any:
    """The default model as an estimator, since a scikit-learn scorer needs one."""
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = LogisticRegression(max_iter=1000) if target.is_classification else LinearRegression()
    return make_pipeline(StandardScaler(), model)
