"""Checking a user's table, and that the target and the groups belong to its rows."""

from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from featsel.core.frames import as_pandas
from featsel.core.options import as_list, name_some
from featsel.core.sparse import SparseTable, is_sparse, to_dense
from featsel.core.target import Target, check_target
from featsel.core.types import Column, Table, Task


def check_data(
    X: Table,
    y: Column,
    task: Task = None,
    sample_weight: Column | None = None,
    *,
    keep_sparse: bool = False,
    any_units: bool = False,
) -> tuple[pd.DataFrame, Target]:
    """Check a table and its target, each alone and against the other."""
    table = check_table(X, keep_sparse=keep_sparse)
    check_aligned(X, y, "y")
    return table, replace(check_target(y, task, any_units), weights=check_weights(X, sample_weight))


def check_weights(X: Table, sample_weight: Column | None) -> np.ndarray | None:
    if sample_weight is None:
        return None
    check_aligned(X, sample_weight, "sample_weight")
    weights = np.asarray(as_pandas(sample_weight), dtype=float)
    if weights.ndim != 1 or not (np.isfinite(weights).all() and weights.min() >= 0 < weights.max()):
        raise ValueError("sample_weight must be finite numbers, none below 0 and some above.")
    return weights


def check_table(X: Table, *, keep_sparse: bool = False) -> pd.DataFrame:
    """Return X as a DataFrame with rows, columns and no repeated name.

    With `keep_sparse`, a sparse matrix becomes a SparseTable instead.
    """
    X = as_pandas(X)
    if isinstance(X, list | tuple):  # as objects, or one string would turn every number into one
        X = np.asarray(X, dtype=object)
    if np.ndim(X) != 2:
        raise ValueError(
            f"X must be a table of rows and columns, but its shape is {np.shape(X)}. "
            "For one feature, pass X[['name']] or x.reshape(-1, 1)."
        )
    if is_sparse(X):
        X = SparseTable(X) if keep_sparse else pd.DataFrame(to_dense(X), copy=False)
    elif not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(np.asarray(X), copy=False)
    if 0 in X.shape:
        raise ValueError(f"X is empty: it has {X.shape[0]} rows and {X.shape[1]} columns.")
    if not X.columns.is_unique:
        repeated = X.columns[X.columns.duplicated()].unique()
        raise ValueError(f"X repeats the column names {name_some(repeated)}. Rename them.")
    return X


def check_aligned(X: Table, column: Column, name: str) -> None:
    """Refuse a column, such as y or the groups, whose rows are not X's rows."""
    if np.ndim(column) == 0:
        raise ValueError(f"{name} must hold a value for each row of X, but it is {column!r}.")
    n_rows, n_values = np.shape(X)[0], np.shape(column)[0]
    if n_rows != n_values:
        raise ValueError(f"X has {n_rows} rows but {name} has {n_values}.")
    both_indexed = isinstance(X, pd.DataFrame) and isinstance(column, pd.Series | pd.DataFrame)
    if both_indexed and not X.index.equals(column.index):
        raise ValueError(
            f"X and {name} have different indexes, so their rows may not match. Pass "
            f"{name}.loc[X.index] to match by label, or {name}.to_numpy() to match by position."
        )


def refuse_shared_groups(X: Table, groups: Column | None) -> None:
    """For a test that would take the rows of one group for separate evidence."""
    if (codes := check_groups(X, groups)) is not None and len(np.unique(codes)) < len(codes):
        raise ValueError(
            "This test needs independent samples, and some rows share a group. Give it one row for "
            "each group, such as the group's mean, or use stability_selection."
        )


def check_groups(X: Table, groups: Column | None) -> np.ndarray | None:
    """Each sample's group, numbered from 0 in order of appearance."""
    if groups is None:
        return None
    check_aligned(X, groups, "groups")
    refuse_missing(groups := as_pandas(groups), "groups")
    return pd.factorize(np.asarray(groups))[0]


def refuse_missing(column: Column, name: str) -> None:
    if n_missing := np.count_nonzero(pd.isna(column)):
        raise ValueError(
            f"{name} is missing in {n_missing} rows. Fill them in, or leave those rows out."
        )


def positions_of(labels: Iterable[Hashable], table: pd.DataFrame, name: str) -> list[int]:
    """Where the named features stand in the table. One label counts as a list of one."""
    labels = list(dict.fromkeys(as_list(labels)))
    if unknown := [label for label in labels if label not in table.columns]:
        raise ValueError(f"{name} names {name_some(unknown)}, which X does not have.")
    return table.columns.get_indexer(labels).tolist()
