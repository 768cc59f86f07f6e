"""Every check of a user's table and target, and their conversion to the methods' arrays."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype

from featsel.options import as_list, check_choice, name_some

Table: TypeAlias = pd.DataFrame | ArrayLike
Column: TypeAlias = pd.Series | ArrayLike
Task: TypeAlias = Literal["classification", "regression"] | None
Seed: TypeAlias = int | np.random.Generator | None

MOST_INFERRED_CLASSES = 10
NUMBER_KINDS = "biuf"  # NumPy's letters for booleans, integers and floats
TIME_KINDS = "mM"


@dataclass(frozen=True)
class Target:
    """A checked target."""

    given: pd.Series  # as the user gave it, for the user's own model
    values: np.ndarray  # class numbers 0, 1, … in the labels' sorted order, or amounts
    n_classes: int  # 0 for regression

    @property
    def is_classes(self) -> bool:
        return self.n_classes > 0


def check_data(X: Table, y: Column, task: Task = None) -> tuple[pd.DataFrame, Target]:
    """Check a table and its target, each alone and against the other."""
    table = check_table(X)
    check_aligned(X, y, "y")
    return table, check_target(y, task)


def check_table(X: Table) -> pd.DataFrame:
    """Return X as a DataFrame with rows, columns and no repeated name."""
    if not isinstance(X, pd.DataFrame):
        if hasattr(X, "toarray"):
            raise ValueError("X is a sparse matrix. Pass X.toarray().")
        # A list goes through objects, or one text cell would turn every number into text.
        array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        if array.ndim != 2:
            raise ValueError(
                f"X must be a table of rows and columns, but its shape is {array.shape}. "
                "For one column, pass X[['name']] or x.reshape(-1, 1)."
            )
        X = pd.DataFrame(array, copy=False)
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
    if both_indexed and not X.index.equals(column.index):  # type: ignore[union-attr]
        raise ValueError(
            f"X and {name} have different indexes, so their rows may not match. Pass "
            f"{name}.loc[X.index] to match by label, or {name}.to_numpy() to match by position."
        )


def check_groups(X: Table, groups: Column | None) -> None:
    if groups is not None:
        check_aligned(X, groups, "groups")
        refuse_blanks(groups, "groups")


def refuse_blanks(column: Column, name: str) -> None:
    if n_blank := np.count_nonzero(pd.isna(column)):
        raise ValueError(
            f"{name} is blank in {n_blank} rows. Fill them in, or leave those rows out."
        )


def as_series(y: Column) -> pd.Series:
    if np.ndim(y) != 1:
        raise ValueError(f"y must be one column (1-D), but its shape is {np.shape(y)}.")
    return y if isinstance(y, pd.Series) else pd.Series(y)


def check_column(y: Column) -> pd.Series:
    """Return y as a Series with no blank."""
    series = as_series(y)
    if series.empty:
        raise ValueError("y is empty.")
    could_be_blank = not isinstance(series.dtype, np.dtype) or series.dtype.kind not in "biu"
    if could_be_blank and (n_blank := pd.isna(series.array).sum()):
        raise ValueError(f"y is blank in {n_blank} of {len(series)} rows. Leave those rows out.")
    if series.dtype == object:
        series = (
            pd.to_numeric(series) if infer_dtype(series) == "decimal" else series.infer_objects()
        )
    if series.dtype.kind == "f" and np.isinf(series.to_numpy()).any():
        raise ValueError("y holds an infinity. Leave those rows out.")
    return series


def check_target(y: Column, task: Task = None) -> Target:
    """Check y, and decide whether it holds classes or amounts unless `task` says."""
    check_choice("task", task, ["classification", "regression", None])
    series = check_column(y)
    is_number = series.dtype.kind in NUMBER_KINDS
    if series.dtype.kind in TIME_KINDS + "c" or (task == "regression" and not is_number):
        raise ValueError(f"y has the type {series.dtype}. Convert it to real numbers.")
    values = series.to_numpy()
    labels = _distinct(values) if is_number else pd.factorize(pd.unique(values), sort=True)[1]
    if len(labels) < 2:
        raise ValueError(
            f"y has one class or value only ({labels[0]}), so there is nothing to predict."
        )
    if task is None and is_number:
        task = "classification" if _look_like_classes(labels, len(series)) else "regression"
    if task == "regression":
        return Target(series, values.astype(float), 0)
    if len(labels) == len(series) > 2:
        raise ValueError(
            "Every row of y is a class of its own. If y holds amounts, convert it to numbers."
        )
    codes = labels.searchsorted(values) if is_number else pd.Index(labels).get_indexer(values)
    return Target(series, codes, len(labels))


def _distinct(numbers: np.ndarray) -> np.ndarray:
    ordered = np.sort(numbers)  # several times quicker than np.unique
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]


def _look_like_classes(distinct: np.ndarray, n_rows: int) -> bool:
    """Numbers are classes if there are two, or up to ten whole ones of which some repeat."""
    few = len(distinct) <= min(MOST_INFERRED_CLASSES, n_rows - 1)
    return len(distinct) == 2 or (few and bool((distinct % 1 == 0).all()))


def as_numbers(table: pd.DataFrame) -> np.ndarray:
    """The table as floats, for methods that need numbers. It may be a view: never write to it."""
    table, kinds = _with_kinds(table)
    if set(kinds) - set(NUMBER_KINDS):
        text = [kind not in NUMBER_KINDS for kind in kinds]
        raise ValueError(
            f"This method needs numbers, but columns {name_some(table.columns[text])} hold text, "
            "categories or dates. Encode them (pd.get_dummies), drop them, or use a method that "
            "takes them as they are: mutual_information, relieff or tree_importance."
        )
    values = table.to_numpy(dtype=float)
    if _may_have_gaps(values) and not np.isfinite(values).all():
        _refuse_infinities(values, table.columns)
        blank = table.columns[np.isnan(values).any(axis=0)]
        raise ValueError(
            f"This method needs a number in every cell, but columns {name_some(blank)} have "
            "blanks (NaN). Fill them (SimpleImputer), drop those rows, or use a method that takes "
            "blanks as they are: mutual_information, relieff or tree_importance."
        )
    return values


def as_mixed(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The table as floats with NaN for blanks, and a flag for each column of categories.

    Categories are numbered 0, 1, … in order of appearance, and dates count as numbers.
    The floats may be a view: never write to them.
    """
    table, kinds = _with_kinds(table)
    is_category = np.array([kind not in NUMBER_KINDS + TIME_KINDS for kind in kinds])
    if set(kinds) - set(NUMBER_KINDS):
        values = np.array([_column_as_floats(column) for _, column in table.items()]).T
    else:
        values = table.to_numpy(dtype=float)
    if _may_have_gaps(values):
        _refuse_infinities(values, table.columns)
    return values, is_category


