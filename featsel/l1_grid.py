"""L1 fits along a falling grid of alphas, each started from those before it."""

from itertools import count

import numpy as np

from featsel.l1_losses import Loss, make_design, on_rows
from featsel.l1_newton import empty_model, minimise
from featsel.l1_penalty import TOLERANCE, Penalty
from featsel.long_work import with_progress

N_ALPHAS = 50


def make_grid(design: np.ndarray, loss: Loss, l1_ratio: float) -> np.ndarray:
    """Alphas from the smallest that keeps nothing, evenly spaced on a log scale."""
    _, errors = loss.measure(empty_model(design, loss) @ design)
    steepest = np.abs(errors @ design.T).max() / design.shape[1]
    top = max(steepest, TOLERANCE * loss.scale) / l1_ratio
    # A wide table is fitted almost perfectly well before a tall one is.
    depth = 1e-2 if len(design) > design.shape[1] else 1e-3
    # The ridge part must fade too, however large the target's units have made `top`.
    bottom = depth * (top if l1_ratio == 1 else min(top, 1 / (1 - l1_ratio)))
    return np.geomspace(top, bottom, N_ALPHAS)


class Fitter:
    """Fits one design and loss at many alphas. `polish` is for weights that a user will see."""

    def __init__(self, design: np.ndarray, loss: Loss, l1_ratio: float, polish: bool) -> None:
        self.design, self.loss, self.l1_ratio, self.polish = design, loss, l1_ratio, polish
        self.empty, self.n_rows = empty_model(design, loss), design.shape[1]
        self.ticks = with_progress(count(), "Fits")  # its folds share this bar

    def fit(self, alpha: float, start: np.ndarray) -> np.ndarray:
        penalty = Penalty(alpha, self.l1_ratio, start.shape)
        return minimise(self.design, self.loss, penalty, start, self.polish)

    def for_fold(
        self, values: np.ndarray, train: np.ndarray, test: np.ndarray
    ) -> tuple["Fitter", np.ndarray]:
        """A fitter of the training rows, and the held-out rows' design on the same scale."""
        design = make_design(values, train)
        own = design.take(train, 1), on_rows(self.loss, train)
        fold = type(self)(*own, self.l1_ratio, self.polish)
        fold.ticks = self.ticks
        return fold, design.take(test, 1)

    def path(self, alphas: np.ndarray) -> np.ndarray:
        """Weights of shape (alphas, outputs, columns + 1)."""
        path = [self.empty]
        for step, alpha in enumerate(alphas):
            next(self.ticks)
            start = path[-1]
            if step >= 2 and alphas[step - 2] > alphas[step - 1]:
                # The path is nearly straight, so go on along it, but stop a weight at zero.
                onward = (alphas[step - 1] - alpha) / (alphas[step - 2] - alphas[step - 1])
                guess = start + min(onward, 1) * (start - path[-2])
                start = guess * (guess * start > 0)
            path.append(self.fit(alpha, start))
        return np.array(path[1:])

    def refit(self, in_use: np.ndarray) -> np.ndarray:
        """For each row of flags, those columns' weights under a light ridge (C = 1) alone."""
        refitted = [self.empty]
        for columns in in_use:
            next(self.ticks)
            start, weights = refitted[-1][:, columns], np.zeros(self.empty.shape)
            ridge = Penalty(1 / self.n_rows, 0.0, start.shape)
            weights[:, columns] = minimise(
                self.design[columns], self.loss, ridge, start, self.polish
            )
            refitted.append(weights)
        return np.array(refitted[1:])

    def path_by_entries(self, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The grid's path, with alphas added until columns first enter one at a time, or tie."""
        alphas, path = [grid[0]], [self.empty]
        seen = np.zeros(len(self.design) - 1, dtype=bool)
        pending = list(zip(grid, self.path(grid), strict=True))[:0:-1]
        while pending:
            next(self.ticks)
            alpha, weights = pending[-1]
            in_use = weights[:, :-1].any(axis=0)
            if (in_use & ~seen).sum() > 1 and alphas[-1] > alpha * (1 + 10 * TOLERANCE):
                between = (alphas[-1] + alpha) / 2
                pending.append((between, self.fit(between, path[-1])))
            else:
                alphas.append(alpha)
                path.append(pending.pop()[1])
                seen |= in_use
        return np.array(alphas), np.array(path)
