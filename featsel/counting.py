"""The one counting loop behind chi-squared, mutual information, mRMR and subset gain."""

import numpy as np

from featsel.compiling import compiled

# Adding to a cell must wait for the last addition to it. Columns that take turns seldom wait.
TOGETHER = 4


@compiled
def contingency_tables(codes: np.ndarray, other: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """counts[j, a, b] is the number of rows in which column j has code a and `other` has code b.

    The `shape` of a table must have room for every code.
    """
    n_columns, n_rows = codes.shape
    counts = np.zeros((n_columns, *shape), dtype=np.int64)
    for first in range(0, n_columns, TOGETHER):
        tables, own = counts[first:], codes[first : first + TOGETHER]
        for row in range(n_rows):
            for j in range(TOGETHER):
                if j < len(own):  # unsigned below, which spares the check for a negative index
                    tables[j, np.uint32(own[j, row]), np.uint32(other[row])] += 1
    return counts
