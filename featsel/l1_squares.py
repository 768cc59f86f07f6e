"""The shortcut for least squares, whose loss is a quadratic already: keep its Gram matrix.

The products of two columns are then added up only once, however many alphas and folds follow.
"""

from copy import copy

import numpy as np
from scipy.linalg.lapack import dposv, dtrtri

from featsel.l1_gram import GrowingGram
from featsel.l1_grid import Fitter
from featsel.l1_losses import Loss, SquaredLoss, gram_matrix
from featsel.l1_penalty import FEW_COLUMNS, ROUGH, Penalty, most_wanted
from featsel.l1_quadratic import minimise_quadratic
from featsel.scaling import divide_or_zero

LEAST_VARIANCE_LEFT = 0.01  # with less than this in a fold, a subtraction would lose digits


def make_fitter(design: np.ndarray, loss: Loss, l1_ratio: float, polish: bool = True) -> Fitter:
    kind = SquaresFitter if isinstance(loss, SquaredLoss) else Fitter
    return kind(design, loss, l1_ratio, polish)


class SquaresFitter(Fitter):
    def __init__(self, design: np.ndarray, loss: Loss, l1_ratio: float, polish: bool) -> None:
        super().__init__(design, loss, l1_ratio, polish)
        self.gram, self.covariances = GrowingGram(design), design @ loss.targets[0] / self.n_rows
        if len(design) <= FEW_COLUMNS:
            self.gram.learn_all()

    def fit(self, alpha: float, start: np.ndarray) -> np.ndarray:
        """Solve among the known columns, learn the others that want a weight, and repeat."""
        penalty, weights = Penalty(alpha, self.l1_ratio, start.shape), start[0].copy()
        tolerance, is_rough = penalty.tolerance(self.loss.scale, self.polish), False
        if self.gram.is_whole:
            return self._solve(penalty, weights, tolerance, self.polish)[None]
        wanted = weights != 0
        if not wanted[:-1].any():
            wanted = most_wanted(weights, np.abs(self.covariances) - penalty.l1[0])
        wanted[-1] = True
        while wanted.any() or is_rough:
            next(self.ticks)
            self.gram.learn(wanted)
            # A large problem is solved precisely only once no column is left to learn.
            is_rough = bool(wanted.any()) and len(self.gram.positions) > FEW_COLUMNS
            goal = max(ROUGH * penalty.strength, tolerance) if is_rough else tolerance
            weights = self._solve(penalty, weights, goal, self.polish and not is_rough)
            slopes = self.design @ (weights @ self.design) / self.n_rows - self.covariances
            excess = np.abs(slopes) - penalty.l1[0]
            wanted = most_wanted(weights, (excess - tolerance) * ~self.gram.is_known)
        return weights[None]

    def _solve(
        self, penalty: Penalty, weights: np.ndarray, tolerance: float, polish: bool
    ) -> np.ndarray:
        known, hessian = self.gram.positions, self.gram.matrix
        if self.l1_ratio < 1:
            hessian = hessian.copy()
            hessian.ravel()[:: len(known) + 1] += penalty.l2[0][known]
        start, l1 = weights[known], penalty.l1[0][known]
        slopes = hessian @ start - self.covariances[known]
        weights[known] = minimise_quadratic(hessian, slopes, l1, start, tolerance, polish)
        return weights

    def path(self, alphas: np.ndarray) -> np.ndarray:
        if len(self.design) <= self.n_rows:  # most of a tall table's columns enter in the end
            self.gram.learn_all()
        return super().path(alphas)

    def refit(self, in_use: np.ndarray) -> np.ndarray:
        """With the columns in order of entry, one Cholesky factor serves every fit: each takes
        the columns so far, less the few that have left again."""
        in_use = in_use[:, self.gram.positions]
        places = np.argsort(in_use.argmax(axis=0))
        places = places[in_use[:, places].any(axis=0)]
        hessian = self.gram.matrix.take(places, 0).take(places, 1)
        positions, in_use = self.gram.positions[places], in_use[:, places]
        hessian.ravel()[:: len(places) + 1] += (positions < len(self.design) - 1) / self.n_rows
        # Row i holds the weights of a mix of the first i + 1 columns. The mixes are uncorrelated.
        mixes = dtrtri(np.linalg.cholesky(hessian), lower=True)[0]
        has_entered = np.logical_or.accumulate(in_use[:, ::-1], axis=1)[:, ::-1]
        amounts = has_entered * (mixes @ self.covariances[positions])
        for step in (has_entered != in_use).any(axis=1).nonzero()[0]:
            size = np.count_nonzero(has_entered[step])
            left, own = mixes[:size, :size][:, ~in_use[step, :size]], amounts[step, :size]
            own -= left @ dposv(left.T @ left, own @ left)[1]
        weights = np.zeros((len(in_use), 1, len(self.design)))
        weights[:, 0, positions] = amounts @ mixes * in_use
        return weights

    def for_fold(
        self, values: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> tuple[Fitter, np.ndarray]:
        """A fold's Gram matrix is the whole table's, less the share of the held-out rows."""
        times_used = np.bincount(np.concatenate([train, test]), minlength=self.n_rows)
        if not self.gram.is_whole or (times_used != 1).any() or len(test) > len(train):
            return super().for_fold(values, train, test)
        whole, held_out = self.gram.matrix, self.design.take(test, 1)
        share = len(test) / len(train)
        matrix = whole + share * (whole - gram_matrix(held_out))
        held_covariances = held_out @ self.loss.targets[0, test] / len(test)
        covariances = self.covariances + share * (self.covariances - held_covariances)
        # Standardise on the training rows. The products with the design's ones are the means.
        means = np.append(matrix[-1, :-1], 0)
        matrix -= np.outer(means, means)
        matrix[-1, :-1] = matrix[:-1, -1] = 0
        if (matrix.diagonal() < LEAST_VARIANCE_LEFT * whole.diagonal()).any():
            return super().for_fold(values, train, test)
        scales = divide_or_zero(1.0, np.sqrt(matrix.diagonal()))
        # With a whole Gram matrix a fitter never reads its design again, so it can keep ours.
        fold = copy(self)
        fold.gram, fold.n_rows = copy(self.gram), len(train)
        fold.gram.matrix = matrix * np.outer(scales, scales)
        fold.covariances = (covariances - means * covariances[-1]) * scales
        held_out -= means[:, None]
        held_out *= scales[:, None]
        return fold, held_out
