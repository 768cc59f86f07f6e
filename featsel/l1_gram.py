"""A design's Gram matrix, worked out only for the columns that a fit comes to need."""

import numpy as np

from featsel.l1_losses import gram_matrix


class GrowingGram:
    """`matrix` holds the mean products of the columns at `positions`, in that order."""

    def __init__(self, design: np.ndarray) -> None:
        self.design, self.is_known = design, np.zeros(len(design), dtype=bool)
        self.positions, self.matrix = np.empty(0, dtype=int), np.empty((0, 0))
        self.batches: list[np.ndarray] = []  # the columns themselves, as they were learnt
        self.is_whole = False

    def learn_all(self) -> None:
        if not self.is_whole:
            self.positions, self.matrix = np.arange(len(self.design)), gram_matrix(self.design)
            self.is_whole = self.is_known[:] = True

    def learn(self, is_wanted: np.ndarray) -> None:
        new = (is_wanted & ~self.is_known).nonzero()[0]
        if not len(new):
            return
        old, added = len(self.positions), self.design[new]
        across = [added @ batch.T / batch.shape[1] for batch in self.batches]
        matrix = np.empty((old + len(new), old + len(new)))
        matrix[old:] = np.concatenate([*across, gram_matrix(added)], axis=1)
        matrix[:old, :old], matrix[:old, old:] = self.matrix, matrix[old:, :old].T
        self.positions, self.matrix = np.concatenate([self.positions, new]), matrix
        self.is_known[new] = True
        self.batches.append(added)
