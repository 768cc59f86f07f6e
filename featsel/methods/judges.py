"""Judges: models that are fitted to a subset on one fold, and predict its held-out samples."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg.lapack import sposv

from featsel.core.arrays import as_mixed
from featsel.core.folds import Fold
from featsel.core.models import Refitter
from featsel.core.scaling import divide_or_zero, standardise
from featsel.core.target import Target, class_indicators
from featsel.fast.extra_trees import Training, byte_codes, extra_trees

TREE_BUDGET = 40_000  # trees × samples, which bounds the time on a long table
MIN_TREES = 20  # with fewer, the trees' own randomness drowns the differences between subsets
WIDE_TABLE = 400  # above this trees are slow, and only a rough cut is needed, so half as many
MAX_DRAWN = 30  # features at a split in regression. More add time, and little accuracy
MAX_ONE_HOT = 30  # categories of a feature that the linear model gets a weight for
MAX_DEVIATIONS = 6  # a linear model would follow an outlier anywhere, so values are clipped


class Judge(ABC):
    names: tuple[str, ...]  # of its models

    @abstractmethod
    def predict(self, features: np.ndarray) -> np.ndarray:
        """Of shape (models, held-out samples, outputs): a score for each class, or the target."""


def judge_maker(
    model: Any, table: pd.DataFrame, target: Target, seed: int
) -> Callable[[Fold], Judge]:
    """Gives each fold its judge: the user's model, or else the default one."""
    if model is None:
        return partial(RidgeAndForest, Encoded(*as_mixed(table)), target, seed=seed)
    return partial(ModelJudge, model, table, target)


class Encoded:
    """A table as the default judge's models need it. Nothing here looks at the target."""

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


class RidgeAndForest(Judge):
    """The default judge. One of its two models suits most tables, and classes count equally."""

    names = ("linear", "forest")

    def __init__(
        self, table: Encoded, target: Target, fold: Fold, seed: int, effort: int = 1
    ) -> None:
        rows, y, self.n_train = np.concatenate(fold), target.values[fold[0]], len(fold[0])
        self.table, self.n_classes, self.seed = table, target.n_classes, seed
        enough = MIN_TREES + 2 * np.sqrt(len(table.codes))  # to draw each feature at a few roots
        self.n_trees = effort * np.clip(TREE_BUDGET / len(y), MIN_TREES, enough)
        self.codes, self.fitted = table.codes.take(rows, 1), dict[bytes, tuple]()
        weights = 1 / np.bincount(y)[y] if self.n_classes else np.ones(len(y))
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
        design = standardise(table.numbers, fold[0]).astype(np.float32).take(rows, 1)
        self.design = np.clip(design, -MAX_DEVIATIONS, MAX_DEVIATIONS, out=design)
        self.design -= (design[:, : len(y)] @ weights.astype(np.float32) / len(y))[:, None]

    def predict(self, features: np.ndarray) -> np.ndarray:
        return self._fit(np.sort(features))[1]

    def importance(self, features: np.ndarray) -> np.ndarray:
        """Each feature's share of the ridge weights, plus its share of the forest's gains."""
        return self._fit(np.sort(features))[0][np.argsort(np.argsort(features))]

    def _fit(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if (key := features.tobytes()) not in self.fitted:  # one fit both ranks and predicts
            importances, predictions = zip(
                self._ridge(features), self._forest(features), strict=True
            )
            shares = sum(divide_or_zero(own, own.sum()) for own in importances)
            self.fitted[key] = shares, np.array(predictions)
        return self.fitted[key]

    def _ridge(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Ridge regression on the target, or on the classes' indicators."""
        is_used = np.isin(self.table.owners, features)
        train, test = np.hsplit(self.design[is_used], [self.n_train])
        weights = ridge_weights(train * self.root_weights, self.centred)
        squares = np.bincount(
            self.table.owners[is_used], np.square(weights, dtype=float).sum(axis=1)
        )
        return np.sqrt(squares[features]), self.mean + self.spread * (test.T @ weights).astype(
            float
        )

    def _forest(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n_drawn = max(
            np.sqrt(len(features)), 0 if self.n_classes else min(len(features) / 3, MAX_DRAWN)
        )
        n_trees = int(self.n_trees * (0.5 if len(features) > WIDE_TABLE else 1))
        table = self.codes[features], self.table.is_categorical[features]
        rng = np.random.default_rng(self.seed)
        gains, predicted = extra_trees(*table, self.training, n_trees, int(np.ceil(n_drawn)), rng)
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


class ModelJudge(Judge):
    """A user's own model."""

    names = ("model",)

    def __init__(self, model: Any, table: pd.DataFrame, target: Target, fold: Fold) -> None:
        self.refitter, self.target, self.fold = Refitter(model, table), target, fold
        self.classes = target.given.iloc[np.unique(target.values, return_index=True)[1]].to_numpy()

    def predict(self, features: np.ndarray) -> np.ndarray:
        train, test = map(self.refitter.only(np.sort(features)).take, self.fold)
        fitted = self.refitter.fit(train, self.target.given.iloc[self.fold[0]])
        predicted = np.asarray(fitted.predict(test)).reshape(1, -1, 1)
        return 1.0 * (predicted == self.classes) if self.target.is_classification else predicted
