"""The exact lasso path of a regression, followed from knot to knot.

While the same columns are in the model, their weights are straight lines in alpha. A knot is an
alpha at which a column enters or leaves, and the distance to the next one has a formula.
"""

import numpy as np

from featsel.compiling import compiled
from featsel.l1_active import ActiveColumns
from featsel.l1_penalty import ROUNDING, not_converged
from featsel.long_work import with_progress
from featsel.selection import TIE

MOST_KNOTS_PER_COLUMN = 50


def follow_knots(columns: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The knots' alphas, down to 0, and the weights at each, for centred columns and amounts."""
    active = ActiveColumns(columns)
    covariances = columns @ amounts / len(amounts)
    pulls = covariances  # each column's covariance with the residual
    weights = np.zeros(len(columns))
    is_barred = np.zeros(len(columns), dtype=bool)  # in the model, or a repeat of what is
    alpha, scale = float(np.abs(pulls).max()), np.sqrt(amounts @ amounts / len(amounts))
    knots = {alpha: weights}
    for _ in with_progress(range(MOST_KNOTS_PER_COLUMN * len(columns)), "Knots"):
        growth, fall = active.rates()
        distance, j = _next_knot(alpha, pulls, fall, weights, growth, active.signs, is_barred)
        if alpha - distance <= ROUNDING * scale:
            distance = alpha
        alpha -= distance
        weights, pulls = weights + distance * growth, pulls - distance * fall
        knots[alpha] = weights
        if alpha == 0:
            # At alpha 0 the optimality condition is that no column has any pull left.
            pulls = covariances - active.covariances(weights @ active.described)
            if np.abs(pulls).max() > 1e-5 * scale:
                raise not_converged("rounding errors built up along the path")
            return np.array(list(knots)), np.array(list(knots.values()))
        if active.signs[j]:
            active.remove(j)
            weights[j], is_barred = 0, active.signs != 0
        else:
            active.add(j, 1.0 if pulls[j] > 0 else -1.0, fall[j])
            is_barred[j] = True
    raise not_converged("the path has too many knots")


@compiled
def _next_knot(
    alpha: float,
    pulls: np.ndarray,
    fall: np.ndarray,
    weights: np.ndarray,
    growth: np.ndarray,
    signs: np.ndarray,
    is_barred: np.ndarray,
) -> tuple[float, int]:
    """How far alpha must fall until a weight reaches 0 or a pull reaches alpha, and whose."""
    nearest, first = alpha, 0
    for j in range(len(pulls)):
        # The pull meets +alpha or −alpha, whichever side it would end on at alpha 0.
        side = 1.0 if pulls[j] > alpha * fall[j] else -1.0
        gap, closing = alpha - side * pulls[j], 1 - side * fall[j]
        if is_barred[j]:
            gap, closing = signs[j] * weights[j], -signs[j] * growth[j]
        if closing > TIE:
            distance = gap / closing if gap > TIE * alpha * closing else 0.0
            if distance < nearest - TIE * alpha:
                nearest, first = distance, j
    return nearest, first
