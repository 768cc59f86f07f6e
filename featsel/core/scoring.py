"""What a search asks of a criterion. The shortcuts override the plain loops here."""

from abc import ABC, abstractmethod

import numpy as np
import pandas as pd


class Scorer(ABC):
    """Scores subsets of one table, given as lists of feature positions. Higher is better."""

    fits_per_subset = 1

    @abstractmethod
    def score(self, subset: list[int]) -> float:
        """The score of one subset. It is -inf for the empty one if that cannot be scored."""

    def with_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        """The score after adding each candidate to the subset."""
        return np.array([self.score([*subset, feature]) for feature in candidates])

    def without_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        """The score after taking each candidate out of the subset."""
        return np.array([self.score([j for j in subset if j != feature]) for feature in candidates])

    def probes(self, chosen: pd.DataFrame, others: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
        """Random probes: the other features with their rows reordered, so they say nothing of y."""
        return others.iloc[order].set_axis(others.index)


class GroupScorer(Scorer):
    """Scores subsets of groups, each of which stands for the features that are its members."""

    def __init__(self, scorer: Scorer, members: list[list[int]]) -> None:
        self.scorer, self.members, self.fits_per_subset = scorer, members, scorer.fits_per_subset

    def score(self, subset: list[int]) -> float:
        return self.scorer.score([j for group in subset for j in self.members[group]])

    def probes(self, chosen: pd.DataFrame, others: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
        return self.scorer.probes(chosen, others, order)
