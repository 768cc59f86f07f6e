"""Rows that are copies of other rows, as a bad join or oversampling leaves them.

A copy is no new evidence. But a table of a few discrete features repeats rows by chance, and those
are evidence like any other.
"""

import numpy as np
import pandas as pd

from featsel.fast.ranks import dense_ranks

MIN_DISTINCT_ROWS = 30  # fewer are the cells of a contingency table
COPY_ODDS = 3  # how many times likelier than chance it must be that the last column agrees too


def is_copy(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Flags for the rows that repeat an earlier one, target included, more than chance explains."""
    levels = np.vstack([dense_ranks(values.T), pd.factorize(y)[0]])
    # A row's hash is a sum over its columns, so leaving one out is a subtraction.
    salts = np.random.default_rng(0).integers(2**63, size=len(levels), dtype=np.uint64)
    hashes = salts @ levels.astype(np.uint64)
    is_repeat = pd.Series(hashes).duplicated().to_numpy()
    if not is_repeat.any() or np.count_nonzero(~is_repeat) <= MIN_DISTINCT_ROWS:
        return np.zeros(len(y), dtype=bool)
    log_chance = sum(np.log(np.bincount(own)[own] / len(y)) for own in levels)
    is_rare = log_chance < -np.log(len(y))  # with independent columns, it would not occur once
    # Correlated features make rare rows repeat too. But then many more agree in all but one column.
    agreeing = _n_pairs(hashes[is_rare])
    for salt, own in zip(salts, levels, strict=True):
        nearly = _n_pairs((hashes - salt * own.astype(np.uint64))[is_rare]) - agreeing
        by_chance = _n_pairs(own) / (len(y) * (len(y) - 1) / 2)
        if (
            nearly
            and agreeing * (1 - by_chance) <= COPY_ODDS * max(by_chance, 1 - by_chance) * nearly
        ):
            return np.zeros(len(y), dtype=bool)
    return is_repeat & is_rare


def _n_pairs(codes: np.ndarray) -> float:
    counts = np.bincount(pd.factorize(codes)[0])
    return float(counts @ (counts - 1)) / 2
