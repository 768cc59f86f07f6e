"""Minimising a quadratic plus an L1 term, which every L1 fit comes down to.

Moving one weight at a time is quickest, until near copies make it crawl. Linear solves then finish.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from featsel.l1_descent import HAIR, descend
from featsel.l1_penalty import not_converged, violation

MOST_SWEEPS = 200
MOST_SOLVES_PER_WEIGHT = 50
BOLD_SOLVES = 10
DAMPING = 1e-13  # keeps the equations solvable when columns repeat or outnumber the rows
POLISH = 1e-3  # of the tolerance: so fine that weights which should tie do


def minimise_quadratic(
    hessian: np.ndarray,
    slopes: np.ndarray,
    l1: np.ndarray,
    start: np.ndarray,
    tolerance: float,
    polish: bool,
) -> np.ndarray:
    """Minimise Σ l1·|w| plus the quadratic that has these slopes at `start`.

    Weights that a user will see are worth a `polish` beyond the tolerance.
    """
    weights, slopes = start.copy(), slopes.copy()
    goal = POLISH * tolerance if polish else tolerance
    if descend(hessian, slopes, l1, weights, tolerance, goal, MOST_SWEEPS):
        return weights
    return _solve_by_signs(hessian, slopes, l1, weights, tolerance)


def _solve_by_signs(
    hessian: np.ndarray, slopes: np.ndarray, l1: np.ndarray, start: np.ndarray, tolerance: float
) -> np.ndarray:
    """Once the weights' signs are known, |w| is linear and one linear solve gives the answer. So
    guess the signs, solve, and mend the guess until the optimality condition holds."""
    weights, signs, is_free = start.copy(), np.sign(start), l1 == 0
    damped = hessian.copy()
    diagonal = damped.ravel()[:: len(start) + 1]
    diagonal += DAMPING * diagonal.sum()
    slopes_now = slopes
    for n_solves in range(MOST_SOLVES_PER_WEIGHT * len(start)):
        signs[is_free] = 0
        active = np.logical_or(signs, is_free).nonzero()[0]
        pull = (slopes_now + l1 * signs)[active]
        curvature = damped.take(active, 0).take(active, 1)
        step = np.zeros(len(start))
        step[active] = -dposv(curvature.T, pull, lower=True, overwrite_a=True)[1]  # by Cholesky
        leaving = ((weights + step) * signs < 0).nonzero()[0]
        if not len(leaving):
            weights += step
        elif n_solves >= BOLD_SOLVES:
            # Dropping all that cross zero is quick but can go in circles. Stopping where the
            # first one reaches zero always goes downhill.
            reach = -weights[leaving] / step[leaving]
            weights += reach.min() * step
            leaving = leaving[reach <= reach.min()]
        weights[leaving] = signs[leaving] = 0
        slopes_now = slopes + hessian @ (weights - start)
        if not len(leaving):
            violations = violation(weights, slopes_now, l1)
            if violations.max() <= tolerance:
                return np.where(np.abs(weights) * diagonal > HAIR * tolerance, weights, 0.0)
            entering = _newcomers(weights, slopes_now, violations, tolerance)
            signs[entering] = -np.sign(slopes_now[entering])
    raise not_converged("the weights' signs did not settle")


def _newcomers(
    weights: np.ndarray, slopes: np.ndarray, violations: np.ndarray, tolerance: float
) -> np.ndarray:
    """The zero weights that should move. Of those with tied slopes, only the earliest."""
    waiting = ((weights == 0) & (violations > tolerance)).nonzero()[0]
    if len(waiting) < 2:
        return waiting
    steepness = np.abs(slopes[waiting])
    order = steepness.argsort()
    is_new_level = np.ones(len(order), dtype=bool)
    is_new_level[1:] = steepness[order[1:]] - steepness[order[:-1]] > tolerance
    return np.minimum.reduceat(waiting[order], is_new_level.nonzero()[0])
