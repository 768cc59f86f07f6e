"""Every method against every situation, marked against the truth and on held-out rows."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from featsel.advice.contestants import CONTESTANTS
from featsel.advice.situations import SITUATIONS, make_situation
from featsel.core.progress import with_progress
from featsel.core.target import check_target
from featsel.datasets import Truth
from featsel.evaluation.held_out import score_subsets

HELD_OUT_ROWS = 500
K_WITHOUT_SIGNAL = 3  # being told "keep none" would be no test
LEFT_OUT = {
    ("correlation", "four classes"),  # it has no meaning there
    ("best_subset", "wide"),  # its 161,700 subsets take longer than all the other methods together
    ("conditional_importance", "wide"),  # it needs twice as many held-out rows as features
}


def run_scoreboard(n_seeds: int = 5, situations: Sequence[str] = tuple(SITUATIONS)) -> pd.DataFrame:
    """A row for each situation, seed and method. The measures are NaN where it is left out."""
    tables = with_progress(product(situations, range(n_seeds)), "Tables", len(situations) * n_seeds)
    return pd.DataFrame([row for situation, seed in tables for row in _play(situation, seed)])


def mean_by_situation(board: pd.DataFrame, measure: str = "F1") -> pd.DataFrame:
    """One measure's mean over the seeds: a row for each method, a column for each situation."""
    means = board.groupby(["method", "situation"])[measure].mean().unstack()
    return means.loc[board["method"].unique(), board["situation"].unique()]


def one_decimal(means: pd.DataFrame) -> pd.DataFrame:
    """All that a few seeds can support. 0.85 goes up, however its last binary digit fell."""
    return (means + 1e-9).round(1)


def against_truth(features: Sequence[Hashable], truth: Truth) -> dict[str, float]:
    """Mark a subset. An informative feature is found if it, or a near duplicate, is kept.

    F1 is 2 × found / (kept + informative), and 1 if there is nothing to find and nothing is kept.

    Examples
    --------
    >>> truth = Truth(["a", "b"], {"twin": ("a",)}, ["noise"])
    >>> against_truth(["a", "twin", "noise"], truth)
    {'F1': 0.4, 'recall': 0.5, 'irrelevant kept': 1, 'redundant kept': 1}
    """
    kept, n_informative = set(features), len(truth.causes)
    n_found = sum(bool(kept.intersection(truth.group(name))) for name in truth.causes)
    n_irrelevant = len(kept.intersection(truth.noise))
    return {
        "F1": 2 * n_found / (len(kept) + n_informative) if kept or n_informative else 1.0,
        "recall": n_found / n_informative if n_informative else np.nan,
        "irrelevant kept": n_irrelevant,
        "redundant kept": len(kept) - n_found - n_irrelevant,
    }


def _play(situation: str, seed: int) -> list[dict[str, Any]]:
    n_rows = SITUATIONS[situation].n_rows
    X, y, truth = make_situation(situation, n_rows + HELD_OUT_ROWS, random_state=seed)

    @cache  # many methods pick the same features
    def score(features: frozenset[Hashable]) -> float:
        return _held_out_score(X.loc[:, X.columns.isin(features)], y, n_rows)

    rows = []
    for name, contestant in CONTESTANTS.items():
        row = {"situation": situation, "seed": seed, "method": name}
        if (name, situation) not in LEFT_OUT:
            k = len(truth.causes) or K_WITHOUT_SIGNAL
            features, n_fits = contestant.pick(X.iloc[:n_rows], y.iloc[:n_rows], k)
            row |= against_truth(features, truth)
            row |= {"held-out score": score(frozenset(features)), "fits": n_fits}
        rows.append(row)
    return rows


def _held_out_score(X: pd.DataFrame, y: pd.Series, n_train: int) -> float:
    """One model for all: a forest's R², or 2 × AUC − 1 for classes. Chance is 0, perfect is 1."""
    if X.shape[1] == 0:
        return 0.0
    target, (train, test) = check_target(y), np.split(np.arange(len(y)), [n_train])
    found = score_subsets(lambda _: [np.arange(X.shape[1])], X, target, [(train, test)])
    score = found.by_model[0, found.models.index("forest")]
    return 2 * score - 1 if target.is_classification else score
