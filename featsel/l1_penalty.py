"""The L1 and elastic net penalty, and the condition that its best weights meet.

Weights have the shape (outputs, columns + 1). The last one is the intercept, which is free.
"""

from typing import Any

import numpy as np

from featsel.options import check_range

# A fit is finished when no slope is wrong by more than this share of the penalty's strength.
TOLERANCE = 1e-6
# Slopes below this share of the target's scale are lost in rounding.
ROUNDING = 1e-11
# While slopes are wrong by more than this share, a step need not be worked out precisely.
ROUGH = 1e-2
FEW_COLUMNS = 64  # up to here, neither precision nor a whole Gram matrix is worth saving on
FEWEST_NEWCOMERS = 20


class Penalty:
    """alpha · (l1_ratio · Σ|w| + (1 − l1_ratio) · Σw²/2), as scikit-learn defines it."""

    def __init__(self, alpha: float, l1_ratio: float, shape: tuple[int, ...]) -> None:
        self.strength = alpha * (l1_ratio or 1)
        is_penalised = np.ones(shape)
        is_penalised[:, -1] = 0
        self.l1 = alpha * l1_ratio * is_penalised
        self.l2 = alpha * (1 - l1_ratio) * is_penalised

    def value(self, weights: np.ndarray) -> float:
        return float(np.vdot(self.l1, np.abs(weights)) + np.vdot(self.l2, weights**2) / 2)

    def tolerance(self, target_scale: float, polish: bool) -> float:
        """A fit that only casts a vote or earns a held-out loss needs no `polish`: with many
        columns and a small alpha, it may be up to 100 times as loose."""
        is_strict = polish or self.l1.shape[1] <= FEW_COLUMNS
        size = self.strength if is_strict else min(target_scale, 100 * self.strength)
        return max(TOLERANCE * size, ROUNDING * target_scale)


def violation(weights: np.ndarray, slopes: np.ndarray, l1: np.ndarray) -> np.ndarray:
    """How far each weight is from the optimality (KKT) condition; 0 or less if it is met.

    `slopes` is the gradient of everything but the L1 term. At the best weights the L1 term
    cancels the slope of each non-zero weight, and outweighs the slope of each zero one.
    """
    return np.abs(slopes + l1 * np.sign(weights)) - l1 * (weights == 0)


def most_wanted(weights: np.ndarray, violations: np.ndarray) -> np.ndarray:
    """Flags for the zero weights that most want to move: enough to double the others."""
    waiting = np.where(weights == 0, violations, 0)
    room = max(FEWEST_NEWCOMERS, int(np.count_nonzero(weights)))
    # Just under the last to be admitted, so that rounding cannot part a column from its duplicate.
    bar = 0.99 * np.partition(waiting, -room, axis=None)[-room] if waiting.size > room else 0
    return waiting > max(bar, 0)


def check_alpha(alpha: Any) -> None:
    check_range("alpha", alpha, 0, np.inf, open_low=True)
    if alpha == np.inf:
        raise ValueError("alpha must be finite.")


def not_converged(what: str) -> RuntimeError:
    return RuntimeError(
        f"The L1 fit did not converge: {what}. Use a larger alpha, or drop columns that nearly "
        "repeat others."
    )
