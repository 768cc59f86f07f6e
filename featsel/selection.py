"""What the methods return, and the one rule for ties: the earlier column wins."""

from collections.abc import Hashable
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

# Scores that agree to this share of their size differ only by rounding, and count as tied.
TIE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The columns that a method kept, with its evidence. What does not apply is None.

    Attributes
    ----------
    features
        Column labels, in the order chosen where there is one.
    scores
        A score for each column of X; higher is more relevant.
    history
        One row for each step that the method took.
    ranking
        Each column's place, from 1 for the best (`rfe`).
    alpha
        The penalty that was used (the L1 methods).
    n_fits
        How many models were fitted, or subsets scored where there is no model.
    """

    features: list[Hashable]
    scores: pd.Series | None = None
    history: pd.DataFrame | None = None
    ranking: pd.Series | None = None
    alpha: float | None = None
    n_fits: int | None = None

    def __repr__(self) -> str:
        return f"Selection(features={self.features})"

    def _repr_html_(self) -> str:
        names = ", ".join(f"<code>{escape(str(label))}</code>" for label in self.features)
        heading = f"<p><strong>Kept {len(self.features)}</strong> {names}</p>"
        if self.history is not None and len(self.history):
            evidence = self.history
        elif self.scores is not None and self.features:
            evidence = self.scores.loc[self.features].to_frame()
        else:
            return heading
        return heading + evidence.to_html(max_rows=20, float_format="{:.4g}".format, border=0)


def as_scores(values: np.ndarray, table: pd.DataFrame, name: str) -> pd.Series:
    """Label one number for each column of the table."""
    return pd.Series(np.asarray(values, dtype=float), table.columns, name=name, copy=False)


def first_best(scores: np.ndarray, rounding: float = 0.0) -> int:
    """The position of the highest score; of those that tie or are within `rounding`, the first."""
    top = scores.max()
    slack = TIE * abs(top) + rounding if np.isfinite(top) else 0.0
    return int(np.argmax(scores >= top - slack))


def best_first(scores: np.ndarray, tie: float = TIE) -> np.ndarray:
    """Positions from the highest score to the lowest; tied scores keep their order."""
    order = np.argsort(-scores, kind="stable")
    falling = scores[order]
    is_lower = falling[1:] < falling[:-1] * (1 - tie * np.sign(falling[:-1]))
    if is_lower.all():
        return order
    return order[np.lexsort((order, np.concatenate([[0], np.cumsum(is_lower)])))]
