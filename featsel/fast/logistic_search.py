"""The searches' shortcut for logistic regression: batched fits from a warm start.

All of a step's candidates are fitted together by BFGS. Each starts from the current subset's
weights and Hessian, so a few iterations finish it.
"""

import numpy as np
import pandas as pd

from featsel.core.arrays import as_numbers
from featsel.core.folds import Fold
from featsel.core.linalg import in_row_space
from featsel.core.scaling import CACHE_CELLS, standardise
from featsel.core.scoring import Scorer
from featsel.core.target import Target
from featsel.fast.bfgs import minimise_by_bfgs
from featsel.fast.log_loss import log_loss
from featsel.fast.ridge_logistic import (
    RidgeLogistic,
    ridge_hessian,
    ridge_objective,
    stacked_product,
)

MAX_BATCH = 32  # a batch multiplies by every member's features, so a larger one wastes more
MAX_HESSIAN_CELLS = 2**23  # 64 MB for the inverse Hessians of one batch


class LogisticScorer(Scorer):
    """Minus the mean log loss on held-out rows, averaged over the folds."""

    def __init__(self, table: pd.DataFrame, target: Target, folds: list[Fold]) -> None:
        values, self.indicators = as_numbers(table), target.outputs()
        self.folds = [_LogisticFold(values, self.indicators, *fold) for fold in folds]
        self.fits_per_subset = len(folds)

    def score(self, subset: list[int]) -> float:
        return -float(np.mean([fold.loss(subset) for fold in self.folds]))

    def with_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        return self._scores(subset, [[*subset, feature] for feature in candidates])

    def without_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        return self._scores(subset, [[j for j in subset if j != feature] for feature in candidates])

    def probes(self, chosen: pd.DataFrame, others: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
        # A redundant feature helps this model by sharing the penalty. Its probes must enjoy the
        # same help, so only its residual on the chosen features is shuffled (Freedman and Lane).
        known, design = standardise(chosen.to_numpy(float)).T, standardise(others.to_numpy(float)).T
        fitted = known @ np.linalg.lstsq(known, design)[0]
        return pd.DataFrame(fitted + (design - fitted)[order], others.index, others.columns)

    def _scores(self, current: list[int], subsets: list[list[int]]) -> np.ndarray:
        n_weights = len(self.indicators) * (len(current) + 2)
        in_cache = np.clip(CACHE_CELLS // self.indicators.size, 4, MAX_BATCH)
        size = max(1, min(in_cache, MAX_HESSIAN_CELLS // n_weights**2))
        batches = [subsets[i : i + size] for i in range(0, len(subsets), size)]
        return -np.mean([fold.losses(current, batches) for fold in self.folds], axis=0)


class _LogisticFold:
    """One fold, and the weights of the subsets that it fitted last."""

    def __init__(
        self, values: np.ndarray, indicators: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> None:
        design = standardise(values, train, intercept=True)
        self.train, self.train_indicators = design.take(train, 1), indicators[:, train]
        self.test, self.test_indicators = design.take(test, 1), indicators[:, test]
        self.intercept = len(design) - 1
        self.fitted: dict[frozenset[int], tuple[np.ndarray, np.ndarray]] = {}

    def loss(self, subset: list[int]) -> float:
        """The held-out loss of one subset, which may have more features than there are samples."""
        train, test = self.train[subset], self.test[subset]
        if len(train) > train.shape[1]:
            train, test = in_row_space(train, test)
        weights = RidgeLogistic(np.vstack([train, self.train[-1]]), self.train_indicators).fit()
        return float(self._mean_loss(weights[:, :-1] @ test + weights[:, -1:]))

    def losses(self, current: list[int], batches: list[list[list[int]]]) -> np.ndarray:
        """The held-out loss of each subset in the batches, all of them close to `current`."""
        start = np.zeros((len(self.train_indicators), len(self.train)))
        if frozenset(current) not in self.fitted:
            self._fit([current], start)
        features, weights = self.fitted[frozenset(current)]
        start[:, features] = weights
        self.fitted = {frozenset(current): (features, weights)}
        return np.concatenate([self._fit(batch, start) for batch in batches])

    def _fit(self, subsets: list[list[int]], start: np.ndarray) -> np.ndarray:
        own_features = np.array([[*subset, self.intercept] for subset in subsets])
        features, places = np.unique(own_features, return_inverse=True)
        design, start = self.train[features], start[:, features]
        # Where each fit's weights stand among the flattened weights of the whole batch's design.
        slots = np.hstack([places + output * len(features) for output in range(len(start))])

        def scatter(points: np.ndarray, fits: np.ndarray) -> np.ndarray:
            weights = np.zeros((len(fits), start.size))
            weights[np.arange(len(fits))[:, None], slots[fits]] = points
            return weights.reshape(-1, *start.shape)

        def objective(points: np.ndarray, fits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            values, gradients = ridge_objective(
                design, self.train_indicators, scatter(points, fits)
            )
            flat = gradients.reshape(len(fits), -1)
            return values, flat[np.arange(len(fits))[:, None], slots[fits]]

        hessian = ridge_hessian(design, self.train_indicators, start)
        inverses = np.linalg.inv(hessian[slots[:, :, None], slots[:, None, :]])
        points, _ = minimise_by_bfgs(objective, start.ravel()[slots], inverses)
        for subset, own, point in zip(subsets, own_features, points, strict=True):
            self.fitted[frozenset(subset)] = own, point.reshape(len(start), -1)
        weights = scatter(points, np.arange(len(points)))
        return self._mean_loss(stacked_product(weights, self.test[features]))

    def _mean_loss(self, logits: np.ndarray) -> np.ndarray:
        return log_loss(logits, self.test_indicators)[0] / self.test.shape[1]
