"""RFE's shortcuts for the default models: each fit begins where the last one ended.

Both are called with ever fewer of the table's columns, and give the size of each one's weight.
"""

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular

from featsel.inputs import Target, as_numbers
from featsel.lbfgs import minimise_lightly
from featsel.least_squares import invert_gram
from featsel.logistic import ridge_hessian, ridge_objective
from featsel.losses import class_indicators
from featsel.newton import minimise
from featsel.scaling import standardise, standardised_rows

TINY_HESSIAN = 100  # weights
FEW_DROPPED = 30  # columns in a round


def drop_weights(
    weights: np.ndarray, inverse: np.ndarray, stay: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The minimum of a quadratic, and its inverse Hessian, once some weights are held at 0."""
    link = inverse[~stay]
    response = np.linalg.solve(link[:, ~stay], link[:, stay]).T
    smaller = inverse[stay].compress(stay, axis=1)
    smaller -= np.dot(response, link[:, stay])
    return weights[stay] - response @ weights[~stay], smaller


class LeastSquaresWeights:
    def __init__(self, table: pd.DataFrame, target: Target) -> None:
        self.values, self.y = standardise(as_numbers(table)), target.values - target.values.mean()
        self.columns = np.arange(table.shape[1])
        self.weights, self.inverse = np.empty(0), np.empty((0, 0))

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        stay, self.columns = np.isin(self.columns, columns), columns
        if self.inverse.size:
            self.weights, self.inverse = drop_weights(self.weights, self.inverse, stay)
            return np.abs(self.weights)
        X = self.values[:, columns]
        if len(columns) >= len(X):  # the rows' Gram matrix is the smaller one
            return np.abs(X.T @ (invert_gram(X @ X.T)[0] @ self.y))
        inverse, cancelling = invert_gram(X.T @ X)
        self.weights = inverse @ (X.T @ self.y)
        # Updating an inverse is accurate only while no column is close to a mix of the others.
        if not cancelling.size and inverse.diagonal().max() * len(X) < 1e6:
            self.inverse = inverse
        return np.abs(self.weights)


class LogisticWeights:
    """An inverse Hessian is carried from fit to fit, once few enough columns go for it to pay."""

    def __init__(self, table: pd.DataFrame, target: Target) -> None:
        self.all_rows = standardised_rows(as_numbers(table), intercept=True)
        self.indicators = class_indicators(target.values, target.n_classes)
        self.columns = np.arange(table.shape[1])
        self.weights = np.zeros((len(self.indicators), len(self.all_rows)))
        self.fit: _WarmFit | None = None
        self.wide: _WideFit | None = None

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        stay = np.isin(self.columns, columns, kind="table")
        dropped, self.columns = self.columns[~stay], columns
        rows, is_wide = np.append(columns, -1), len(columns) > self.all_rows.shape[1]
        if self.fit:
            self.fit.drop(np.append(stay, True))
            weights = self.fit.solve()
        elif self.wide and is_wide:
            weights = self.wide.without(dropped)[:, columns]
        elif not (self.wide or self._hessian_pays(len(dropped))):
            weights = self._fit_lightly(rows)
        elif is_wide:
            self.wide = _WideFit(self.all_rows[:-1], columns, self.indicators, self.weights)
            weights = self.wide.without(dropped[:0])[:, columns]
        else:
            self.fit = _WarmFit(self.all_rows[rows], self.indicators, self.weights[:, rows])
            weights = self.fit.solve()
        self.weights[:, columns] = weights
        return np.linalg.norm(weights, axis=0)

    def _hessian_pays(self, n_dropped: int) -> bool:
        """It must be tiny, or else stay nearly right and be quicker to read than the table."""
        n_outputs, n_rows = self.indicators.shape
        side = n_outputs * min(len(self.columns), n_rows)
        is_small = side**2 < n_outputs * n_rows * len(self.columns)
        return side <= TINY_HESSIAN or (is_small and 0 < n_dropped <= FEW_DROPPED)

    def _fit_lightly(self, rows: np.ndarray) -> np.ndarray:
        design, start = self.all_rows[rows], self.weights[:, rows]

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            value, gradient = ridge_objective(
                design, self.indicators, point.reshape(1, *start.shape)
            )
            return value[0], gradient.ravel()

        self.weights[:, rows] = minimise_lightly(objective, start.ravel()).reshape(start.shape)
        return self.weights[:, rows[:-1]]


class _WarmFit:
    """A logistic regression that keeps its weights and inverse Hessian from solve to solve."""

    def __init__(self, design: np.ndarray, indicators: np.ndarray, start: np.ndarray) -> None:
        self.design, self.indicators, self.weights = design, indicators, start.ravel()
        self.inverse = np.linalg.inv(ridge_hessian(design, indicators, start))

    def drop(self, stay: np.ndarray) -> None:
        self.design, each_output = self.design[stay], np.tile(stay, len(self.indicators))
        self.weights, self.inverse = drop_weights(self.weights, self.inverse, each_output)

    def solve(self) -> np.ndarray:
        """The best weights, without the intercepts."""
        start = self.weights[None], self.inverse[None]
        [self.weights], [self.inverse] = minimise(self._objective, *start)
        return self.weights.reshape(-1, len(self.design))[:, :-1]

    def _objective(self, points: np.ndarray, _: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = points.reshape(1, -1, len(self.design))
        value, gradient = ridge_objective(self.design, self.indicators, weights)
        return value, gradient.reshape(1, -1)


class _WideFit:
    """A ridge penalty sees the columns only through the rows' Gram matrix. So any n stand-in
    columns with the same Gram matrix give the same fit, however many real ones there are."""

    def __init__(
        self, columns: np.ndarray, left: np.ndarray, indicators: np.ndarray, weights: np.ndarray
    ) -> None:
        self.columns, n_rows, own = columns, columns.shape[1], columns[left]
        # The ones only repeat the free intercept, and with the speck they keep the matrix positive.
        self.gram = own.T @ own + 1 + 1e-11 * len(own) * np.eye(n_rows)
        stand_ins = cholesky(self.gram)
        start = solve_triangular(stand_ins, (weights[:, left] @ own).T, trans="T").T
        design = np.vstack([stand_ins, np.ones(n_rows)])
        self.fit = _WarmFit(design, indicators, np.hstack([start, weights[:, -1:]]))

    def without(self, dropped: np.ndarray) -> np.ndarray:
        """Drop these columns too. The weights returned for dropped columns mean nothing."""
        self.gram -= self.columns[dropped].T @ self.columns[dropped]
        self.fit.design[:-1] = stand_ins = cholesky(self.gram, check_finite=False)
        return (
            solve_triangular(stand_ins, self.fit.solve().T, check_finite=False).T @ self.columns.T
        )
