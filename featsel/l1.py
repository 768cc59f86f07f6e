"""Selection by an L1 penalty, which makes the weights of weak columns exactly zero.

The model is least squares (RSS/2n) or logistic regression (mean log loss) on standardised
columns, with a free intercept. Coefficients are on that scale.
"""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from featsel.folds import Fold, make_folds
from featsel.inputs import Column, Seed, Table, Task, as_numbers, check_data, check_groups
from featsel.l1_grid import Fitter, make_grid
from featsel.l1_knots import follow_knots
from featsel.l1_losses import make_design, make_loss, on_rows
from featsel.l1_penalty import TOLERANCE, check_alpha
from featsel.l1_squares import make_fitter
from featsel.options import check_choice, check_range
from featsel.scaling import standardised_rows
from featsel.selection import Selection, as_scores, best_first, first_best


def lasso_path(
    X: Table,
    y: Column,
    *,
    alphas: ArrayLike | None = None,
    l1_ratio: float = 1.0,
    task: Task = None,
) -> pd.DataFrame:
    """Every coefficient as the penalty falls: a row for each alpha, a column for each of X's.

    Without `alphas`, the first row is all zeros and each later row brings in one new column at
    most, unless two tie. For a lasso regression the rows are the knots, down to alpha 0, and
    the path between them is exactly straight. With three classes or more, `path[label]` is one
    class's table. `l1_ratio` is as in `l1_selection`.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 1, -1, -1], "b": [1, -1, 1, -1]})
    >>> lasso_path(X, 3 * X.a + X.b)  # doctest: +NORMALIZE_WHITESPACE
             a    b
    alpha
    3.0    0.0  0.0
    1.0    2.0  0.0
    0.0    3.0  1.0
    """
    table, target = check_data(X, y, task)
    check_range("l1_ratio", l1_ratio, 0, 1, open_low=True)
    values, loss = as_numbers(table), make_loss(target)
    if alphas is None and l1_ratio == 1 and not target.is_classes:
        grid, coefficients = follow_knots(standardised_rows(values), loss.targets[0])
    else:
        fitter = make_fitter(make_design(values), loss, l1_ratio)
        if alphas is None:
            grid, path = fitter.path_by_entries(make_grid(fitter.design, loss, l1_ratio))
        else:
            grid = _falling(alphas)
            path = fitter.path(grid)
        coefficients = path[:, :, :-1].reshape(len(grid), -1)
    columns = table.columns
    if target.n_classes > 2:
        labels = target.given.iloc[np.unique(target.values, return_index=True)[1]]
        columns = pd.MultiIndex.from_product([labels, columns.to_flat_index()])
    return pd.DataFrame(coefficients, pd.Index(grid, name="alpha"), columns, copy=False)


