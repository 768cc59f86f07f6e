"""SciPy sparse matrices: kept sparse for the univariate filters, and made dense for the rest."""

from typing import Any

import numpy as np
import pandas as pd

from featsel.core.options import name_some

MAX_DENSE_BYTES = 2**30  # a method makes several copies of its table, and all must fit in memory


def is_sparse(X: Any) -> bool:
    return hasattr(type(X), "tocsc")  # without importing SciPy


def take_rows(X: Any, rows: np.ndarray) -> Any:
    return X[rows] if is_sparse(X) else X.take(rows, axis=0)


class SparseTable:
    """A sparse matrix of floats, stored feature by feature, and labelled as an array would be."""

    def __init__(self, X: Any) -> None:
        from scipy.sparse import csc_array

        if X.dtype.kind == "c":
            raise ValueError("Complex data not supported.")
        self.matrix = csc_array(X, dtype=float, copy=True)
        self.matrix.sum_duplicates()
        self.matrix.eliminate_zeros()
        self.shape, self.columns = X.shape, pd.RangeIndex(X.shape[1])
        self.n_stored = np.diff(self.matrix.indptr)  # for each feature

    def __len__(self) -> int:
        return self.shape[0]

    def take(self, rows: np.ndarray) -> SparseTable:
        return SparseTable(self.matrix[rows])

    def refuse(self, is_bad: np.ndarray, problem: str) -> None:
        """Name the features in which a stored value is flagged."""
        if is_bad.any():
            features = np.unique(np.repeat(self.columns, self.n_stored)[is_bad]).tolist()
            raise ValueError(f"Features {name_some(features)} {problem}")


def to_dense(X: Any) -> np.ndarray:
    if (size := 8 * X.shape[0] * X.shape[1]) > MAX_DENSE_BYTES:
        raise ValueError(
            f"This method needs dense data, and the sparse {X.shape[0]:,}×{X.shape[1]:,} matrix "
            f"would take {size / 1e9:.1f} GB; the limit is {MAX_DENSE_BYTES / 1e9:.1f} GB. Keep "
            "fewer features first with anova_f, chi_squared or mutual_information, which take it "
            "as it is, or pass X.toarray() if you have the memory."
        )
    return X.toarray()
