"""Stability selection: keep the features that an L1 fit picks in most random halves of the rows."""

import numpy as np
from scipy.special import ndtri

from featsel.core.arrays import as_numbers
from featsel.core.inputs import check_data, check_groups
from featsel.core.options import check_alpha, check_count, check_range
from featsel.core.progress import with_progress
from featsel.core.resampling import half_samples, shuffled_rows
from featsel.core.results import Selection, as_scores
from featsel.core.scaling import standardise
from featsel.core.ties import best_first
from featsel.core.types import Column, Seed, Table, Task
from featsel.fast.lasso import l1_problem
from featsel.fast.lasso.problem import LOOSE_TOLERANCE, L1Problem

NULL_GRADIENT_LEVEL = 0.05  # the chance that any irrelevant feature beats the default alpha
N_SHUFFLES = 100
MAX_REFITS = 20  # the scaled lasso settles in a few, unless the target has no error at all


def stability_selection(
    X: Table,
    y: Column,
    n_resamples: int = 50,
    *,
    alpha: float | None = None,
    threshold: float = 0.6,
    l1_ratio: float = 1.0,
    groups: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Fit `l1_selection`'s model to random halves, and keep the features that it usually picks.

    Each class is halved separately, so none goes missing.

    Parameters
    ----------
    alpha
        The penalty on every half. By default it is just above the gradient that irrelevant
        features reach by chance, so nine or more of ten tables of pure noise give nothing.
    threshold
        The share of the halves that must pick a feature.
    l1_ratio
        Near duplicates split their votes, and may all fall short. Below 1 they are picked together.
    groups
        A label for each row. A half is then half of the groups, and the default alpha allows for
        the luck that a group's samples share.

    Returns
    -------
    Selection
        `scores` are the shares, and `features` has the highest first.

    References
    ----------
    Meinshausen and Bühlmann (2010), "Stability selection".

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
    group_codes, outputs = check_groups(X, groups), target.outputs()
    design, n_fits = standardise(as_numbers(table), intercept=True), 1 + n_resamples
    rng = np.random.default_rng(random_state)
    if alpha is None:
        lasso = l1_problem(design, outputs, target.is_classification, 1.0)
        null_gradient, n_refits = _null_gradient(lasso, group_codes, rng.spawn(1)[0])
        alpha, n_fits = null_gradient / l1_ratio, n_fits + n_refits
    check_alpha(alpha)
    # Every half's answer is near the whole table's, which makes a good warm start.
    whole = l1_problem(design, outputs, target.is_classification, l1_ratio)
    start = whole.fit(alpha, whole.null_weights)
    votes = np.zeros(table.shape[1])
    halves = half_samples(target, group_codes, n_resamples, rng)
    for rows in with_progress(halves, "Halves", n_resamples):
        own = standardise(design[:-1].take(rows, 1).T, intercept=True)
        half = l1_problem(own, outputs.take(rows, 1), target.is_classification, l1_ratio)
        votes += half.fit(alpha, start, LOOSE_TOLERANCE)[:, :-1].any(axis=0)
    shares = votes / n_resamples
    kept = table.columns[best_first(shares)[: np.count_nonzero(shares >= threshold)]].tolist()
    scores = as_scores(shares, table, "selection share")
    return Selection(kept, scores, alpha=float(alpha), n_fits=n_fits)


def _null_gradient(
    lasso: L1Problem, groups: np.ndarray | None, rng: np.random.Generator
) -> tuple[float, int]:
    """The steepest gradient that irrelevant features are likely to have, and the fits it took.

    Such a gradient is about normal, with deviation (size of the errors) / √n. The errors depend
    on the fit, and the fit on alpha, so we alternate: the scaled lasso (Sun and Zhang, 2012).
    """
    weights = lasso.null_weights
    z = -ndtri(NULL_GRADIENT_LEVEL / (2 * weights[:, :-1].size))  # with Bonferroni's correction
    alpha, n_fits = np.inf, 0
    while True:
        errors = lasso.errors(weights)
        # A target with no error at all would otherwise drive the penalty to zero.
        error_size = max(errors.std(axis=1).max(), 1e-3 * lasso.scale)
        if groups is not None:  # to a feature that is constant in each group, its errors add up
            squares = max(np.sum(np.bincount(groups, own) ** 2) for own in errors)
            error_size = max(error_size, np.sqrt(squares / lasso.n_samples))
        previous, alpha = alpha, z * error_size / np.sqrt(lasso.n_samples)
        if alpha > 0.98 * previous or n_fits == MAX_REFITS:
            break
        weights, n_fits = lasso.fit(alpha, weights), n_fits + 1
    # For a rare word and a rare class the normal tail is far too thin, so check it by shuffling.
    orders = (shuffled_rows(lasso.n_samples, groups, rng) for _ in range(N_SHUFFLES))
    steepest = [abs(errors[:, order] @ lasso.design[:-1].T).max() for order in orders]
    by_shuffles = np.quantile(steepest, 1 - 2 * NULL_GRADIENT_LEVEL) / lasso.n_samples
    return max(alpha, by_shuffles), n_fits
