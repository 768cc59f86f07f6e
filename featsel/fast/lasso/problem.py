"""What both L1 solvers share: the penalty, the optimality condition and the working set."""

from abc import ABC, abstractmethod

import numpy as np

# How far the optimality condition may be from holding, as a share of the penalty strength:
TIGHT_TOLERANCE = 1e-8  # for weights that a user sees, so that those which should tie do
LOOSE_TOLERANCE = 1e-5  # for fits that only cast a vote or earn a held-out loss
ROUGH_TOLERANCE = 1e-2  # for steps on the way, while the working set is still changing
GRADIENT_ROUNDING = 1e-11  # of the target's scale. No fit can be asked for less
MIN_ENTERING = 20  # letting fewer features in at a time only adds passes over the table


class L1Problem(ABC):
    """Mean loss + alpha · (l1_ratio · Σ|w| + (1 − l1_ratio) · Σw²/2), as scikit-learn has it."""

    scale: float  # of the target, and so of the loss's gradient
    null_weights: np.ndarray  # the best that use no feature

    def __init__(self, design: np.ndarray, outputs: np.ndarray, l1_ratio: float) -> None:
        self.design, self.outputs, self.l1_ratio = design, outputs, l1_ratio
        self.n_samples = design.shape[1]
        self.is_penalised = np.ones((len(outputs), len(design)))
        self.is_penalised[:, -1] = 0

    @abstractmethod
    def fit(
        self, alpha: float, start: np.ndarray, tolerance: float = TIGHT_TOLERANCE
    ) -> np.ndarray:
        """The best weights, from a warm start."""

    @abstractmethod
    def refit(self, support: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The flagged features' weights with no L1 term, and only a light ridge (alpha = 1)."""

    @staticmethod
    @abstractmethod
    def loss(predictions: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean loss of linear predictions, and each sample's error: fitted minus observed."""

    def prepare_for_path(self) -> None:  # noqa: B027
        """Do at once any work that a whole path of fits is sure to need."""

    def errors(self, weights: np.ndarray) -> np.ndarray:
        return self.loss(weights @ self.design, self.outputs)[1]

    def penalties(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """The strength of the L1 term and of the ridge term, for each weight."""
        l1, l2 = alpha * self.l1_ratio, alpha * (1 - self.l1_ratio)
        return l1 * self.is_penalised, l2 * self.is_penalised

    def max_violation(self, alpha: float, tolerance: float) -> float:
        return max(tolerance * alpha * self.l1_ratio, GRADIENT_ROUNDING * self.scale)


def kkt_violation(weights: np.ndarray, gradient: np.ndarray, l1: np.ndarray) -> np.ndarray:
    """How far each weight is from the optimality (KKT) condition; 0 or less if it is met.

    `gradient` is that of everything but the L1 term. At the best weights the L1 term cancels the
    gradient of each non-zero weight, and outweighs that of each zero one.
    """
    return np.abs(gradient + l1 * np.sign(weights)) - l1 * (weights == 0)


def worst_violators(weights: np.ndarray, violations: np.ndarray) -> np.ndarray:
    """Flags for the zero weights that should join the working set: enough to double it.

    The growing working set is that of Blitz (Johnson and Guestrin, 2015) and skglm.
    """
    waiting = np.where(weights == 0, violations, 0)
    room = max(MIN_ENTERING, int(np.count_nonzero(weights)))
    # Just under the last to be admitted, so that rounding cannot part a feature from its duplicate.
    cutoff = 0.99 * np.partition(waiting, -room, axis=None)[-room] if waiting.size > room else 0
    return waiting > max(cutoff, 0)


def not_converged(what: str) -> RuntimeError:
    return RuntimeError(
        f"The L1 fit did not converge: {what}. Use a larger alpha, or drop features that nearly "
        "repeat others."
    )