def l1_selection(
    X: Table,
    y: Column,
    alpha: float | None = None,
    l1_ratio: float = 1.0,
    *,
    rule: Literal["refit", "one_se", "minimum"] = "refit",
    cv: Any = 5,
    groups: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Keep the columns whose coefficient is not zero, the largest first.

    Parameters
    ----------
    alpha
        The penalty's strength. Without it, cross-validation chooses among 50.
    l1_ratio
        Below 1, the elastic net: alpha · (l1_ratio · Σ|w| + (1 − l1_ratio) · Σw²/2). It shares
        weight among duplicates, where the lasso gives it all to the earliest. Its balance
        depends on the units of a target of amounts, so standardise such a target.
    rule
        "minimum" takes the alpha with the lowest held-out loss, and keeps much noise. "one_se"
        takes the largest alpha within one standard error of that. "refit" does the same, but
        judges each alpha's columns by a fresh fit without the L1 term, and keeps the least noise.
    cv, groups
        A number of folds, a splitter or (train, test) pairs; and rows that must stay together.

    Returns
    -------
    Selection
        `scores` are absolute coefficients, summed over the classes if there are three or more.
        After cross-validation, `history` has each alpha's `loss`, `standard_error` and `n_kept`.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 1, -1, -1], "b": [1, -1, 1, -1]})
    >>> l1_selection(X, 3 * X.a + X.b, alpha=2).features
    ['a']
    """
    table, target = check_data(X, y, task)
    check_range("l1_ratio", l1_ratio, 0, 1, open_low=True)
    check_choice("rule", rule, ["refit", "one_se", "minimum"])
    values, loss = as_numbers(table), make_loss(target)
    fitter = make_fitter(make_design(values), loss, l1_ratio, polish=alpha is not None)
    if alpha is None:
        check_groups(X, groups)
        folds = make_folds(cv, table, target, groups, random_state)
        grid = make_grid(fitter.design, loss, l1_ratio)
        path = fitter.path(grid)
        history, n_fits = _cross_validate(fitter, values, grid, folds, rule)
        chosen = _choose(history, rule)
        alpha, n_fits = grid[chosen], n_fits + len(grid)
        # Polished and from scratch, so that passing this alpha gives the same answer.
        fitter.polish = True
        weights = path[chosen] = fitter.fit(alpha, fitter.empty)
        history["n_kept"] = path[:, :, :-1].any(axis=1).sum(axis=1)
    else:
        check_alpha(alpha)
        weights, history, n_fits = fitter.fit(alpha, fitter.empty), None, 1
    sizes = np.abs(weights[:, :-1]).sum(axis=0)
    order = best_first(sizes, tie=TOLERANCE)  # the solver cannot tell closer weights apart
    kept = table.columns[order[: np.count_nonzero(sizes)]].tolist()
    scores = as_scores(sizes, table, "absolute coefficient")
    return Selection(kept, scores, history, alpha=float(alpha), n_fits=n_fits)


def _cross_validate(
    whole: Fitter, values: np.ndarray, grid: np.ndarray, folds: list[Fold], rule: str
) -> tuple[pd.DataFrame, int]:
    """Each alpha's mean held-out loss with its standard error, and the number of fits."""
    losses, n_fits = [], 0
    for train, test in folds:
        if len(test):  # a splitter with few groups can leave a fold empty
            fitter, held_out = whole.for_fold(values, train, test)
            path = fitter.path(grid)
            n_fits += len(grid)
            if rule == "refit":
                path, n_refits = _refit(fitter, path)
                n_fits += n_refits
            outputs = (np.concatenate(path) @ held_out).reshape(len(grid), -1, len(test))
            losses.append(on_rows(whole.loss, test).measure(outputs)[0])
    if not losses:
        raise ValueError("cv held out no rows, so there is nothing to choose alpha by.")
    # One split has no spread, so its standard error counts as 0.
    error = np.std(losses, axis=0) / np.sqrt(max(len(losses) - 1, 1))
    columns = {"alpha": grid, "loss": np.mean(losses, axis=0), "standard_error": error}
    return pd.DataFrame(columns), n_fits


def _refit(fitter: Fitter, path: np.ndarray) -> tuple[np.ndarray, int]:
    """Each alpha's columns fitted afresh, and how many different sets of columns there were."""
    in_use = np.count_nonzero(path, axis=1) > 0
    in_use[:, -1] = True
    is_new = np.append(True, (in_use[1:] != in_use[:-1]).any(axis=1))
    return fitter.refit(in_use[is_new])[is_new.cumsum() - 1], int(is_new.sum())


def _choose(history: pd.DataFrame, rule: str) -> int:
    losses = history["loss"].to_numpy()
    lowest = first_best(-losses)
    slack = 0 if rule == "minimum" else history["standard_error"].iloc[lowest]
    return int(np.argmax(losses <= losses[lowest] + slack))


def _falling(alphas: ArrayLike) -> np.ndarray:
    given = np.ravel(alphas).tolist()
    if not given:
        raise ValueError("alphas is empty. Leave it out to get the whole path.")
    for alpha in given:
        check_alpha(alpha)
    return np.sort(np.array(given, dtype=float))[::-1]
