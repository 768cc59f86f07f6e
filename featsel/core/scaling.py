"""Standardised features, so that no answer depends on a feature's units.

A *design* is the transposed design matrix, with the shape (features, samples).
"""

import numpy as np

CACHE_CELLS = 2**16  # work on this many floats at a time stays in the processor's cache


def standardise(
    values: np.ndarray, rows: np.ndarray | None = None, intercept: bool = False
) -> np.ndarray:
    """A design in which each feature has mean 0 and standard deviation 1 (ddof 0).

    With `rows`, the mean and deviation come from those rows alone, as they must when the others
    are held out. A feature that is constant there becomes 0. An intercept is a last row of ones.
    """
    n_samples, n_features = values.shape
    design = np.empty((n_features + intercept, n_samples))
    design[n_features:] = 1
    shares = np.ones(n_samples) if rows is None else np.bincount(rows, minlength=n_samples)
    shares = shares / shares.sum()
    step = max(8, CACHE_CELLS // n_samples)
    with np.errstate():
        np.setbufsize(16)  # or NumPy copies rows into a buffer to broadcast, which takes as long
        for start in range(0, n_features, step):
            features = values.T[start : start + step]
            block = design[start : start + len(features)]
            # Subtracting one value first is exact for a constant feature, where the mean is not.
            np.subtract(features, features[:, 0 if rows is None else rows[0], None], out=block)
            block -= (block @ shares)[:, None]
            variance = np.vecdot(block, block) / n_samples if rows is None else block**2 @ shares
            block *= divide_or_zero(1.0, np.sqrt(variance))[:, None]
    return design


def divide_or_zero(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """top / bottom, and 0 where bottom is 0: a feature with no spread has nothing to give."""
    return top / np.where(bottom != 0, bottom, np.inf)