def _column_as_floats(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in NUMBER_KINDS:
        return column.to_numpy(dtype=float)
    if column.dtype.kind in TIME_KINDS:
        return (column - column.min()).dt.total_seconds().to_numpy()
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _with_kinds(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Give a type to columns of objects that are all numbers or dates, and spell out the kinds."""
    types = table.dtypes.tolist()
    kinds = "".join([dtype.kind for dtype in types])
    if "O" in kinds and any(dtype.kind == "O" and isinstance(dtype, np.dtype) for dtype in types):
        table = table.convert_dtypes()
        for place, (_, column) in enumerate(table.items()):
            held = infer_dtype(column) if column.dtype == object else None
            if held in ("date", "datetime"):
                table.isetitem(place, pd.to_datetime(column, utc=True))
            elif held == "decimal":  # as databases give their exact numbers
                table.isetitem(place, pd.to_numeric(column))
        kinds = "".join([dtype.kind for dtype in table.dtypes])
    if "c" in kinds:
        columns = table.columns[[kind == "c" for kind in kinds]]
        raise ValueError(f"Complex data not supported: see columns {name_some(columns)}.")
    return table, kinds


def _may_have_gaps(values: np.ndarray) -> bool:
    """One blank or infinity spoils the sum of squares, which is quick to compute."""
    cells = values.ravel(order="K")
    return not np.isfinite(np.vdot(cells, cells))


def _refuse_infinities(values: np.ndarray, columns: pd.Index) -> None:
    if (infinite := np.isinf(values)).any():
        raise ValueError(
            f"Columns {name_some(columns[infinite.any(axis=0)])} hold an infinity. "
            "Replace it with a finite number or a blank."
        )


def positions_of(labels: Iterable[Hashable], table: pd.DataFrame, name: str) -> list[int]:
    """Where the named columns stand in the table. One label counts as a list of one."""
    labels = list(dict.fromkeys(as_list(labels)))
    if unknown := [label for label in labels if label not in table.columns]:
        raise ValueError(f"{name} names {name_some(unknown)}, which X does not have.")
    return table.columns.get_indexer(labels).tolist()


def task_of(model: Any, task: Task) -> Task:
    """A user's classifier or regressor settles the task, unless `task` does."""
    if model is None:
        return task
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise ValueError(f"model must be an estimator, such as Ridge(), not {model!r}.")
    from sklearn.base import is_classifier, is_regressor

    if task is None and is_classifier(model):
        return "classification"
    return "regression" if task is None and is_regressor(model) else task
