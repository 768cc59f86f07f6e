"""Basis expansion: a few functions of each feature, in which a linear model can follow a curve."""

import numpy as np

from featsel.core.scaling import standardise


def expand(values: np.ndarray, is_categorical: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A standardised design of basis functions, and the feature that each of its rows comes from.

    A number gives its value, its rank, and a step at each quartile. A category gives an indicator,
    and so does being missing. A feature's functions can be collinear, and a constant has none.
    """
    expanded = [
        _indicators(feature) if categorical else _curves(feature)
        for feature, categorical in zip(values.T, is_categorical, strict=True)
    ]
    design = standardise(np.concatenate(expanded).T)
    feature_of = np.repeat(range(len(expanded)), [len(own) for own in expanded])
    varies = design.any(axis=1)
    return design[varies], feature_of[varies]


def _indicators(codes: np.ndarray) -> np.ndarray:
    codes = np.nan_to_num(codes, nan=-1)
    return codes == np.unique(codes)[:, None]


def _curves(feature: np.ndarray) -> np.ndarray:
    is_missing = np.isnan(feature)
    ordered = np.sort(feature[~is_missing])
    if not len(ordered) or (ordered[0] == ordered[-1]):
        return is_missing[None]
    value = np.where(is_missing, ordered[len(ordered) // 2], feature)
    if np.isin(ordered, ordered[[0, -1]]).all():  # every function of two values is a line
        return np.array([value, is_missing])
    rank = ordered.searchsorted(value) + ordered.searchsorted(value, "right")
    quartiles = np.unique(ordered[len(ordered) * np.arange(1, 4) // 4])
    return np.array([value, rank, *(value > quartiles[:, None]), is_missing])
