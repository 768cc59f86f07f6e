"""Features that predict too well. Data cannot prove leakage; it can only raise the question."""

import warnings
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from featsel.core.ties import best_first
from featsel.verdict.preparing import Prepared
from featsel.verdict.proposals import SCAN_TIE

ALMOST_PERFECT = 0.94  # low enough for a leak with a few slips in it
MAX_SUSPECTS = 30  # the strongest features, each of which is scored alone
# How many times a leak's errors the rest must make. Several honest measurements may each be
# excellent, as an iris's petals are, so a set of suspects needs twice that.
ERROR_RATIO, LEAST_GAP = 3, 0.02


def possible_leaks(data: Prepared, strengths: np.ndarray) -> dict[Hashable, str]:
    """Each feature that alone predicts almost perfectly and far better than the rest, and why."""
    suspects = best_first(strengths, SCAN_TIE)[:MAX_SUSPECTS].tolist()
    data = replace(data, times=None).sample()
    metric = "balanced accuracy" if data.target.is_classification else "R²"
    scores = _scores(data, [[j] for j in suspects])
    alone = {j: own for j, own in zip(suspects, scores, strict=True) if own >= ALMOST_PERFECT}
    leaks: dict[Hashable, str] = {}
    ranked = sorted(alone, key=lambda j: -alone[j])
    # The suspects are judged all together, or each would excuse the others; then the best alone.
    for together in [ranked, ranked[:1]][: len(alone)]:
        [rest] = _scores(data, [np.setdiff1d(range(data.values.shape[1]), together).tolist()])
        ratio = ERROR_RATIO * min(len(together), 2)
        others = "features not in question" if together[1:] else "other features"
        for j in together:
            label = data.table.columns[j]
            if 1 - rest >= ratio * (1 - alone[j]) + LEAST_GAP and label not in [*data.keep, *leaks]:
                [by_missing] = _scores(replace(data, table=data.table[[label]].isna()), [[0]])
                leaks[label] = (
                    f"{'whether it is missing' if by_missing >= ALMOST_PERFECT else 'it alone'} "
                    f"predicts the target with {metric} {alone[j]:.2f}, and the {others} together "
                    f"reach {rest:.2f}"
                )
    if not leaks:
        return leaks
    # One leak can hide a weaker one.
    return leaks | possible_leaks(
        data.without(leaks), strengths[~data.table.columns.isin(list(leaks))]
    )


def _scores(data: Prepared, subsets: list[list[int]]) -> np.ndarray:
    """By balanced accuracy, since many an honest feature has a ROC AUC near 1."""
    if not subsets:
        return np.empty(0)
    rows = np.argsort(data.target.values, kind="stable")
    folds = data.folds() or [(rows[::2], rows[1::2]), (rows[1::2], rows[::2])]
    scoring = "balanced_accuracy" if data.target.is_classification else None
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a fold may lack a class
        return data.score(lambda _: map(np.array, subsets), folds, scoring=scoring).scores
