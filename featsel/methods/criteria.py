"""What a search can judge a subset by. Each criterion picks the fastest scorer that it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from featsel.core.arrays import as_numbers
from featsel.core.folds import Fold, make_folds
from featsel.core.scoring import Scorer
from featsel.core.target import Target
from featsel.core.types import Column, Seed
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
        from featsel.methods.subset_gain import GainScorer  # loads numba

        return partial(GainScorer, target=target, bins=self.bins)


def _model_scorer(
    model: Any, scoring: Any, table: pd.DataFrame, target: Target, folds: list[Fold]
) -> ScorerFactory:
    if model is None and scoring is None:
        shortcut = LogisticScorer if target.is_classification else LeastSquaresScorer
        return partial(shortcut, target=target, folds=folds)
    from featsel.methods.scorers import ModelScorer  # loads much of scikit-learn

    if model is None:
        as_numbers(table)  # for its message, which names the features
        model = default_model(target)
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
