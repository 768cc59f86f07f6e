"""What the methods return."""

from collections.abc import Hashable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The features that a method kept, with its evidence. What does not apply is None.

    Attributes
    ----------
    features
        Feature labels, in the order chosen where there is one.
    scores
        A score for each feature of X; higher is more relevant.
    history
        One row for each step that the method took.
    ranking
        Each feature's place, from 1 for the best (`rfe`).
    alpha
        The penalty strength that was used (the L1 methods).
    n_fits
        How many models were fitted, or subsets scored where there is no model.
    curve
        The held-out score against the number of features (`rfe` without k).
    path
        The coefficients at each alpha that was tried (`l1_selection` without alpha).
    p_values
        Each feature's p-value, before any correction (`fdr_selection`).
    note
        Why nothing was kept, and what to use instead (`knockoff_selection`).
    """

    features: list[Hashable]
    scores: pd.Series | None = None
    history: pd.DataFrame | None = None
    ranking: pd.Series | None = None
    alpha: float | None = None
    n_fits: int | None = None
    curve: Any = None
    path: pd.DataFrame | None = None
    p_values: pd.Series | None = None
    note: str | None = None

    def plot(self) -> "Axes":
        """A picture of the evidence: the curve, the path, a search's steps, or the scores."""
        from featsel.core import plots

        if self.curve is not None:
            return self.curve.plot()
        if self.path is not None and self.alpha is not None:
            return plots.plot_path(self.path, self.alpha, self.features)
        if self.scores is not None:
            return plots.plot_ranked_scores(self.scores, self.features)
        if self.history is None:
            raise ValueError("This Selection has no scores and no history to plot.")
        return plots.plot_steps(self.history)

    def __repr__(self) -> str:
        note = f", note={self.note!r}" if self.note else ""
        return f"Selection(features={self.features}{note})"

    def _repr_html_(self) -> str:
        names = ", ".join(f"<code>{escape(str(label))}</code>" for label in self.features)
        said = names or escape(self.note or "")
        heading = f"<p><strong>Kept {len(self.features)}</strong> {said}</p>"
        if self.history is not None and len(self.history):
            evidence = self.history
        elif self.scores is not None and self.features:
            evidence = self.scores.loc[self.features].to_frame()
        else:
            return heading
        return heading + evidence.to_html(max_rows=20, float_format="{:.4g}".format, border=0)


def as_scores(values: np.ndarray, table: pd.DataFrame, name: str) -> pd.Series:
    """Label one number for each feature of the table."""
    return pd.Series(np.asarray(values, dtype=float), table.columns, name=name, copy=False)
