"""What all subset searches share: a table, its scorer, the moves, and when a move is worth it."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.frames import as_pandas
from featsel.core.inputs import check_data, check_groups
from featsel.core.options import check_k, check_range, name_some
from featsel.core.resampling import shuffled_rows
from featsel.core.results import Selection
from featsel.core.scoring import GroupScorer
from featsel.core.target import task_of
from featsel.core.ties import TIE, first_best
from featsel.core.types import Column, Seed, Table, Task
from featsel.methods.criteria import Criterion, CrossValidated, ScorerFactory

type CriterionLike = Criterion | Callable[[pd.DataFrame, pd.Series], float] | None

# How often the best of many irrelevant features should pass the test. Its critical value is an
# estimate, and on wide tables false positives are about twice as common.
PROBE_TEST_LEVEL = 0.05
MIN_PROBES, MAX_PROBES = 60, 200  # fewer say too little about the tail; more only cost fits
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
    ) -> None:
        criterion = CrossValidated() if criterion is None else criterion
        self.table, target = check_data(X, y, task_of(getattr(criterion, "model", None), task))
        self.units = Units(self.table, feature_groups)
        self.n_features, self.k, self.margin = len(self.units), k, margin
        self.keep = self.units.named(keep, "keep")
        check_range("margin", margin, 0, np.inf)
        if k is not None:
            check_k(k, self.n_features, len(self.keep))
        self.groups = check_groups(X, groups)
        self.rng = np.random.default_rng(random_state)
        self.make_scorer: ScorerFactory
        if isinstance(criterion, Criterion):
            self.make_scorer = criterion.prepare(self.table, target, as_pandas(groups), self.rng)
        elif callable(criterion) and not isinstance(criterion, type):
            from featsel.methods.scorers import FunctionScorer

            self.make_scorer = partial(FunctionScorer, target=target, function=criterion)
        else:
            raise ValueError(
                "criterion must be CrossValidated(model), TrainingFit(), InformationGain() or a "
                f"function of (X_subset, y), not {criterion!r}."
            )
        self.scorer = self.plain_scorer = self.make_scorer(self.table)
        if len(self.units) < self.table.shape[1]:
            self.scorer = GroupScorer(self.scorer, self.units.members)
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

    def beats_probes(self, feature: int, smaller: Move, larger: Move) -> bool:
        """Whether the feature, which is all that `larger` adds, gains more than chance would.

        This is a permutation test with random probes (Stoppiglia et al., 2003).
        """
        if not self.is_better(larger.score, smaller.score):
            return False
        if self.margin == 0:
            return True
        n_candidates = self.n_features - len(smaller.subset)
        score, probe_scores = self._score_probes(feature, smaller.subset, n_candidates)
        baseline = smaller.score if np.isfinite(smaller.score) else np.median(probe_scores)
        chance_gain = best_by_chance(probe_scores - baseline, n_candidates)
        return self.is_better(score, baseline + self.margin * chance_gain)

    def _score_probes(
        self, feature: int, subset: list[int], n_candidates: int
    ) -> tuple[float, np.ndarray]:
        """The subset's score with the feature, and with each of many shuffled copies of it."""
        n_probes = int(np.clip(n_candidates, MIN_PROBES, MAX_PROBES))
        orders = np.array(
            [shuffled_rows(len(self.table), self.groups, self.rng) for _ in range(n_probes)]
        )
        inside, own = np.sort(self.units.positions(subset)), self.units.positions([feature])
        chosen, real = self.table.iloc[:, inside], self.table.iloc[:, own]
        probes = [
            self.plain_scorer.probes(chosen, real.iloc[:, j], orders) for j in range(len(own))
        ]
        # Each feature of a group, followed by its probes. One candidate takes one of each.
        parts = [part for j, its in enumerate(probes) for part in (real.iloc[:, j], its)]
        table = pd.concat([chosen, *parts], axis=1)
        table.columns = self.table.columns[np.append(inside, own.repeat(1 + n_probes))]
        candidates = np.arange(len(inside), table.shape[1]).reshape(len(own), -1).T.tolist()
        scorer, known = self.make_scorer(table), list(range(len(inside)))
        if len(own) == 1:
            scores = scorer.with_each(known, [j for [j] in candidates])
        else:
            scores = np.array([scorer.score(known + members) for members in candidates])
        self.counted(scores, subset)
        return scores[0], scores[1:]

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


def best_by_chance(probe_gains: np.ndarray, n_candidates: int) -> float:
    """The gain that the best of `n_candidates` irrelevant features would only rarely exceed.

    That is rarer than anything a few dozen probes show. But large chance gains die away
    exponentially, and the top quarter of the probes says how fast (peaks over a threshold).
    """
    ordered, n_top = np.sort(probe_gains), len(probe_gains) // 4
    top_quarter_starts = ordered[-n_top - 1]
    total_excess = np.sum(ordered[-n_top:] - top_quarter_starts)
    rarity = n_candidates / 4 / PROBE_TEST_LEVEL
    # With many probes this is mean excess × log(rarity). With few it allows for their luck.
    return top_quarter_starts + total_excess * (rarity ** (1 / n_top) - 1)


def refuse_large_search(n_subsets: int, max_subsets: float, remedy: str) -> None:
    if n_subsets > max_subsets:
        size = f"{n_subsets:,}" if n_subsets < 10**30 else f"over 2^{n_subsets.bit_length() - 1}"
        raise ValueError(
            f"This search would score {size} subsets, and the limit is {max_subsets:,}. "
            f"{remedy}, or raise max_subsets."
        )
