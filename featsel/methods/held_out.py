"""Held-out scores at many subset sizes, and the rules that choose a size from them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from featsel.core.folds import Fold
from featsel.core.progress import with_progress
from featsel.core.target import Target
from featsel.core.ties import TIE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MIN_GAIN = 0.003  # a smaller gain is not worth a feature, however certain it is
GAIN_PER_DOUBLING = 0.004  # what twice as many features must add to the score
BANDWIDTH = 1.0  # of the smoother, in doublings. Neighbouring sizes differ mostly by noise


@dataclass(frozen=True, eq=False, repr=False)
class SelectionCurve:
    """The held-out score against the number of features kept.

    Attributes
    ----------
    scores
        A row for each number of features, from 0: the `score` and its `standard_error`.
    metric
        Balanced accuracy for classification, and R² for regression.
    k
        The number that was chosen.
    """

    scores: pd.DataFrame
    metric: str
    k: int

    def plot(self) -> "Axes":
        """The curve, with a band of one standard error, and the chosen number marked."""
        from featsel.core.plots import plot_curve

        return plot_curve(self.scores, self.metric, self.k)

    def __repr__(self) -> str:
        return f"SelectionCurve(k={self.k})\n{self.scores.round(3)}"


def metric_name(target: Target) -> str:
    return "balanced accuracy" if target.is_classification else "R²"


def sample_credits(predictions: np.ndarray, y: np.ndarray, target: Target) -> np.ndarray:
    """What each sample adds to the score: whether it is right, or 1 less its share of error."""
    if target.is_classification:
        return 1.0 * (predictions.argmax(axis=-1) == y)
    return 1 - (predictions[..., 0] - y) ** 2 / target.values.var()


def sample_weights(is_tested: np.ndarray, target: Target) -> np.ndarray:
    """Weights that add up to 1, and give each class the same total."""
    weights = is_tested * 1.0
    if target.is_classification:
        weights /= np.bincount(target.values, weights).clip(1)[target.values]
    return weights / weights.sum()


def geometric_sizes(n_features: int, also: Iterable[int] = ()) -> list[int]:
    """Falling sizes from all the features to one. Large sizes cost more, so they are fewer."""
    sizes = [n_features]
    while (size := sizes[-1]) > 1:
        sizes.append(int(size * (0.7 if size < 150 else 0.5 if size < 1000 else 0.3)))
    return sorted({*sizes, *also} - {0}, reverse=True)


class HeldOutScores:
    """Every sample's held-out credit at every size, so that sizes can be compared in pairs.

    `predict` gets a fold, selects on its training samples, and gives a judge's predictions for
    each size. Where the judge has several models, each size is scored by the best.
    """

    def __init__(
        self,
        predict: Callable[[Fold], list[np.ndarray]],
        sizes: list[int],
        target: Target,
        folds: list[Fold],
        groups: np.ndarray | None,
    ) -> None:
        y, self.target, self.groups = target.values, target, groups
        totals, blind, times_tested = None, np.zeros(len(y)), np.zeros(len(y))
        for train, test in with_progress(folds, "Held-out folds", len(folds)):
            if len(test):
                credits = sample_credits(np.array(predict((train, test))), y[test], target)
                totals = np.zeros((*credits.shape[:2], len(y))) if totals is None else totals
                totals[..., test] += credits
                blind[test] += sample_credits(np.array([y[train].mean()]), y[test], target)
                times_tested[test] += 1
        if totals is None:
            raise ValueError("cv held out no rows, so there is nothing to score.")
        self.weights = sample_weights(times_tested > 0, target)
        best = totals[
            np.arange(len(sizes)), (totals / times_tested.clip(1) @ self.weights).argmax(axis=1)
        ]
        order = np.argsort(sizes)
        self.sizes = np.append(0, np.take(sizes, order))
        self.credits = np.vstack([blind, best[order]]) / times_tested.clip(1)
        if target.is_classification:  # with no feature, any guess is right for one class
            self.credits[0] = 1 / len(np.unique(y[times_tested > 0]))
        self.scores = self.credits @ self.weights

    def clearly_gains(self, size: int, standard_errors: float = 1.0) -> bool:
        """Whether any larger size scores higher, by this many errors of the difference."""
        differences = self.credits[self.sizes > size] - self.credits[self.sizes == size]
        needed = np.maximum(standard_errors * self._standard_error(differences), MIN_GAIN)
        return bool((differences @ self.weights > needed).any())

    def is_near_perfect(self, size: int) -> bool:
        """Whether the score is within three standard errors of 1: about nine mistakes or fewer."""
        own = self.credits[self.sizes == size]
        return bool((1 - own @ self.weights <= 3 * self._standard_error(own) + TIE).all())

    def one_standard_error_size(self) -> int:
        """The fewest features, one or more, on which no larger size clearly gains."""
        return next(int(size) for size in self.sizes[1:] if not self.clearly_gains(size))

    def best_size_from(self, size: int) -> int:
        """Where the smoothed curve stops rising by GAIN_PER_DOUBLING, from this size up."""
        is_open = self.sizes >= max(size, 1)
        doublings, scores = np.log2(self.sizes[is_open]), self.scores[is_open]
        merit = loess(doublings, scores) - GAIN_PER_DOUBLING * doublings
        return int(self.sizes[is_open][merit.argmax()])

    def curve(self, k: int) -> SelectionCurve:
        columns = {"score": self.scores, "standard_error": self._standard_error(self.credits)}
        table = pd.DataFrame(columns, pd.Index(self.sizes, name="features"))
        return SelectionCurve(table, metric_name(self.target), k)

    def _standard_error(self, credits: np.ndarray) -> np.ndarray:
        """Of each row's weighted mean. It takes the fitted models as given, so it runs low."""
        parts = (credits - (credits @ self.weights)[:, None]) * self.weights
        if self.groups is not None:
            parts = pd.DataFrame(parts.T).groupby(self.groups).sum().to_numpy().T
        return np.linalg.norm(parts, axis=1)


def loess(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """At each x, the height of a parabola that is fitted mostly to the points near it."""
    if len(x) < 4:
        return y
    distances = (x - x[:, None]) / BANDWIDTH
    return np.array([np.polyfit(d, y, 2, w=np.exp(-(d**2) / 4))[-1] for d in distances])
