"""Each call to a model has a fixed cost, so predict many altered rows in one call."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.frames import as_narwhals
from featsel.fast.metrics import Metric

BATCH_ROWS, BATCH_CELLS = 2**14, 2**18  # a larger batch leaves the cache, and gains nothing


class Blocks:
    """A table as a few arrays, from which long tables of its kind and types are quickly made.

    Columns of one NumPy type travel together. Any other column travels as its row numbers.
    """

    def __init__(self, X: Any) -> None:
        self.X, self.frame = X, as_narwhals(X)
        self.blocks: list[tuple[list[int], np.ndarray]] = []
        self.others = list(range(X.shape[1]))
        if isinstance(X, np.ndarray):
            self.blocks, self.others = [(self.others, X.T)], []
        elif self.frame is None:
            types = X.dtypes.tolist()
            self.others = [j for j in self.others if not isinstance(types[j], np.dtype)]
            for dtype in {dtype for dtype in types if isinstance(dtype, np.dtype)}:
                columns = np.flatnonzero([str(own) == str(dtype) for own in types]).tolist()
                self.blocks.append((columns, X.iloc[:, columns].to_numpy(dtype).T))

    def shuffles(self, rows: np.ndarray, donors: np.ndarray, moves: np.ndarray) -> Any:
        """Each row once for each group, with that group's cells taken from its donor.

        A row's versions stand together because they take nearly the same path through a tree, and
        a processor is much faster on branches that it can foresee.
        """

        def cells(columns: list[int], values: np.ndarray) -> np.ndarray:
            groups, moved = moves[:, columns].nonzero()
            versions = np.repeat(values[:, rows, None], len(moves), axis=2)
            versions[moved, :, groups] = values[moved[:, None], donors[groups]]
            return versions

        return self._table(cells)

    def mixtures(self, rows: np.ndarray, donors: np.ndarray, is_known: np.ndarray) -> Any:
        """A row for each sample, donor and step. `is_known` is by feature, sample and step."""
        return self._table(
            lambda columns, values: np.where(
                is_known[columns, :, None], values[:, rows, None, None], values[:, donors, None]
            )
        )

    def _table(self, cells: Callable[[list[int], np.ndarray], np.ndarray]) -> Any:
        arrays = [cells(*block).reshape(len(block[0]), -1).T for block in self.blocks]
        if isinstance(self.X, np.ndarray):
            return arrays[0]
        sources = {j: cells([j], np.arange(len(self.X))[None]).ravel() for j in self.others}
        if self.frame is not None:
            first, *rest = (self.frame[rows, j] for j, rows in sources.items())
            return first.to_frame().with_columns(*rest).to_native()
        parts = [
            pd.DataFrame(array, columns=columns, dtype=array.dtype, copy=False)
            for (columns, _), array in zip(self.blocks, arrays, strict=True)
        ]
        parts += [pd.Series(self.X.iloc[:, j].array[rows], name=j) for j, rows in sources.items()]
        return pd.concat(parts, axis=1).sort_index(axis=1).set_axis(self.X.columns, axis=1)


def batched_drops(
    metric: Metric, baseline: float, table: Blocks, groups: list[list[int]], donors: np.ndarray
) -> Iterator[float]:
    """As `plain_drops`, for a model that predicts each row on its own."""
    n_rows, n_features = table.X.shape
    n_groups = max(1, min(2 * BATCH_CELLS // n_rows, BATCH_CELLS // n_features))
    for start in range(0, len(groups), n_groups):
        some = slice(start, start + n_groups)
        moves = np.zeros((len(groups[some]), n_features), dtype=bool)
        for moved, group in zip(moves, groups[some], strict=True):
            moved[group] = True
        parts = [
            metric.respond(table.shuffles(rows, donors[some, rows], moves))
            for rows in in_batches(np.arange(n_rows), *moves.shape)
        ]
        responses = np.concatenate(parts).reshape(n_rows, len(moves), *parts[0].shape[1:])
        drops = baseline - metric.measure(np.ascontiguousarray(responses.swapaxes(0, 1)))
        yield from np.where(abs(drops) < 1e-14 * abs(baseline), 0, drops)  # mere rounding


def in_batches(samples: np.ndarray, rows_each: int, n_features: int) -> list[np.ndarray]:
    step = max(1, min(BATCH_ROWS, BATCH_CELLS // n_features) // rows_each)
    return np.split(samples, range(step, len(samples), step))
