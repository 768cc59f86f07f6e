"""Basis expansion: the shapes that an effect can take. A term is a few basis functions.

Numbers are replaced by their ranks first, so that neither units, skew nor outliers matter.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from featsel.core.scaling import standardise
from featsel.core.target import class_indicators
from featsel.fast.ranks import dense_ranks

LINE, AS_MEASURED = 1, 0  # the sizes of a linear term in the ranks, and in the values
CURVE_SIZES = (2, 4, 8, 16)  # from a parabola to about eight periods
MAX_CATEGORIES = 60  # rarer ones count as one, since each costs the test a degree of freedom


class Term(NamedTuple):
    """The effect of one feature, or of two or three together, with `size` functions of each."""

    features: tuple[int, ...]
    size: int


def normal_scores(levels: np.ndarray) -> np.ndarray:
    """Each value moved to where it would be if the values were normally distributed."""
    return ndtri(_unit_ranks(np.bincount(levels)))[levels]


def max_categories(n_samples: int) -> int:
    return min(MAX_CATEGORIES, max(8, n_samples // 10))


class BasisExpansion:
    """Builds terms for one table. Every array has a row for each function or feature."""

    def __init__(self, values: np.ndarray, is_categorical: np.ndarray) -> None:
        self.values, self.is_categorical = values.T, is_categorical
        self.n_features, self.n_samples = self.values.shape
        self.levels = dense_ranks(self.values)  # 0 for a missing value
        for j in np.flatnonzero(is_categorical):  # by frequency, so that spelling never matters
            places = np.argsort(np.argsort(-np.bincount(self.levels[j]), kind="stable"))
            self.levels[j] = 1 + np.minimum(places, max_categories(self.n_samples))[self.levels[j]]
        self.n_values = self.levels.max(axis=1, initial=0) + (self.levels == 0).any(axis=1)
        self.lines = standardise(
            np.reshape([*map(normal_scores, self.levels)], self.values.shape).T
        )

    @cached_property
    def is_skewed(self) -> np.ndarray:
        """Whether a feature's values, as measured, are far from its normal scores."""
        measured = np.vstack([self._as_measured(j) for j in range(self.n_features)])
        return np.vecdot(measured, self.lines) < 0.95 * self.n_samples

    def of(self, term: Term) -> np.ndarray:
        if len(term.features) > 1:
            return reduce(all_products, (self._factor(j, term.size) for j in term.features))
        [feature] = term.features
        if term.size == AS_MEASURED:
            return self._as_measured(feature)
        if term.size == LINE:
            return self.lines[[feature]]
        return self.curve(feature, None if term.size == CURVE_SIZES[-1] else term.size)

    def curve(self, feature: int, size: int | None = None) -> np.ndarray:
        """A line, a parabola, then ever shorter cosines; or an indicator for each category."""
        return self._expand(feature, _indicators if self.is_categorical[feature] else _curve, size)

    def cosines(self, feature: int, size: int = 4) -> np.ndarray:
        """The first few cosines alone. They are bounded, so their products have no wild values."""
        if self.is_categorical[feature] or self.n_values[feature] <= 5:  # any basis spans the same
            return self.curve(feature, size)
        return self._expand(feature, _cosines, size)

    def _expand(self, feature: int, functions: Callable, size: int | None) -> np.ndarray:
        levels = self.levels[feature]
        return _at_levels(functions, np.bincount(levels).tobytes())[:size].take(levels, 1)

    def _factor(self, feature: int, size: int) -> np.ndarray:
        return self._as_measured(feature) if size == AS_MEASURED else self.cosines(feature, size)

    def _as_measured(self, feature: int) -> np.ndarray:
        values = self.values[feature]
        if self.is_categorical[feature] or self.n_values[feature] < 3:
            return self.lines[[feature]]
        if (is_missing := np.isnan(values)).any():
            values = np.where(is_missing, np.nanmedian(values), values)
        return standardise(values[:, None])


def all_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[:, None, :] * second[None, :, :]).reshape(-1, first.shape[1])


@lru_cache(maxsize=128)  # all features without ties share one entry
def _at_levels(functions: Callable, counts_as_bytes: bytes) -> np.ndarray:
    """The functions' value at each level, made orthonormal by a QR factorisation."""
    counts = np.frombuffer(counts_as_bytes, dtype=np.intp)
    is_present, rows = counts > 0, functions(_unit_ranks(counts))
    rows = rows[:, is_present]
    rows = np.vstack([np.ones(rows.shape[1]), rows[rows.any(axis=1)]])
    weights = np.sqrt(counts[is_present] / counts.sum())
    orthonormal = np.linalg.qr((rows * weights).T)[0].T[1:]
    values = np.zeros((len(orthonormal), len(counts)))
    values[:, is_present] = orthonormal / weights
    return values


def _unit_ranks(counts: np.ndarray) -> np.ndarray:
    """Each level's mid-rank, scaled to lie between 0 and 1. Missing values take the middle."""
    known = counts[1:]
    return np.append(0.5, (np.cumsum(known) - known / 2) / max(known.sum(), 1))


def _indicators(ranks: np.ndarray) -> np.ndarray:
    return class_indicators(np.arange(len(ranks)), len(ranks))


def _cosines(ranks: np.ndarray, count: int = 4) -> np.ndarray:
    cosines = np.cos(np.pi * np.arange(1, count + 1)[:, None] * ranks)
    return np.vstack(
        [cosines[:1], np.arange(len(ranks)) == 0, cosines[1:]]
    )  # second: is it missing?


def _curve(ranks: np.ndarray) -> np.ndarray:
    line, cosines = ndtri(ranks), _cosines(ranks, CURVE_SIZES[-1] - 2)
    return np.vstack([line, cosines[1], line**2, cosines[:1], cosines[2:]])
