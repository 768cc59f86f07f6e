"""The columns that are in a lasso model, kept so that one can enter or leave without a new fit.

They are held as a basis: uncorrelated mixes of them, each of variance 1. A mix is a vector in two
halves. The first describes it: by its covariance with every column or, in a wide table, by its
value in every row, whichever is shorter. The second says how much it holds of each active column.
"""

import numpy as np
from scipy.linalg.blas import dger

from featsel.compiling import compiled
from featsel.l1_losses import gram_matrix

LEAST_NEW_VARIANCE = 1e-11  # with less than this of its own, a column only repeats the others


class ActiveColumns:
    def __init__(self, columns: np.ndarray) -> None:
        self.is_tall, self.half = len(columns) <= columns.shape[1], min(columns.shape)
        self.described = gram_matrix(columns) if self.is_tall else columns / np.sqrt(self.half)
        self.size, self.positions = 0, np.zeros(self.half, dtype=int)
        self.signs = np.zeros(len(columns))  # of the weights; 0 for a column that is out
        self.basis = np.zeros((self.half, 2 * self.half))
        # The mix that the prediction gains as alpha falls by 1. Its covariance with each active
        # column is that column's sign.
        self.direction = np.zeros(2 * self.half)

    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """As alpha falls by 1: how each weight grows, and how each column's pull falls."""
        growth = np.zeros(len(self.signs))
        growth[self.positions[: self.size]] = self.direction[self.half : self.half + self.size]
        return growth, self.covariances(self.direction)

    def covariances(self, mixes: np.ndarray, j: int | slice = slice(None)) -> np.ndarray:
        """Between one mix or several, and one column or all."""
        described = mixes[..., : self.half]
        return described[..., j] if self.is_tall else described @ self.described[j].T

    def add(self, j: int, sign: float, fall: float) -> None:
        """Take column j in, unless it is a combination of those already there (Gram-Schmidt)."""
        size, column = self.size, self.described[j]
        basis = self.basis[:size, : self.half + size]
        shared = self.covariances(basis, j).copy()
        own_variance = float(self.covariances(column, j)) - float(shared.dot(shared))
        if own_variance >= LEAST_NEW_VARIANCE and size < self.half:
            new = self.basis[size]
            _extend(new, self.direction, column, shared @ basis, own_variance**0.5, sign - fall)
            self.positions[size], self.signs[j], self.size = j, sign, size + 1

    def remove(self, j: int) -> None:
        """Reflect the basis so that only its last mix holds column j, and drop that mix."""
        place, last = int((self.positions == j).argmax()), self.size - 1
        basis = self.basis[: self.size]
        mirror = basis[:, self.half + place].copy()
        mirror[last] += np.copysign(np.linalg.norm(mirror), mirror[last])
        dger(-2 / mirror.dot(mirror), mirror @ basis, mirror, a=basis.T, overwrite_a=True)
        # The direction is a sum of the mixes, so it loses its share of the last one.
        holds = basis[last, self.half :]
        self.direction -= holds.dot(self.signs[self.positions]) * basis[last]
        basis[last] = 0
        # The last column fills the gap.
        for per_place in self.positions, basis.T[self.half :], self.direction[self.half :]:
            per_place[place], per_place[last] = per_place[last], 0
        self.size, self.signs[j] = last, 0


@compiled
def _extend(
    new: np.ndarray,
    direction: np.ndarray,
    column: np.ndarray,
    imitated: np.ndarray,
    spread: float,
    shortfall: float,
) -> None:
    """The new mix is what the basis cannot imitate of a column, scaled to variance 1. The direction
    takes enough of it to make up the shortfall in its own covariance with that column."""
    for i in range(len(imitated)):
        new[i] = ((column[i] if i < len(column) else 0) - imitated[i]) / spread
    new[len(imitated)] = 1 / spread
    for i in range(len(imitated) + 1):
        direction[i] += shortfall / spread * new[i]
