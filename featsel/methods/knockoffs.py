"""Model-X knockoffs: each feature competes with a copy that resembles it and tells nothing new.

A normal knockoff copies only correlations. So each feature is expanded into basis functions, whose
correlations also describe curved relations, and these get their knockoffs as one group.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve, cholesky, eigh, inv
from scipy.optimize import isotonic_regression
from scipy.special import fdtrc

from featsel.core.arrays import as_mixed
from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.inputs import check_data, refuse_shared_groups
from featsel.core.linalg import gram_matrix
from featsel.core.options import check_range
from featsel.core.progress import with_progress
from featsel.core.results import Selection, as_scores
from featsel.core.scaling import standardise
from featsel.core.target import Target
from featsel.core.ties import best_first
from featsel.core.types import Column, Seed, Table, Task
from featsel.fast.lasso import l1_problem
from featsel.fast.lasso.problem import LOOSE_TOLERANCE

MAX_FUNCTIONS = 5_000  # the work grows with their cube, and takes minutes there
MAX_CELLS = 200_000_000  # basis functions × samples. Several copies are held at once
ROWS_PER_FUNCTION = 5  # with fewer, their correlations are estimated too badly to keep the rate
SLOW_FUNCTIONS = 2_000  # from here on, a single step can take seconds
LEAST_NEW = 0.02  # of a basis function's variance. With less, it is not worth its cost
CURVE_PENALTY = 1.5  # curves are many and lines are likelier, so a curve must earn more to enter
CURVE_TEST_LEVEL = 0.1  # generous, since a missed curve costs more than a needless one
N_EIGENVALUE_FOLDS = 5
SMALLEST_EIGENVALUE = 1e-6  # keeps the correlations invertible when features are exact duplicates
# Of the penalty that would keep noise out. The threshold needs many features let in, and in
# simulations the power is level from 0.2 to 0.5.
PENALTY_SHARE = 0.35


def knockoff_selection(
    X: Table,
    y: Column,
    fdr: float = 0.1,
    *,
    feature_groups: FeatureGroups = None,
    groups: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Keep the features whose lasso weights clearly exceed those of their knockoffs.

    It holds to about `fdr` the mean share of kept features that tell nothing about the target
    beyond what the others do. The features' distribution must be estimated, so that rate is
    measured and not proved, and strong interactions between features raise it. It keeps at least
    1 / `fdr` features, or none. Near duplicates add nothing to each other, so put them in one of
    the `feature_groups`.

    Returns
    -------
    Selection
        `scores` are each feature's absolute weights minus those of its knockoff. If nothing is
        kept, `note` says why.

    References
    ----------
    Barber and Candès (2015) for the knockoff+ threshold, Candès, Fan, Janson and Lv (2018) for
    model-X knockoffs, Dai and Barber (2016) for groups, and Gimenez and Zou (2019) for knockoffs
    of maximum entropy.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(500, 60))
    >>> kept = knockoff_selection(X, X[:, :15].sum(axis=1) + rng.normal(size=500)).features
    >>> set(range(15)) <= set(kept)
    True
    """
    check_range("fdr", fdr, 0, 1, open_low=True)
    refuse_shared_groups(X, groups)
    table, target = check_data(X, y, task)
    units = Units(table, feature_groups)
    functions, penalties = _expanded(table, units)
    if not _curves_help(np.vstack(functions), penalties > 1, target):
        functions, penalties = _expanded(table, units, has_curves=False)
    statistics, alpha = np.zeros(len(units)), None
    if varying := [own for own in functions if len(own)]:
        # Shrinkage adds power, but it understates how alike curves are, which breaks the rate.
        estimate = _sample_correlations if (penalties > 1).any() else _shrunk_correlations
        knockoffs = group_knockoffs(varying, estimate, np.random.default_rng(random_state))
        both = np.vstack([*varying, knockoffs])
        sizes, alpha = _lasso_sizes(both, np.tile(penalties, 2), target, 2 * len(varying))
        unit_of = np.repeat(range(len(units)), [len(own) for own in functions])
        statistics = np.bincount(unit_of, np.subtract(*sizes.reshape(2, -1)), len(units))
    n_kept = np.count_nonzero(statistics >= knockoff_threshold(statistics, fdr))
    return Selection(
        units.features(best_first(statistics)[:n_kept]),
        as_scores(statistics[units.of_feature], table, "knockoff statistic"),
        alpha=alpha,
        note=None if n_kept else _why_nothing(statistics, fdr),
    )


def knockoff_threshold(statistics: np.ndarray, fdr: float) -> float:
    """The least t at which (1 + the number ≤ −t) / (the number ≥ t) is at most `fdr`."""
    ordered, candidates = np.sort(statistics), np.sort(statistics[statistics > 0])
    n_below = ordered.searchsorted(-candidates, "right")
    n_above = len(ordered) - ordered.searchsorted(candidates)
    return float(candidates[(1 + n_below) / n_above <= fdr].min(initial=np.inf))


