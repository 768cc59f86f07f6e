"""Nested cross-validation: all of `select` is repeated in each fold.

Every score that a report shows comes from here, so no row that is scored helped to choose.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from featsel.core.progress import with_progress
from featsel.core.results import SelectionCurve
from featsel.evaluation.evaluators import Evaluator
from featsel.evaluation.held_out import geometric_sizes
from featsel.evaluation.metrics import metric_name
from featsel.verdict.choosing import Choice, Request, choose

NOTICEABLE = 0.01  # a difference in score that is worth a word
EFFORT = 4  # a small forest suffers most from irrelevant features, which would flatter selection
NO_FOLDS = (
    "No comparison on held-out rows could be made: too few rows of some class, or too few later "
    "rows, lie outside the training rows' groups."
)


@dataclass(frozen=True)
class Validation:
    """`scores` has a row for each fold, if any could be made, and columns (kept or all, model)."""

    scores: pd.DataFrame
    times_kept: pd.Series
    metric: str
    conclusion: str
    curve: SelectionCurve | None = None


def validate(answer: Choice, request: Request) -> Validation:
    data, units = answer.data, answer.data.units
    times_kept = pd.Series(0, data.table.columns)
    if not (folds := data.folds()) or not len(units):
        return Validation(
            pd.DataFrame(), times_kept, metric_name(data.target, request.scoring), NO_FOLDS
        )
    sizes = sorted({0, *geometric_sizes(1, len(units)), answer.size})
    repeated = with_progress(folds, "Repeating the selection", len(folds))
    choices = [choose(data.take(train), request) for train, _ in repeated]
    for choice in choices:
        times_kept.iloc[choice.features] += 1
    waiting = iter(choices)

    def subsets(evaluator: Evaluator) -> list[np.ndarray]:
        choice = next(waiting)
        return [units.positions(choice.ranking[:size]) for size in [*sizes, choice.size]]

    fitted = [(data.some_of(train), data.some_of(test)) for train, test in folds]
    found = data.score(subsets, fitted, request.model, request.scoring, EFFORT)
    everything, kept = len(sizes) - 1, len(sizes)
    sides = {"kept": found.by_fold(kept), "all": found.by_fold(everything)}
    error = found.gains_over(everything)[1][kept]
    return Validation(
        pd.concat(sides, axis=1).rename_axis("fold"),
        times_kept,
        found.metric,
        _conclude(found.scores[kept], found.scores[everything], 2 * error, found.metric),
        found.curve(sizes, answer.size),
    )


def _conclude(kept: float, everything: float, margin: float, metric: str) -> str:
    gain = kept - everything
    facts = (
        f"With the whole selection repeated in each fold, held-out {metric} is {kept:.3f}, against "
        f"{everything:.3f} with all features: a difference of {gain:+.3f}, give or take "
        f"{margin:.3f}."
    )
    if gain > max(margin, NOTICEABLE):
        return f"Selection helps. {facts}"
    if gain - margin > -NOTICEABLE:
        return f"Fewer features do as well as all. {facts}"
    if gain + margin < 0:
        return f"Selection lowers the score. {facts}"
    return f"These rows cannot tell whether selection lowers the score. {facts}"
