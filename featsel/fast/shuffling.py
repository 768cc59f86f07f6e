"""Millions of shuffles of the target, for the permutation tests of many features.

Drawing a shuffle costs far more than scoring it. So the samples are seated at random on a ring,
and each shuffled target is turned around that ring a seat at a time. Every turn is as random an
order as a new shuffle, and it lies next to the last one in memory.
"""

from typing import Any

import numpy as np

from featsel.core.ties import TIE
from featsel.fast.compiling import compiled

MAX_TURNS = 2**10  # scored at a time, so that their sums stay in the processor's cache
MAX_SHUFFLED_CELLS = 2**19  # held at a time
MAX_TERMS = 2**32  # in one call, which Ctrl-C cannot stop: about a second


class Shuffles:
    """Scores each feature by Σ (column · output)², over its sparse columns and all the outputs.

    The columns come in order of `feature_of`, with a sum of squares of at most 1 about their
    means. The outputs are standardised.
    """

    def __init__(
        self, columns: Any, feature_of: np.ndarray, outputs: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.columns, self.outputs, self.rng = columns, outputs, rng
        columns.sort_indices()  # now, or SciPy would later, and part the values from their seats
        self.seats = rng.permutation(outputs.shape[1]).astype(np.uint32)[columns.indices]
        self.first_columns = np.append(0, np.cumsum(np.bincount(feature_of)))
        self.real_scores = np.bincount(feature_of, np.square(outputs @ columns).sum(axis=0))

    def race(self, features: np.ndarray, n_left: np.ndarray, n_shuffles: int) -> np.ndarray:
        """Count `n_left` down for each shuffle that scores as high as the feature really did.

        It tries about `n_shuffles`, and gives the number that each used before its count ran out.
        """
        (n_outputs, n_samples), starts = self.outputs.shape, self.columns.indptr
        n_cells = np.diff(starts[self.first_columns])[features].sum() + len(features)
        most = min(MAX_SHUFFLED_CELLS, MAX_TERMS // n_cells) // n_outputs
        n_shuffles = min(n_shuffles, max(most, 32))
        n_turns = min(n_shuffles, n_samples)
        orders = self.rng.permuted(
            np.tile(np.arange(n_samples), (n_shuffles // n_turns, 1)), axis=1
        )
        rings = self.outputs.take(np.hstack([orders, orders[:, :n_turns]]), axis=1)
        bars = self.real_scores * (1 - TIE) - TIE  # a tie must survive rounding
        cells = self.columns.data, self.seats, starts, self.first_columns
        return _race(*cells, rings, n_turns, features, bars, n_left)

    def tail_bounds(self) -> np.ndarray:
        """Proved upper bounds on the p-values, which spare an overwhelming feature any shuffles.

        Some one of a feature's d products must reach √(score / d). Bennett's inequality bounds the
        chance of that for independent draws, and its square root holds for a shuffle, by the
        inequality for permanents of Carlen, Lieb and Loss (2006).
        """
        low, high = self.columns.min(axis=0).toarray(), self.columns.max(axis=0).toarray()
        means = self.columns.mean(axis=0)
        widths = np.maximum(high - means, means - low)
        largest = np.maximum.reduceat(widths, self.first_columns[:-1]) * abs(self.outputs).max()
        n_products = np.add.reduceat(widths > 0, self.first_columns[:-1]).clip(1) * len(
            self.outputs
        )
        u = largest * np.sqrt(self.real_scores / n_products)
        exponent = ((1 + u) * np.log1p(u) - u) / np.maximum(largest, TIE) ** 2
        return np.minimum(2 * n_products * np.exp(-exponent / 2), 1)


@compiled
def _race(
    values: np.ndarray,
    seats: np.ndarray,
    first_cells: np.ndarray,
    first_columns: np.ndarray,
    rings: np.ndarray,
    n_turns: int,
    features: np.ndarray,
    bars: np.ndarray,
    n_left: np.ndarray,
) -> np.ndarray:
    n_used, sums, scores = np.zeros(len(features)), np.empty(MAX_TURNS), np.empty(MAX_TURNS)
    for place, j in enumerate(features):
        for ring in range(rings.shape[1]):
            for start in range(0, n_turns if n_left[j] else 0, MAX_TURNS):
                size = min(MAX_TURNS, n_turns - start)
                scores[:size] = 0
                for column in range(first_columns[j], first_columns[j + 1]):
                    for output in range(len(rings)):
                        sums[:size], seated = 0, rings[output, ring, start:]
                        for cell in range(first_cells[column], first_cells[column + 1]):
                            value, turning = values[cell], seated[seats[cell] :]
                            for turn in range(size):
                                sums[turn] += value * turning[turn]
                        for turn in range(size):
                            scores[turn] += sums[turn] ** 2
                for turn in range(size):
                    if n_left[j]:
                        n_used[place] += 1
                        n_left[j] -= scores[turn] >= bars[j]
    return n_used
