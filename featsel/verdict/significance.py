"""The search for significant features: forward over terms, then backward over features."""

from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from featsel.core.progress import with_progress
from featsel.verdict.explanation import NEAR_DUPLICATE, Evidence, Explanation, TermSpace
from featsel.verdict.preparing import Prepared
from featsel.verdict.score_test import responses_of

# The search samples larger tables. It then misses only effects of about 0.1% of the variance.
MAX_SEARCHED_ROWS, MAX_SEARCHED_CELLS = 20_000, 5_000_000
MAX_SEARCHED = 60  # features. Each step refits the model, so a longer search would be slow
N_STRETCHES = 20  # of time, each of which counts as one piece of evidence
OVERWHELMING = np.log(1e-6)


class Findings(NamedTuple):
    explanation: Explanation
    support: dict[int, Evidence]  # for each of its features, given the others

    @property
    def significant(self) -> list[int]:
        """The strongest evidence first."""
        passing = [j for j, evidence in self.support.items() if evidence.is_significant]
        return sorted(passing, key=lambda j: (round(self.support[j].log_p, 6), j))

    @property
    def interacting(self) -> list[int]:
        return [j for j in self.significant if len(self.support[j].term.features) > 1]


def find_significant(data: Prepared) -> Findings:
    """The features in `keep` stay in the model, whatever their evidence."""
    most = MAX_SEARCHED_CELLS // max(1, data.values.shape[1])
    data = data.sample(int(np.clip(most, MAX_SEARCHED_ROWS // 10, MAX_SEARCHED_ROWS)))
    responses = responses_of(data.target, data.order, _clusters(data))
    fixed = data.table.columns.get_indexer(data.keep).tolist()
    y = data.target.outputs()[0] if data.target.n_classes <= 2 else None
    start = Explanation(TermSpace(data.values, data.is_categorical, responses, y), features=fixed)
    return _with_stragglers(*backward(forward(start.refined()), set(fixed)))


def _clusters(data: Prepared) -> np.ndarray | None:
    """Samples that may share their luck: those of a group, or of a stretch of time."""
    if data.groups is not None:
        return pd.factorize(data.groups)[0]
    if data.times is None:
        return None
    earlier = np.searchsorted(np.sort(data.times), data.times)
    return pd.factorize(earlier * N_STRETCHES // len(data.times))[0]


def forward(found: Explanation) -> Explanation:
    for _ in with_progress(count(), "Testing features"):
        best = found.best_newcomer() if len(found.features) < MAX_SEARCHED else None
        if best is None or not best.is_significant:
            break
        found = found.plus(best.term).refined()
    return found


def backward(found: Explanation, fixed: set[int]) -> Findings:
    """Drop the weakest feature for as long as it could not get in again."""
    support: dict[int, Evidence] = {}
    while True:
        # Dropping a needless feature cannot undo overwhelming evidence for another.
        doubtful = [
            j for j in found.features if j not in support or support[j].log_p > OVERWHELMING
        ]
        support |= {j: _rest(found, j).evidence_for(j, found.terms) for j in doubtful}
        weakest = max(support.keys() - fixed, key=lambda j: (support[j].log_p, j), default=None)
        if weakest is None or support[weakest].is_significant:
            return Findings(found, support)
        found = found.without(weakest).refined()
        del support[weakest]


def _rest(found: Explanation, feature: int) -> Explanation:
    """A near duplicate may be in only for a curve that the feature it repeats could supply."""
    rest = found.without(feature)
    return rest.refined() if rest.share_explained[feature] > NEAR_DUPLICATE else rest


def _with_stragglers(found: Explanation, support: dict[int, Evidence]) -> Findings:
    """Add whatever still passes the test, which a cycle or a rough proposal may have left out."""
    while True:
        passing = [e for e in map(found.evidence_for, found.promising()) if e.is_significant]
        if not passing:
            return Findings(found, support)
        for best in sorted(passing):
            if (evidence := found.evidence_for(best.term.features[0])).is_significant:
                support[best.term.features[0]], found = evidence, found.plus(evidence.term)
