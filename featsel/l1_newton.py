"""Minimising loss + penalty at one alpha, by Newton's method on the few weights that matter."""

import numpy as np

from featsel.l1_losses import Loss
from featsel.l1_penalty import ROUGH, Penalty, most_wanted, not_converged, violation
from featsel.l1_quadratic import minimise_quadratic
from featsel.long_work import with_progress

MOST_NEWTON_STEPS = 200
MOST_HALVINGS = 60


def empty_model(design: np.ndarray, loss: Loss) -> np.ndarray:
    """The best weights that use no column."""
    weights = np.zeros((len(loss.targets), len(design)))
    weights[:, -1] = loss.best_intercepts()
    return weights


def minimise(
    design: np.ndarray, loss: Loss, penalty: Penalty, weights: np.ndarray, polish: bool = True
) -> np.ndarray:
    """Proximal Newton: from `weights`, replace the loss by a quadratic, solve that, and repeat."""
    tolerance = penalty.tolerance(loss.scale, polish)
    value, errors = loss.measure(weights @ design)
    objective = value + penalty.value(weights)
    for _ in with_progress(range(MOST_NEWTON_STEPS), "Newton steps"):
        slopes = errors @ design.T / design.shape[1] + penalty.l2 * weights
        violations = violation(weights, slopes, penalty.l1)
        if (worst := violations.max()) <= tolerance:
            return weights
        is_rough = worst > ROUGH * penalty.strength
        goal = worst / 1000 if is_rough else tolerance / 2
        is_working = (weights != 0) | most_wanted(weights, violations)
        is_working[:, -1] = True
        working = owners, positions = is_working.nonzero()
        # Every other weight is zero, so the step reads only these columns.
        columns, is_owner = design.take(positions, 0), owners == np.arange(len(weights))[:, None]
        hessian = loss.hessian(columns, owners, errors)
        hessian.flat[:: len(hessian) + 1] += penalty.l2[working]
        quadratic = hessian, slopes[working], penalty.l1[working], weights[working]
        trial = weights.copy()
        trial[working] = minimise_quadratic(*quadratic, goal, polish and not is_rough)
        # Far from the answer the quadratic can overshoot, so go back halfway until it is no worse.
        for _ in range(MOST_HALVINGS):
            value, errors = loss.measure((trial[working] * is_owner) @ columns)
            reached = value + penalty.value(trial)
            if reached <= objective + 1e-12 * loss.scale**2:
                break
            trial = (trial + weights) / 2
        weights, objective = trial, reached
    raise not_converged(f"{MOST_NEWTON_STEPS} Newton steps were not enough")
