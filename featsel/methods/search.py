"""What all subset searches share: a table, its scorer, the moves, and when a move is worth it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.inputs import check_data, check_groups
from featsel.core.options import check_k, check_range, name_some
from featsel.core.progress import with_progress
from featsel.core.resampling import shuffled_rows
from featsel.core.results import Selection
from featsel.core.scoring import GroupScorer, Scorer
from featsel.core.target import task_of
from featsel.core.ties import TIE, first_best
from featsel.core.types import Column, Seed, Table, Task
from featsel.methods.criteria import Criterion, CrossValidated, ScorerFactory, without_weightless

type CriterionLike = Criterion | Callable[[pd.DataFrame, pd.Series], float] | None

N_SHUFFLES = 19  # by chance, the real table is the best of these twenty one time in twenty
# The other shuffles are skipped for a gain of this many times the largest change from any probe,
# once there have been this many probes. Chance almost never does that, and strong features do.
CLEAR_LEAD, MIN_PROBES = 10, 60
MAX_SUBSETS = 200_000  # minutes with the default models


class Move(NamedTuple):
    """A move, and the subset and score that it leads to."""

    action: str
    feature: int | None
    subset: list[int]
    score: float


class SubsetSearch:
    """One table under one criterion. A subset lists positions; a group of features has one."""

    def __init__(
        self,
        X: Table,
        y: Column,
        k: int | None,
        criterion: CriterionLike,
        margin: float,
        groups: Column | None,
        task: Task,
        random_state: Seed,
        keep: Iterable[Hashable],
        feature_groups: FeatureGroups,
        sample_weight: Column | None,
    ) -> None:
        criterion = CrossValidated() if criterion is None else criterion
        task, cv = task_of(getattr(criterion, "model", None), task), getattr(criterion, "cv", None)
        table, target = check_data(X, y, task, sample_weight)
        check_groups(X, groups)
        self.table, target, groups, cv = without_weightless(table, target, groups, cv, task)
        if isinstance(criterion, CrossValidated) and cv is not criterion.cv:
            criterion = replace(criterion, cv=cv)
        self.units = Units(self.table, feature_groups)
        self.n_features, self.k, self.margin = len(self.units), k, margin
        self.keep = self.units.named(keep, "keep")
        check_range("margin", margin, 0, np.inf)
        if k is not None:
            check_k(k, self.n_features, len(self.keep))
        self.groups = None if groups is None else pd.factorize(np.asarray(groups))[0]
        self.rng = np.random.default_rng(random_state)
        self.make_scorer: ScorerFactory
        if isinstance(criterion, Criterion):
            self.make_scorer = criterion.prepare(self.table, target, groups, self.rng)
        elif callable(criterion) and not isinstance(criterion, type):
            from featsel.methods.scorers import FunctionScorer

            self.make_scorer = partial(FunctionScorer, target=target, function=criterion)
        else:
            raise ValueError(
                "criterion must be CrossValidated(model), TrainingFit(), InformationGain() or a "
                f"function of (X_subset, y), not {criterion!r}."
            )
        self.scorer = self._scorer_of(self.table)
        self.n_fits = 0
        self.empty_score = self.scorer.score([])
        # Once the fit is perfect, scores are nothing but rounding, and must still tie.
        self.rounding = TIE**2 * abs(self.empty_score) if np.isfinite(self.empty_score) else 0.0

    def start_at(self, subset: list[int], action: str = "start") -> Move:
        score = self.counted([self.scorer.score(subset)], subset)[0] if subset else self.empty_score
        return Move(action, None, subset, score)

    def best_addition(self, subset: list[int], among: Iterable[int] | None = None) -> Move | None:
        """Add the feature that raises the score most, if any is left."""
        candidates = sorted(set(range(self.n_features) if among is None else among) - set(subset))
        if not candidates:
            return None
        scores = self.counted(self.scorer.with_each(subset, candidates), subset)
        best = first_best(scores, self.rounding)
        return Move("add", candidates[best], [*subset, candidates[best]], scores[best])

    def best_removal(self, subset: list[int]) -> Move | None:
        """Remove the feature that is missed least, if any may go."""
        # Last first, so that of tied features the earlier one stays.
        candidates = sorted(set(subset) - set(self.keep), reverse=True)
        if not candidates:
            return None
        scores = self.counted(self.scorer.without_each(subset, candidates), subset)
        best = first_best(scores, self.rounding)
        rest = [feature for feature in subset if feature != candidates[best]]
        return Move("remove", candidates[best], rest, scores[best])

    def is_better(self, score: float, other: float) -> bool:
        """Whether a score is higher than another by more than rounding."""
        return score > other + (TIE * abs(score) + self.rounding if np.isfinite(score) else 0)

    def beats_probes(self, smaller: Move, larger: Move) -> bool:
        """Whether the features that `larger` adds gain more than chance would.

        The search chose them as the best of the candidates, so they must beat the best of the
        candidates' random probes, in every shuffle: the max-T test (Westfall and Young, 1993).
        """
        if not self.is_better(larger.score, smaller.score):
            return False
        if self.margin == 0:
            return True
        subset = smaller.subset
        added = [feature for feature in larger.subset if feature not in subset]
        # Fitted afresh, as its probes are, or a solver's tolerance would break a tie with them.
        rescored = self._scorer_of(self.table).with_each(subset + added[:-1], added[-1:])
        [score], probes = self.counted(rescored, subset), np.empty(0)
        for _ in with_progress(range(N_SHUFFLES), "Shuffles", N_SHUFFLES):
            probes = np.append(probes, self._score_probes(subset, len(added)))
            baseline = smaller.score if np.isfinite(smaller.score) else np.median(probes)
            chance_gains = self.margin * (probes - baseline)
            if not self.is_better(score, baseline + chance_gains.max()):
                return False
            if len(probes) >= MIN_PROBES and score - baseline > CLEAR_LEAD * max(abs(chance_gains)):
                break
        return True

    def _score_probes(self, subset: list[int], n_added: int) -> list[float]:
        """Shuffle the candidates, add the best probe `n_added` times, and give every score seen."""
        scorer, seen = self._scorer_of(self._shuffled_except(subset)), []
        for _ in range(n_added):
            candidates = sorted(set(range(self.n_features)) - set(subset))
            scores = self.counted(scorer.with_each(subset, candidates), subset)
            subset = [*subset, candidates[scores.argmax()]]
            seen += scores.tolist()
        return seen

    def _shuffled_except(self, subset: list[int]) -> pd.DataFrame:
        """The table with probes for the other features. One order keeps their correlations."""
        is_chosen = np.isin(np.arange(self.table.shape[1]), self.units.positions(subset))
        chosen, others = self.table.loc[:, is_chosen], self.table.loc[:, ~is_chosen]
        order = shuffled_rows(len(self.table), self.groups, self.rng)
        table = pd.concat([chosen, self.scorer.probes(chosen, others, order)], axis=1)
        return table.iloc[:, np.argsort(np.argsort(~is_chosen, kind="stable"))]

    def _scorer_of(self, table: pd.DataFrame) -> Scorer:
        scorer = self.make_scorer(table)
        has_groups = len(self.units) < table.shape[1]
        return GroupScorer(scorer, self.units.members) if has_groups else scorer

    def counted(self, scores: Any, near: list[int]) -> np.ndarray:
        """Count the fits behind these scores, and refuse a score that is not a number."""
        self.n_fits += len(scores) * self.scorer.fits_per_subset
        if np.isnan(scores).any():
            names = name_some(self.units.labels[near])
            raise ValueError(f"The criterion gave NaN for a subset at or next to [{names}].")
        return np.asarray(scores)

    def selection(self, steps: list[Move], final: Move) -> Selection:
        labels = self.units.labels.tolist()
        history: dict[str, list[Any]] = {
            "action": [step.action for step in steps],
            "feature": ["" if step.feature is None else labels[step.feature] for step in steps],
            "size": [len(step.subset) for step in steps],
            "score": [step.score for step in steps],
            "subset": [[labels[feature] for feature in step.subset] for step in steps],
        }
        features = self.units.features(final.subset)
        # A step is told by the one feature that it moves, or else by its whole subset.
        moves = [step.feature is not None for step in steps]
        if all(moves):
            del history["subset"]
        elif not any(moves):
            del history["feature"]
        return Selection(features, history=pd.DataFrame(history), n_fits=self.n_fits)


def refuse_large_search(n_subsets: int, max_subsets: float, remedy: str) -> None:
    if n_subsets > max_subsets:
        size = f"{n_subsets:,}" if n_subsets < 10**30 else f"over 2^{n_subsets.bit_length() - 1}"
        raise ValueError(
            f"This search would score {size} subsets, and the limit is {max_subsets:,}. "
            f"{remedy}, or raise max_subsets."
        )
