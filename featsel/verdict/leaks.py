"""Features that predict too well. Data cannot prove leakage; it can only raise the question."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from featsel.core.ties import best_first
from featsel.methods.held_out import HeldOutScores, metric_name
from featsel.methods.judges import Encoded, RidgeAndForest
from featsel.verdict.choosing import MAX_JUDGED_ROWS
from featsel.verdict.explanation import TermSpace
from featsel.verdict.preparing import Prepared
from featsel.verdict.proposals import SCAN_TIE

ALMOST_PERFECT = 0.94  # low enough for a leak with a few slips in it
MAX_SUSPECTS = 30  # the strongest features, each of which is scored alone
# How many times a leak's errors the rest must make. Several honest measurements may each be
# excellent, as an iris's petals are, so a set of suspects needs a wider gap than a single one.
ERROR_RATIO, ERROR_RATIO_FOR_SEVERAL = 3, 6


def possible_leaks(data: Prepared, space: TermSpace) -> dict[Hashable, str]:
    """Each feature that alone predicts almost perfectly and far better than the rest, and why."""
    strengths = space.strength_alone()
    strongest = best_first(strengths, SCAN_TIE)[:MAX_SUSPECTS]
    suspects = [j for j in strongest.tolist() if strengths[j] > 0.2]
    data = replace(data, times=None).sample(MAX_JUDGED_ROWS)
    alone = {j: _score(data, data.values[:, [j]], data.is_categorical[[j]]) for j in suspects}
    alone = {j: score for j, score in alone.items() if score >= ALMOST_PERFECT}

    def gap_to_rest(left_out: list[int]) -> float:
        others = np.setdiff1d(np.arange(data.values.shape[1]), left_out)
        return 1 - _score(data, data.values[:, others], data.is_categorical[others])

    leaks: dict[Hashable, str] = {}
    ranked = sorted(alone, key=lambda j: -alone[j])
    # The suspects are judged all together, or each would excuse the others; then the best alone.
    for together in [ranked, ranked[:1]][: len(alone)]:
        gap, ratio = gap_to_rest(together), ERROR_RATIO_FOR_SEVERAL if together[1:] else ERROR_RATIO
        rest = "features not in question" if together[1:] else "other features"
        for j in together:
            label = data.table.columns[j]
            if gap >= ratio * (1 - alone[j]) + 0.02 and label not in [*data.keep, *leaks]:
                by_missing = _score(data, np.isnan(data.values[:, [j]]) * 1.0, np.array([False]))
                leaks[label] = (
                    f"{'whether it is missing' if by_missing >= ALMOST_PERFECT else 'it alone'} "
                    f"predicts the target with {metric_name(data.target)} {alone[j]:.2f}, and the "
                    f"{rest} together reach {1 - gap:.2f}"
                )
    return leaks


def _score(data: Prepared, values: np.ndarray, is_categorical: np.ndarray) -> float:
    """The default judge's held-out score, from all of these features."""
    if not values.shape[1]:
        return 1 / data.target.n_classes if data.target.is_classification else 0.0
    try:
        folds = data.folds()
    except ValueError:  # a class too rare to be in every fold
        rows = np.argsort(data.target.values, kind="stable")
        folds = [(rows[::2], rows[1::2]), (rows[1::2], rows[::2])]
    table, features = Encoded(values, is_categorical), np.arange(values.shape[1])

    def predict(fold: tuple) -> list[np.ndarray]:
        return [RidgeAndForest(table, data.target, fold, data.seed).predict(features)]

    return float(HeldOutScores(predict, [1], data.target, folds, None).scores[1])
