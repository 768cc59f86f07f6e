"""Finding the few terms that are worth testing, among millions.

A term is promising if it goes with the residuals. For all pairs of features at once, that is one
matrix product.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from featsel.core.ties import best_first
from featsel.verdict.basis import CURVE_SIZES, BasisExpansion, Term

N_PROPOSED = 3  # for each size of term. The scan is rough, so its best is not always the test's
PRODUCT_SIZES = {2: (1, 2, 4), 3: (1, 2)}  # the functions of each feature in pairs and triples
MAX_SCAN_WORK = 2e10  # multiplications in the plainest scan, or about half a second
MAX_FINE_SCAN_WORK = 2e9  # finer patterns are rarer, so they get less
WORK_PER_RESULT = 400  # sorting a scan's result costs as much as this many more samples
SCAN_CELLS = 2**22  # results held at once
SCAN_TIE = 1e-5  # in single precision, results that agree to this share of their size are tied


class Proposer:
    def __init__(self, basis: BasisExpansion, n_responses: int) -> None:
        self.basis, features = basis, range(basis.n_features)
        self.work_per_term = n_responses * (basis.n_samples + WORK_PER_RESULT)
        # Single precision is enough for a scan, and twice as quick.
        shape, curves = (basis.n_features, PRODUCT_SIZES[2][-1], basis.n_samples), []
        self.cosines = np.zeros(shape, dtype=np.float32)  # zeros stay where a feature has too few
        for feature, rows in enumerate(self.cosines):
            curves.append(basis.curve(feature).astype(np.float32))
            own = basis.cosines(feature)
            rows[: len(own)] = own
        self.sizes = np.array([len(own) for own in curves], dtype=int)
        self.curves = np.vstack([np.empty((0, basis.n_samples), np.float32), *curves])
        self.owners = np.repeat(features, self.sizes).astype(int)
        self.places = (
            np.arange(len(self.owners)) - (np.cumsum(self.sizes) - self.sizes)[self.owners]
        )

    def curve_statistics(
        self, residuals: np.ndarray, features: np.ndarray, robust: bool = False
    ) -> np.ndarray:
        """How well each size of each feature's curve goes with the residuals: chi-squared by
        chance. The shape is (sizes, features); the last size is the whole curve."""
        rows = (
            np.isin(self.owners, features) if len(features) < len(self.sizes) / 2 else slice(None)
        )
        curves, errors = self.curves[rows], residuals.T.astype(np.float32)
        variances = np.maximum(np.square(curves) @ np.square(errors), 1) if robust else 1
        fits = np.square(curves @ errors) / variances
        owners, places, limits = self.owners[rows], self.places[rows], [*CURVE_SIZES[:-1], np.inf]
        sums = [
            [np.bincount(owners, own * (places < limit), len(self.sizes)) for limit in limits]
            for own in fits.T
        ]
        return np.max(sums, axis=0)[:, features]

    def degrees_of_freedom(self, features: np.ndarray) -> np.ndarray:
        return np.minimum(self.sizes[features], np.array([*CURVE_SIZES[:-1], np.inf])[:, None])

    def curves_among(self, features: np.ndarray, residuals: np.ndarray) -> Iterator[Term]:
        df = self.degrees_of_freedom(features)
        excess = np.sqrt(self.curve_statistics(residuals, features)) - np.sqrt(df)
        for size, own in zip(CURVE_SIZES, excess, strict=True):
            yield from (Term((int(features[i]),), size) for i in _highest(own))

    def can_afford(self, n_anchors: int, n_features: int, order: int, size: int = 1) -> bool:
        work = n_anchors * n_features ** (order - 1) * size**order * self.work_per_term
        return work <= (MAX_SCAN_WORK if size == 1 else MAX_FINE_SCAN_WORK)

    def not_searched(self, n_kept: int) -> str:
        """The interactions that this table is too large for, in words."""
        n_new, skipped = self.basis.n_features - n_kept, []
        for order, name in (2, "pairs"), (3, "triples"):
            if n_kept and not self.can_afford(n_kept, self.basis.n_features, order):
                skipped.append(f"{name} that include a feature that is not significant")
            elif not self.can_afford(n_new, n_new, order):
                skipped.append(f"{name} in which no feature is significant")
            elif order == 2 and not self.can_afford(n_new, n_new, order, 2):
                skipped.append("pairs with a pattern finer than XOR")
        return "; ".join(skipped)

    def products(
        self, anchors: np.ndarray, others: np.ndarray, order: int, residuals: np.ndarray
    ) -> Iterator[Term]:
        """Pairs or triples of one of the anchors with any of the anchors or the others."""
        features = np.concatenate([anchors, others]).astype(int)
        sizes = [
            s
            for s in PRODUCT_SIZES[order]
            if self.can_afford(len(anchors), len(features), order, s)
        ]
        if len(features) < order or not len(anchors) or not sizes:
            return
        cosines, residuals = self.cosines[features, : sizes[-1]], residuals.astype(np.float32)
        found: dict[int, list[tuple[float, tuple[int, ...]]]] = {size: [] for size in sizes}
        # A triple is a pair, found in the residuals times one more feature.
        for lead in combinations(range(len(anchors)), order - 2):
            start = lead[0] + 1 if lead else 0
            stop = len(features) if lead else len(anchors)
            weights = cosines[lead[0]][:, None, :] * residuals if lead else residuals[None]
            step = max(1, SCAN_CELLS // (weights[..., 0].size * sizes[-1] ** 2 * len(features)))
            for first in range(start, min(stop, len(features) - 1), step):
                fits = _pair_fits(
                    cosines[first : min(first + step, stop)], cosines[first:], weights
                )
                for size in sizes:
                    table = np.triu(fits[:size, :, :size, :, :size].sum(axis=(0, 2, 4)), 1)
                    for i, j in zip(
                        *np.divmod(_highest(table.ravel()), table.shape[1]), strict=True
                    ):
                        if i < j:
                            found[size].append((table[i, j], (*lead, first + i, first + j)))
        for size in sizes:
            for _, places in sorted(found[size], reverse=True)[:N_PROPOSED]:
                yield Term(tuple(sorted(features[list(places)].tolist())), size)


def _pair_fits(left: np.ndarray, right: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Squared sums of weight × left × right, shaped (weight, left, cosine, right, cosine)."""
    n_samples = left.shape[-1]
    left_rows, right_rows = left.reshape(-1, n_samples), right.reshape(-1, n_samples)
    fits = [sum(((left_rows * one) @ right_rows.T) ** 2 for one in lead) for lead in weights]
    return np.reshape(fits, (len(weights), *left.shape[:2], *right.shape[:2]))


def _highest(values: np.ndarray) -> np.ndarray:
    """Of tied values the earliest, where `argpartition` would let the processor choose."""
    if len(values) <= N_PROPOSED:
        return np.arange(len(values))
    cutoff = np.partition(values, -N_PROPOSED)[-N_PROPOSED]
    close = np.flatnonzero(values >= cutoff - SCAN_TIE * abs(cutoff))
    return close[best_first(values[close], SCAN_TIE)[:N_PROPOSED]]
