"""The shortcut for logistic regression: fit all of a step's candidates together.

Each starts from the current subset's weights, so a few steps finish it. The objective is the
summed log loss plus half the squared weights (C = 1), with a free intercept. A design has a
row for each column of the table, and a last row of ones.
"""

import numpy as np
import pandas as pd

from featsel.folds import Fold
from featsel.inputs import Target, as_numbers
from featsel.losses import class_indicators, log_loss
from featsel.newton import minimise
from featsel.scaling import standardise, standardised_rows
from featsel.scoring import Scorer

BATCH = 32  # candidates fitted together
BATCH_CELLS = 2**16  # fewer of them when their logits would not stay in the processor's cache


def ridge_objective(
    design: np.ndarray, indicators: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The objective and its gradient, for weights of shape (fits, outputs, design's rows)."""
    loss, probabilities = log_loss(_logits(weights, design), indicators)
    gradient = _logits(probabilities - indicators, design.T)
    gradient[..., :-1] += weights[..., :-1]
    return loss + (weights[..., :-1] ** 2).sum(axis=(1, 2)) / 2, gradient


def ridge_hessian(design: np.ndarray, indicators: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The objective's second derivatives at one set of weights, flattened output by output."""
    probabilities = log_loss(weights @ design, indicators)[1]
    weighted = (probabilities[:, None, :] * design).reshape(weights.size, -1)
    hessian = -(weighted @ weighted.T)
    for output in range(len(weights)):
        own = slice(output * len(design), (output + 1) * len(design))
        hessian[own, own] += weighted[own] @ design.T
    # The intercepts carry no penalty, but raising them all alike changes nothing, and the small
    # entry keeps the matrix invertible.
    return hessian + np.diag(np.tile([*np.ones(len(design) - 1), 1e-3], len(weights)))


def _logits(weights: np.ndarray, design: np.ndarray) -> np.ndarray:
    """weights @ design: one large product for many rows of weights, and one each for a few."""
    flat = weights.reshape(-1, len(design))
    return ((flat if len(flat) > 5 else flat[:, None]) @ design).reshape(*weights.shape[:2], -1)


class LogisticScorer(Scorer):
    """Minus the mean log loss on held-out rows, averaged over the folds."""

    def __init__(self, table: pd.DataFrame, target: Target, folds: list[Fold]) -> None:
        values, indicators = as_numbers(table), class_indicators(target.values, target.n_classes)
        self.folds = [_LogisticFold(values, indicators, *fold) for fold in folds]
        self.fits_per_subset = len(folds)
        self.batch = int(np.clip(BATCH_CELLS // indicators.size, 4, BATCH))

    def score(self, subset: list[int]) -> float:
        return float(self._scores(subset, [subset])[0])

    def with_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        return self._scores(subset, [[*subset, column] for column in candidates])

    def without_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        return self._scores(subset, [[j for j in subset if j != column] for column in candidates])

    @staticmethod
    def decoys(chosen: pd.DataFrame, column: pd.Series, orders: np.ndarray) -> pd.DataFrame:
        # A copy helps this model by sharing the penalty. Its decoys must enjoy the same help, so
        # only the part of the column that the chosen ones cannot imitate is shuffled.
        values = standardise(np.column_stack([chosen.to_numpy(float), column.to_numpy(float)]))
        imitated = values[:, :-1] @ np.linalg.lstsq(values[:, :-1], values[:, -1])[0]
        own = values[:, -1] - imitated
        return pd.DataFrame((imitated + own[orders]).T, index=column.index)

    def _scores(self, current: list[int], subsets: list[list[int]]) -> np.ndarray:
        batches = [subsets[i : i + self.batch] for i in range(0, len(subsets), self.batch)]
        return -np.mean([fold.losses(current, batches) for fold in self.folds], axis=0)


class _LogisticFold:
    """One fold, and the weights of the subsets that it fitted last."""

    def __init__(
        self, values: np.ndarray, indicators: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> None:
        design = standardised_rows(values, train, intercept=True)
        self.train, self.train_indicators = design.take(train, 1), indicators[:, train]
        self.test, self.test_indicators = design.take(test, 1), indicators[:, test]
        self.intercept = len(design) - 1
        self.fitted: dict[frozenset[int], tuple[np.ndarray, np.ndarray]] = {}

    def losses(self, current: list[int], batches: list[list[list[int]]]) -> np.ndarray:
        """The held-out loss of each subset in the batches, all of them close to `current`."""
        start = np.zeros((len(self.train_indicators), len(self.train)))
        if frozenset(current) not in self.fitted:
            self._fit([current], start)
        rows, weights = self.fitted[frozenset(current)]
        start[:, rows] = weights
        self.fitted = {frozenset(current): (rows, weights)}
        return np.concatenate([self._fit(batch, start) for batch in batches])

    def _fit(self, subsets: list[list[int]], start: np.ndarray) -> np.ndarray:
        own_rows = np.array([[*subset, self.intercept] for subset in subsets])
        rows, places = np.unique(own_rows, return_inverse=True)
        design, start = self.train[rows], start[:, rows]
        # Where each fit's weights stand among the flattened weights of the whole batch's design.
        slots = np.hstack([places + output * len(rows) for output in range(len(start))])

        def spread(points: np.ndarray, fits: np.ndarray) -> np.ndarray:
            weights = np.zeros((len(fits), start.size))
            weights[np.arange(len(fits))[:, None], slots[fits]] = points
            return weights.reshape(-1, *start.shape)

        def objective(points: np.ndarray, fits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            values, gradients = ridge_objective(design, self.train_indicators, spread(points, fits))
            return values, gradients.reshape(len(fits), -1)[
                np.arange(len(fits))[:, None], slots[fits]
            ]

        hessian = ridge_hessian(design, self.train_indicators, start)
        inverses = np.linalg.inv(hessian[slots[:, :, None], slots[:, None, :]])
        points, _ = minimise(objective, start.ravel()[slots], inverses)
        for subset, own, point in zip(subsets, own_rows, points, strict=True):
            self.fitted[frozenset(subset)] = own, point.reshape(len(start), -1)
        logits = _logits(spread(points, np.arange(len(points))), self.test[rows])
        return log_loss(logits, self.test_indicators)[0] / self.test.shape[1]