def basis_functions(feature: np.ndarray, n_curves: int) -> np.ndarray:
    """A number's value, whether it is missing, and the first few of five curves: its rank, its
    distance from the median, and a step at each quartile."""
    is_missing = np.isnan(feature)
    ordered = np.sort(feature[~is_missing]) if not is_missing.all() else np.zeros(1)
    lower, median, upper = ordered[len(ordered) * np.arange(1, 4) // 4]
    value = np.where(is_missing, median, feature)
    rank = ordered.searchsorted(value) + ordered.searchsorted(value, "right")
    curves = [rank, abs(value - median), value > median, value > lower, value > upper]
    return np.array([value, is_missing, *curves[:n_curves]])


def group_knockoffs(
    groups: list[np.ndarray], estimate: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """Rows such that swapping any whole group with its knockoffs changes no correlation."""
    roots = [np.linalg.cholesky(own @ own.T / own.shape[1]) for own in groups]
    design = _block_diagonal(map(np.linalg.inv, roots)) @ np.vstack(groups)  # white within groups
    correlations, ends = estimate(design), np.cumsum([0, *map(len, groups)])
    precision = _inverse(correlations)
    # Each of a group's canonical variates gets a gap of its own, so that a near duplicate holds
    # back only the part of the knockoff that it repeats.
    turn = _block_diagonal(np.linalg.eigh(precision[a:b, a:b])[1] for a, b in pairwise(ends))
    own_gaps = maximum_entropy_gaps(turn.T @ correlations @ turn, turn.T @ precision @ turn)
    gaps = turn @ sparse.diags_array(own_gaps) @ turn.T
    spread = cholesky(2 * gaps - gaps @ precision @ gaps, lower=True)
    # Some samples are extreme in many features at once, as a long text is in its words. Their
    # knockoffs must be too, so the noise follows each sample's squared Mahalanobis distance.
    surprises = precision @ design
    distances = (design * surprises).sum(axis=0).clip(0)
    noise = rng.normal(size=design.shape) * np.sqrt(distances / distances.mean())
    return _block_diagonal(roots) @ (design - gaps @ surprises + spread @ noise)


def maximum_entropy_gaps(correlations: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Newton's method for the s that maximises log det(2Σ − diag s) + Σ log s."""
    gaps, step = np.zeros(len(precision)), 1 / precision.diagonal()
    for _ in with_progress(range(100), "Knockoffs", at_once=len(gaps) > SLOW_FUNCTIONS):
        while True:
            try:
                inverse = _inverse(2 * correlations - np.diag(gaps + step))
                break
            except np.linalg.LinAlgError:  # that far, no such knockoffs exist
                step /= 2
        gaps = gaps + step
        slope = 1 - gaps * inverse.diagonal()  # all is in shares of the present gaps
        curvature = np.outer(gaps, gaps) * inverse**2 + np.eye(len(gaps))
        shares = cho_solve(cho_factor(curvature), slope)
        if np.abs(shares).max() < 0.05:  # any valid gaps give valid knockoffs, so near is enough
            break
        step = gaps * shares / max(1, -2 * shares.min())
    return gaps


def _expanded(
    table: pd.DataFrame, units: Units, has_curves: bool = True
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each unit's standardised functions, less any that the earlier ones nearly repeat, and the
    factor on each one's penalty."""
    values, is_categorical = as_mixed(table)
    n_curves = _n_curves(values, is_categorical) if has_curves else 0
    most = min(MAX_FUNCTIONS, MAX_CELLS // len(table))
    functions, penalties = [], list[float]()
    for members in units.members:
        rows, is_curve = [], []
        for j in members:
            feature, is_number = values[:, j], not is_categorical[j]
            rows.append(basis_functions(feature, n_curves) if is_number else _indicators(feature))
            is_curve += [is_number and place >= 2 for place in range(len(rows[-1]))]
        design = standardise(np.vstack(rows).T)
        gram = design @ design.T / len(table) + 1e-9 * np.eye(len(design))
        is_new = np.linalg.cholesky(gram).diagonal() ** 2 > LEAST_NEW
        functions.append(design[is_new])
        penalties.extend(np.where(is_curve, CURVE_PENALTY, 1)[is_new])
        if len(penalties) > most:
            raise ValueError(
                f"With {len(table):,} rows, knockoff_selection takes {most:,} features, categories "
                "and curves, and X has more. Screen the features on other rows first, take a "
                "sample of a very long table, or use fdr_selection."
            )
    return functions, np.array(penalties)


def _n_curves(values: np.ndarray, is_categorical: np.ndarray) -> int:
    """As many for each number as the rows allow. Any function of two values is a line."""
    is_between = (values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))
    n_curved = int(np.sum(is_between.any(axis=0) & ~is_categorical))
    n_categories = np.nansum(np.fmax.reduce(values[:, is_categorical]))
    n_lines = values.shape[1] + n_categories + np.isnan(values).any(axis=0).sum()
    spare = min(len(values) / ROWS_PER_FUNCTION, MAX_FUNCTIONS) - n_lines
    return int(max(spare, 0) // max(n_curved, 1))


def _curves_help(design: np.ndarray, is_curve: np.ndarray, target: Target) -> bool:
    """An F test of all the curves together. If the target is a line, they would only cost power."""
    if not is_curve.any():
        return True
    outputs = standardise(target.outputs().T)
    gram, with_y = gram_matrix(design) + 1e-6 * np.eye(len(design)), design @ outputs.T
    by_lines, by_all = (
        np.vdot(with_y[own], np.linalg.solve(gram[own][:, own], with_y[own]))
        for own in (~is_curve, slice(None))
    )
    df = len(outputs) * is_curve.sum(), len(outputs) * (design.shape[1] - len(design) - 1)
    left = max(outputs.size - by_all, 1e-9 * outputs.size)
    return fdtrc(*df, max(by_all - by_lines, 0) / df[0] / (left / df[1])) < CURVE_TEST_LEVEL


def _indicators(codes: np.ndarray) -> np.ndarray:
    """Of each category that occurs more than once, the commonest last. Missing is a category."""
    _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
    rarest_first = np.argsort(counts, kind="stable")
    return 1.0 * (places == rarest_first[counts[rarest_first] > 1, None])


def _sample_correlations(design: np.ndarray) -> np.ndarray:
    return gram_matrix(design) / design.shape[1] + SMALLEST_EIGENVALUE * np.eye(len(design))


def _shrunk_correlations(design: np.ndarray) -> np.ndarray:
    """The sample's eigenvectors, with eigenvalues measured on held-out samples (Bartz, 2016).

    The sample's own eigenvalues are too far apart when features are many. Shrinking them all alike
    would understate how close near duplicates are, and let too many false discoveries through.
    """
    gram, held_out = gram_matrix(design), np.zeros(len(design))
    folds, is_slow = range(N_EIGENVALUE_FOLDS), len(design) > SLOW_FUNCTIONS
    for fold in with_progress(folds, "Correlations", len(folds), at_once=is_slow):
        test = design[:, fold::N_EIGENVALUE_FOLDS]
        training = (gram - test @ test.T).astype(np.float32)  # enough here, and twice as quick
        directions = eigh(training, driver="evd")[1]
        held_out += ((directions.T @ test) ** 2).sum(axis=1) / design.shape[1]
    directions = np.linalg.eigh(gram)[1]
    return (
        directions * np.maximum(isotonic_regression(held_out).x, SMALLEST_EIGENVALUE) @ directions.T
    )


def _lasso_sizes(
    design: np.ndarray, penalties: np.ndarray, target: Target, n_rivals: int
) -> tuple[np.ndarray, float]:
    """Absolute weights, at a penalty that follows the residuals' spread (the scaled lasso)."""
    design, outputs = standardise(design.T, intercept=True), target.outputs()
    design[:-1] /= penalties[:, None]  # a smaller feature needs a larger weight, so it pays more
    problem = l1_problem(design, outputs, target.is_classification, 1)
    weights = problem.null_weights
    for _ in with_progress(range(4), "Lasso", 4):
        if not target.is_classification and weights[:, :-1].any():
            problem = l1_problem(design, _straightened(outputs[0], weights[0] @ design), False, 1)
        noise = max(problem.errors(weights).std(), 0.01 * problem.scale)
        alpha = PENALTY_SHARE * noise * np.sqrt(2 * np.log(n_rivals) / design.shape[1])
        weights = problem.fit(alpha, weights, LOOSE_TOLERANCE)
    return np.abs(weights[:, :-1]).sum(axis=0) / penalties, float(alpha)


def _straightened(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The target without its bend against the prediction, such as a count's exponential rise.

    Left in, the bend is a pattern that null features can imitate and their knockoffs cannot.
    """
    order, curve = np.argsort(predicted, kind="stable"), np.empty(len(y))
    curve[order] = isotonic_regression(y[order]).x
    centred = predicted - predicted.mean()
    return (y - curve + centred * (centred @ curve) / (centred @ centred))[None]


def _why_nothing(statistics: np.ndarray, fdr: float) -> str:
    n_clear = np.count_nonzero(statistics > max(-statistics.min(), 0))
    return (
        f"At fdr={fdr}, knockoffs keep at least {np.ceil(round(1 / fdr, 9)):.0f} features or none, "
        f"and {n_clear} stood out from all the knockoffs. So the empty list does not show that no "
        "feature matters. To test a few features, each given the others, use "
        "select(X, y).significant."
    )


def _block_diagonal(blocks: Iterable[np.ndarray]) -> sparse.csr_array:
    return sparse.block_diag([sparse.coo_array(block) for block in blocks], format="csr")


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a positive definite matrix. Any other raises a LinAlgError."""
    return inv(matrix, assume_a="pos", check_finite=False)
