"""Stability selection: keep the columns that an L1 fit picks in most random halves of the rows."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri

from featsel.inputs import Column, Seed, Table, Target, Task, as_numbers, check_data
from featsel.l1_losses import Loss, make_design, make_loss, on_rows
from featsel.l1_penalty import check_alpha
from featsel.l1_squares import make_fitter
from featsel.long_work import with_progress
from featsel.options import check_count, check_range
from featsel.selection import Selection, as_scores, best_first

FALSE_ALARMS = 0.05  # the chance that any noise column's slope on all rows beats the default alpha
MOST_REFITS = 20


def stability_selection(
    X: Table,
    y: Column,
    n_resamples: int = 50,
    *,
    alpha: float | None = None,
    threshold: float = 0.6,
    l1_ratio: float = 1.0,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Fit `l1_selection`'s model to random halves, and keep the columns that it usually picks.

    Rows are taken to be independent. Each class is halved separately, so none goes missing.

    Parameters
    ----------
    alpha
        The penalty on every half. By default it is just above the slope that noise columns
        reach by chance, so a table of pure noise nearly always gives nothing.
    threshold
        The share of the halves that must pick a column.
    l1_ratio
        Near copies split their votes, and may all fall short. Below 1 they are picked together.

    Returns
    -------
    Selection
        `scores` are the shares, and `features` has the highest first.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 10))
    >>> stability_selection(X[:, :9], X[:, 2] - X[:, 5] + X[:, 9]).features
    [2, 5]
    """
    table, target = check_data(X, y, task)
    check_count("n_resamples", n_resamples)
    check_range("threshold", threshold, 0, 1, open_low=True)
    check_range("l1_ratio", l1_ratio, 0, 1, open_low=True)
    values, loss = np.ascontiguousarray(as_numbers(table)), make_loss(target)
    design, n_fits = make_design(values), 0
    if alpha is None:
        level, n_fits = _noise_level(design, loss)
        alpha = level / l1_ratio
    check_alpha(alpha)
    # Every half's answer is near the whole table's, so each starts from there.
    whole = make_fitter(design, loss, l1_ratio)
    start = whole.fit(alpha, whole.empty)
    votes = np.zeros(table.shape[1])
    halves = _halves(target, n_resamples, np.random.default_rng(random_state))
    for rows in with_progress(halves, "Halves", n_resamples):
        design = make_design(values.take(rows, 0))
        half = make_fitter(design, on_rows(loss, rows), l1_ratio, polish=False)
        votes += half.fit(alpha, start)[:, :-1].any(axis=0)
    shares = votes / n_resamples
    kept = table.columns[best_first(shares)[: np.count_nonzero(shares >= threshold)]].tolist()
    scores = as_scores(shares, table, "selection share")
    return Selection(kept, scores, alpha=float(alpha), n_fits=n_fits + 1 + n_resamples)


def _noise_level(design: np.ndarray, loss: Loss) -> tuple[float, int]:
    """The steepest slope that noise columns are likely to have, and the fits spent finding it.

    A noise column's slope is about normal, with deviation (size of the errors) / √rows. The
    errors depend on the fit, and the fit on alpha, so we alternate as the scaled lasso does.
    """
    lasso = make_fitter(design, loss, 1.0)
    weights = lasso.empty
    per_error = -ndtri(FALSE_ALARMS / (2 * weights[:, :-1].size)) / np.sqrt(design.shape[1])
    level, n_fits = np.inf, 0
    while True:
        error_size = loss.measure(weights @ design)[1].std(axis=1).max()
        # A target with no error at all would otherwise drive the penalty to zero.
        previous, level = level, per_error * max(error_size, 1e-3 * loss.scale)
        if level > 0.98 * previous or n_fits == MOST_REFITS:
            return level, n_fits
        weights = lasso.fit(level, weights)
        n_fits += 1


def _halves(target: Target, n_resamples: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Row positions, drawn without replacement. A class of one row is in every half."""
    rows = np.arange(len(target.values))
    strata = [rows[target.values == code] for code in range(target.n_classes)] or [rows]
    for _ in range(n_resamples):
        yield np.concatenate([rng.permutation(own)[: max(len(own) // 2, 1)] for own in strata])
