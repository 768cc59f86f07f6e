"""The default models for scoring subsets: ridge regression and a forest. One suits most tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.linalg.lapack import sposv

from featsel.core.folds import Fold
from featsel.core.scaling import divide_or_zero, standardise
from featsel.core.target import Target, class_indicators
from featsel.core.types import Scoring
from featsel.evaluation.evaluators import Evaluator
from featsel.fast.extra_trees import Training, byte_codes, extra_trees

N_TREES = 30  # with fewer, the trees' own randomness drowns the differences between subsets
MAX_DRAWN = 30  # features at a split in regression. More add time, and little accuracy
MAX_ONE_HOT = 30  # categories of a feature that the linear model gets a weight for
MAX_DEVIATIONS = 6  # a linear model would follow an outlier anywhere, so values are clipped


class Encoded:
    """A table as the default models need it. Nothing here looks at the target."""

    def __init__(self, values: np.ndarray, is_categorical: np.ndarray) -> None:
        self.is_categorical = is_categorical
        self.codes = byte_codes(values, self.is_categorical)
        is_missing, extra, owners = np.isnan(values), [], []
        for j in np.flatnonzero(self.is_categorical | is_missing.any(axis=0)):
            codes = self.codes[j] if self.is_categorical[j] else is_missing[:, j] * 1
            counts = np.bincount(codes)
            common = np.argsort(-counts, kind="stable")[
                : min(MAX_ONE_HOT, np.count_nonzero(counts))
            ]
            extra.append(class_indicators(codes, len(counts))[common].T)
            owners += [j] * len(common)
        numbers = values[:, ~self.is_categorical] if self.is_categorical.any() else values
        if is_missing.any():
            numbers = (
                pd.DataFrame(numbers).pipe(lambda X: X.fillna(X.median()).fillna(0)).to_numpy()
            )
        self.numbers = np.hstack([numbers, *extra]) if extra else numbers
        self.owners = np.concatenate([np.flatnonzero(~self.is_categorical), owners]).astype(int)


class RidgeAndForest(Evaluator):
    """Both models count the classes equally. `effort` multiplies the number of trees."""

    names = ("linear", "forest")

    def __init__(
        self,
        table: Encoded,
        target: Target,
        fold: Fold,
        scoring: Scoring = None,
        seed: int = 0,
        effort: int = 1,
    ) -> None:
        super().__init__(target, fold, scoring)
        rows, y = np.concatenate([self.train, self.test]), target.values[self.train]
        self.table, self.n_classes, self.n_trees = table, target.n_classes, effort * N_TREES
        self.codes, self.seed = table.codes.take(rows, 1), seed + int(self.train.sum())
        weights = np.ones(len(y)) if target.weights is None else target.weights[self.train]
        weights = weights / (np.bincount(y, weights)[y] if self.n_classes else 1)
        weights *= len(y) / weights.sum()
        outputs = class_indicators(y, self.n_classes).T if self.n_classes else y[:, None]
        self.mean, self.root_weights = (
            weights @ outputs / len(y),
            np.sqrt(weights, dtype=np.float32),
        )
        self.spread = outputs.std() or 1.0  # single precision cannot hold every unit
        self.centred = ((outputs - self.mean) / self.spread * self.root_weights[:, None]).astype(
            np.float32
        )
        classes = y if self.n_classes > 2 else np.zeros(len(y))
        values = weights if self.n_classes > 2 else weights * (y - self.mean[-1])
        self.training = Training(classes.astype(np.uint32), values, weights)
        design = standardise(table.numbers, self.train).astype(np.float32).take(rows, 1)
        self.design = np.clip(design, -MAX_DEVIATIONS, MAX_DEVIATIONS, out=design)
        self.design -= (design[:, : len(y)] @ weights.astype(np.float32) / len(y))[:, None]

    def fit(self, features: np.ndarray) -> Callable[[], np.ndarray]:
        """An importance is a share of what the ridge explains, plus one of the forest's gains."""
        importances, predictions = zip(self._ridge(features), self._forest(features), strict=True)
        self.record(features, list(predictions))
        return lambda: np.sum([divide_or_zero(own, own.sum()) for own in importances], axis=0)

    def _ridge(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ridge regression on the target, or on the classes' indicators."""
        is_used = np.isin(self.table.owners, features)
        train, test = np.hsplit(self.design[is_used], [len(self.train)])
        train = train * self.root_weights
        weights = ridge_weights(train, self.centred)
        # A weight times its feature's covariance with the target is its part of what the fit
        # explains. By weights alone, noise would outrank correlated features, which share theirs.
        parts = np.abs(weights * (train @ self.centred), dtype=float).sum(axis=1)
        explained = np.bincount(self.table.owners[is_used], parts)[features]
        return explained, self.mean + self.spread * (test.T @ weights).astype(float)

    def _forest(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n_drawn = max(
            np.sqrt(len(features)), 0 if self.n_classes else min(len(features) / 3, MAX_DRAWN)
        )
        table = self.codes[features], self.table.is_categorical[features]
        rng = np.random.default_rng(self.seed)
        gains, predicted = extra_trees(
            *table, self.training, self.n_trees, int(np.ceil(n_drawn)), rng
        )
        if self.n_classes > 2:  # the last classes may have no training sample
            return gains, np.pad(predicted, [(0, 0), (0, self.n_classes - predicted.shape[1])])
        return gains, self.mean + predicted * ([-1, 1] if self.n_classes else 1)


def ridge_weights(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Weights under the penalty p · (1 − R²) / R², which is best if all features matter alike.

    R² is the adjusted one of a lightly penalised fit, or 2/3 if there are too few samples for that.
    """
    (p, n), noise_to_signal = design.shape, 0.5
    gram = design.T @ design if p > n else design @ design.T

    def fit(penalty: float) -> np.ndarray:
        # Single precision leaves errors of about this size, which the penalty must outweigh.
        penalised = gram + np.eye(len(gram), dtype=np.float32) * np.float32(
            max(penalty, 1e-5 * n * p**0.5)
        )
        solved = sposv(penalised.T, y if p > n else design @ y, overwrite_a=True)[1]  # by Cholesky
        return design @ solved if p > n else solved

    if p < 0.75 * n:
        errors = np.square(y - design.T @ fit(0), dtype=float).sum() * n / (n - p)
        noise_to_signal = errors / max(
            np.square(y, dtype=float).sum() - errors, errors / 10, 1e-300
        )
    return fit(p * noise_to_signal)
