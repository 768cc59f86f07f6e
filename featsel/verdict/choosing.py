"""How many features `select` keeps, and which. `choose` is the whole method."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.types import Scoring
from featsel.evaluation.default_models import RidgeAndForest
from featsel.evaluation.evaluators import Evaluator, ModelEvaluator
from featsel.evaluation.held_out import geometric_sizes
from featsel.evaluation.model_importance import NoImportanceError
from featsel.methods.rfe import by_unit, eliminate
from featsel.verdict.preparing import Prepared
from featsel.verdict.significance import Findings, find_significant

# With nothing significant, the best of many sizes must beat chance by this many standard errors.
# A user's model is owed its best subset, as by `rfe`, so for it one is enough.
ERRORS_FROM_NOTHING = 4
MIN_HELD_OUT = 1_500  # predictions behind each point of the curve. Small tables repeat their folds
MAX_REPEATS = 4
MERE_COPY = 0.99  # of its variance that the significant features explain


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    k: int | None = None
    model: Any = None
    scoring: Scoring = None


@dataclass(frozen=True)
class Choice:
    """The answer. The ranking and the size count units: a group of features is one."""

    data: Prepared
    findings: Findings
    ranking: np.ndarray
    size: int

    @property
    def features(self) -> np.ndarray:
        return self.data.units.positions(self.ranking[: self.size])


def choose(data: Prepared, request: Request) -> Choice:
    """Test the features, rank the others in each fold, and cut where held-out rows stop gaining."""
    findings, units, sample = find_significant(data), data.units, data.sample()
    required = units.named(data.keep, "keep")
    first = list(dict.fromkeys([*units.of_feature[findings.significant].tolist(), *required]))
    # A user's model may have no use for a significant feature, so it need keep only the required.
    fixed = first if request.model is None else required
    asked = None if request.k is None else min(request.k, len(units))
    n_repeats = int(np.clip(MIN_HELD_OUT // len(sample.values), 1, MAX_REPEATS))
    if not (
        folds := sample.folds(n_repeats if asked is None and request.model is None else 1)
    ) or not len(units):
        order = np.array([*required, *first, *range(len(units))], int)
        return Choice(data, findings, pd.unique(order), asked or len(first))

    sizes = geometric_sizes(asked or max(len(fixed), 1), len(units))
    # The best of more features than rows is partly luck, so there each fold must find it again.
    is_wide = len(units) > len(data.values) and not asked
    given = units.of_feature[findings.interacting].tolist() if is_wide else first
    # A mere copy of a significant feature would share its importance, and add nothing.
    is_new = findings.explanation.share_explained < MERE_COPY
    tiers, places = [required, given, [*first, *units.of_feature[is_new].tolist()]], []

    def subsets(evaluator: Evaluator) -> list[np.ndarray]:
        ranking = _rank(evaluator, sample, sizes, tiers)
        places.append(np.argsort(ranking))
        return [units.positions(ranking[:size]) for size in [0, *sizes]]

    scores = sample.score(subsets, folds, request.model, request.scoring)
    gains, errors = scores.gains_over(0)
    needed = ERRORS_FROM_NOTHING if request.model is None else 1
    has_signal = findings.significant or (gains > needed * errors).any()
    size = asked or (scores.sufficient_size([0, *sizes]) if has_signal else len(required))

    # The mean over the folds is far steadier than any one ranking.
    ranking = np.argsort(np.log1p(places).mean(axis=0), kind="stable")
    leading = fixed if size >= len(fixed) else required
    return Choice(data, findings, pd.unique(np.array([*leading, *ranking])), size)


def _rank(
    evaluator: Evaluator, data: Prepared, sizes: list[int], tiers: list[list[int]]
) -> np.ndarray:
    """RFE by a user's model, which heeds only the required features. If it has no importances, or
    there is none, by the default models, with each tier of features above the next."""
    if isinstance(evaluator, ModelEvaluator):
        try:
            return eliminate(by_unit(evaluator.importance, data.units, tiers[0]), sizes[::-1])
        except NoImportanceError:
            fold = evaluator.train, evaluator.test[:0]
            evaluator = RidgeAndForest(data.encoded, data.target, fold, seed=data.seed)
    return eliminate(by_unit(evaluator.importance, data.units, *tiers), sizes[::-1])
