"""Logistic regression with a ridge penalty, for the searches, RFE, the relaxed lasso and `select`.

The objective is the summed log loss plus half the squared weights: scikit-learn's, by default.
A design's last row is all ones, and its weight, the intercept, is not penalised.
"""

import numpy as np
from scipy.optimize import minimize

from featsel.fast.bfgs import NEWTON_DECREMENT, minimise_by_bfgs
from featsel.fast.log_loss import log_loss, softmax_hessian


def ridge_objective(
    design: np.ndarray, indicators: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The objective and its gradient, for weights of shape (fits, outputs, design's rows)."""
    loss, probabilities = log_loss(stacked_product(weights, design), indicators)
    gradient = stacked_product(probabilities - indicators, design.T)
    gradient[..., :-1] += weights[..., :-1]
    return loss + (weights[..., :-1] ** 2).sum(axis=(1, 2)) / 2, gradient


def ridge_hessian(design: np.ndarray, indicators: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The objective's second derivatives at one set of weights, flattened output by output."""
    outputs, features = np.divmod(np.arange(weights.size), len(design))
    hessian = softmax_hessian(design[features], outputs, log_loss(weights @ design, indicators)[1])
    # Raising all the intercepts alike changes nothing, so a small entry keeps this invertible.
    hessian.flat[:: len(hessian) + 1] += np.where(features < len(design) - 1, 1, 1e-3)
    return hessian


def stacked_product(weights: np.ndarray, design: np.ndarray) -> np.ndarray:
    """weights @ design. BLAS is quicker with one product for many rows, and one each for a few."""
    flat = weights.reshape(-1, len(design))
    return ((flat if len(flat) > 5 else flat[:, None]) @ design).reshape(*weights.shape[:2], -1)


class RidgeLogistic:
    """One model. It keeps its weights and inverse Hessian, as a warm start for its next fit."""

    def __init__(self, design: np.ndarray, indicators: np.ndarray, start: np.ndarray | None = None):
        self.design, self.indicators = design, indicators
        self.weights = np.zeros((len(indicators), len(design))) if start is None else start
        self.inverse_hessian: np.ndarray | None = None

    def fit(self, tolerance: float = NEWTON_DECREMENT) -> np.ndarray:
        """The best weights, by BFGS from the exact Hessian."""
        if self.inverse_hessian is None:
            hessian = ridge_hessian(self.design, self.indicators, self.weights)
            self.inverse_hessian = np.linalg.inv(hessian)
        [weights], [self.inverse_hessian] = minimise_by_bfgs(
            self._objective, self.weights.reshape(1, -1), self.inverse_hessian[None], tolerance
        )
        self.weights = weights.reshape(self.weights.shape)
        return self.weights

    def fit_without_hessian(self) -> np.ndarray:
        """The same by SciPy's L-BFGS, for so many weights that a Hessian would cost more."""

        def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
            [value], [gradient] = self._objective(point[None])
            return value, gradient

        accuracy = {"ftol": 1e-14, "gtol": 1e-5}  # as close to the minimum as BFGS comes
        found = minimize(
            objective, self.weights.ravel(), method="L-BFGS-B", jac=True, options=accuracy
        )
        self.weights = found.x.reshape(self.weights.shape)
        return self.weights

    def _objective(self, points: np.ndarray, *_: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = points.reshape(1, *self.weights.shape)
        value, gradient = ridge_objective(self.design, self.indicators, weights)
        return value, gradient.reshape(1, -1)
