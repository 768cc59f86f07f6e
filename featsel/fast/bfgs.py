"""Minimising many smooth, convex functions at once, by BFGS.

BFGS is Newton's method with an inverse Hessian that each step corrects (Nocedal and Wright,
*Numerical Optimization*, chapter 6). SciPy's takes one problem at a time.
"""

from collections.abc import Callable

import numpy as np

# Takes points, one to a row, and which of the problems they belong to; gives values and gradients.
type Objective = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

NEWTON_DECREMENT = 1e-8  # a full step that promises less than this changes no ranking
MAX_BFGS_STEPS = 500  # a cold start on separable classes takes about a hundred


def minimise_by_bfgs(
    objective: Objective,
    points: np.ndarray,
    inverses: np.ndarray,
    tolerance: float = NEWTON_DECREMENT,
) -> tuple[np.ndarray, np.ndarray]:
    """The minima, and the inverse Hessians there, from starting guesses of both.

    It writes over `inverses`.
    """
    minima, final_inverses = np.empty_like(points), np.empty_like(inverses)
    unsolved = np.arange(len(points))
    values, gradients = objective(points, unsolved)
    for _ in range(MAX_BFGS_STEPS):
        steps = -_times(inverses, gradients)
        solved = -np.vecdot(gradients, steps) < tolerance
        if solved.all() and len(solved) == len(minima):  # together, so nothing need be copied
            return points + steps, inverses
        if solved.any():
            minima[unsolved[solved]] = points[solved] + steps[solved]
            final_inverses[unsolved[solved]] = inverses[solved]
            if solved.all():
                return minima, final_inverses
            state = unsolved, points, values, gradients, inverses, steps
            unsolved, points, values, gradients, inverses, steps = (a[~solved] for a in state)

        new_values, new_gradients = objective(points + steps, unsolved)
        while (too_far := new_values > values * (1 + 1e-12)).any():
            steps[too_far] /= 2
            retry = objective(points[too_far] + steps[too_far], unsolved[too_far])
            new_values[too_far], new_gradients[too_far] = retry
        inverses += _bfgs_update(inverses, steps, new_gradients - gradients)
        points, values, gradients = points + steps, new_values, new_gradients
    raise RuntimeError(f"The logistic fit did not converge in {MAX_BFGS_STEPS} steps.")


def _bfgs_update(inverses: np.ndarray, steps: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """What each inverse Hessian lacks, if it is to turn the gradient's change into the step."""
    predicted, curvature = _times(inverses, changes), np.vecdot(steps, changes)[:, None]
    stretch = (1 + np.vecdot(changes, predicted)[:, None] / curvature) / 2
    partners = (stretch * steps - predicted) / curvature
    return np.stack([steps, partners], axis=2) @ np.stack([partners, steps], axis=1)


def _times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return (matrices @ vectors[:, :, None])[:, :, 0]
