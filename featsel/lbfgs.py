"""Minimising one smooth, convex function of so many weights that its Hessian is too big to keep.

The last few steps, and how the gradient changed over each, stand in for it (L-BFGS).
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

Record: TypeAlias = tuple[np.ndarray, np.ndarray, float]  # a step, the change, and their product

MEMORY = 10
TOLERANCE = 1e-9  # finer than with a Hessian, because this estimate of what is left runs low
MOST_STEPS = 10_000


def minimise_lightly(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], point: np.ndarray
) -> np.ndarray:
    """The minimum, from a starting guess. `objective` gives the value and the gradient."""
    value, gradient = objective(point)
    memory: deque[Record] = deque(maxlen=MEMORY)
    for _ in range(MOST_STEPS):
        step = _newton_step(gradient, memory)
        if -gradient.dot(step) < TOLERANCE:
            return point + step
        while (reached := objective(point + step))[0] > value * (1 + 1e-12):
            step /= 2
        change = reached[1] - gradient
        memory.append((step, change, step.dot(change)))
        point, (value, gradient) = point + step, reached
    raise RuntimeError(f"The logistic fit did not converge in {MOST_STEPS} steps.")


def _newton_step(gradient: np.ndarray, memory: Sequence[Record]) -> np.ndarray:
    """Express the gradient in remembered changes, whose steps are known, and scale what is left."""
    if not memory:
        return -gradient / max(float(np.linalg.norm(gradient)), 1)
    result, shares = -gradient, []
    for step, change, curvature in reversed(memory):
        shares.append(step.dot(result) / curvature)
        result -= shares[-1] * change
    _, change, curvature = memory[-1]
    result *= curvature / change.dot(change)
    for step, change, curvature in memory:
        result += (shares.pop() - change.dot(result) / curvature) * step
    return result
