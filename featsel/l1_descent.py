"""Coordinate descent: move one weight to its best value, then the next, round and round."""

import math

import numpy as np

from featsel.compiling import compiled
from featsel.l1_penalty import violation

HAIR = 1e-4  # of the tolerance: a weight that rounding left this near to zero is not selected
# Correlated columns creep one way for many sweeps, so each sweep overshoots a little more.
OVERSHOOT_PER_SWEEP, MOST_OVERSHOOT = 0.03, 0.6
SCRAMBLED_SWEEPS = 12  # columns with a common factor settle far sooner in a changing order
TWIN = 0.999  # a squared correlation above which two columns would split a weight, and crawl

_violation = compiled(violation)


@compiled
def descend(
    hessian: np.ndarray,
    slopes: np.ndarray,
    l1: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
    goal: float,
    most_sweeps: int,
) -> bool:
    """Update `weights` and `slopes` in place, and say whether they became optimal: no zero weight
    is wrong by more than `tolerance`, and no other by more than `goal`.

    Of twin columns only one is let in. If the other still wants to move, the answer is no.
    """
    for sweep in range(most_sweeps):
        has_moved = is_twin_waiting = False
        overshoot = min(sweep * OVERSHOOT_PER_SWEEP, MOST_OVERSHOOT)
        stride = _stride(sweep, len(weights)) if sweep < SCRAMBLED_SWEEPS else 1
        for place in range(len(weights)):
            j = place * stride % len(weights)
            weight, is_out = weights[j], weights[j] == 0 and l1[j] > 0
            if _violation(weight, slopes[j], l1[j]) <= (tolerance if is_out else goal):
                continue
            if is_out and _has_twin(hessian, weights, j):
                is_twin_waiting = True
                continue
            pull = hessian[j, j] * weight - slopes[j]
            left = abs(pull) - l1[j]  # soft thresholding: the penalty takes its share first
            best = np.sign(pull) * left / hessian[j, j] if left > HAIR * tolerance else 0.0
            further = best + overshoot * (best - weight)
            weights[j] = further if best * weight > 0 and best * further > 0 else best
            change, curvatures, has_moved = weights[j] - weight, hessian[j], True
            for other in range(len(weights)):
                slopes[other] += change * curvatures[other]
        if not has_moved:
            return not is_twin_waiting
    return False


@compiled
def _stride(sweep: int, n_weights: int) -> int:
    """A different step for each sweep, which reaches every weight before it comes round again."""
    stride = 1 + int(n_weights * (sweep * 0.618 % 1))  # the golden ratio spreads them out
    while math.gcd(stride, n_weights) > 1:
        stride += 1
    return stride


@compiled
def _has_twin(hessian: np.ndarray, weights: np.ndarray, j: int) -> bool:
    """Whether column j nearly repeats one that is earlier or in use."""
    for other in range(len(weights)):
        is_twin = hessian[j, other] ** 2 > TWIN * hessian[j, j] * hessian[other, other]
        if is_twin and (other < j or weights[other] != 0):
            return True
    return False
