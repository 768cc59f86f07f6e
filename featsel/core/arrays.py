"""A checked table as the array of floats that a method works on."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from featsel.core.options import name_some
from featsel.core.sparse import SparseTable

NUMBER_KINDS = "biuf"  # NumPy's letters for booleans, integers and floats
TIME_KINDS = "mM"
HAS_INFINITY = "hold an infinity. Replace it with a finite number or a missing value."
LARGEST = 1e120
EXTREME_UNITS = (
    "values above 1e120, or none above 1e-120, which cannot be squared. Change the units."
)
HAS_MISSING = (
    "have missing values (NaN), and this method needs a number in every cell. Fill them "
    "(SimpleImputer), drop those rows, or use a method that takes missing values as they are: "
    "mutual_information, relieff or tree_importance."
)


def as_numbers(table: pd.DataFrame) -> np.ndarray:
    """The table as floats, for methods that need numbers. It may be a view: never write to it."""
    if isinstance(table, SparseTable):
        table.refuse(np.isnan(table.matrix.data), HAS_MISSING)
        return check_sizes(table)
    table, kinds = _with_kinds(table)
    if set(kinds) - set(NUMBER_KINDS):
        others = table.columns[[kind not in NUMBER_KINDS for kind in kinds]]
        raise ValueError(
            f"This method needs numbers, but features {name_some(others)} are categorical or "
            "dates. Encode them (pd.get_dummies), drop them, or use a method that takes them as "
            "they are: mutual_information, relieff or tree_importance."
        )
    values = table.to_numpy(dtype=float)
    if not _is_surely_ordinary(values):
        _refuse_extremes(_sizes(values), table.columns)
        _refuse(np.isnan(values).any(axis=0), table.columns, HAS_MISSING)
    return values


def as_mixed(
    table: pd.DataFrame, keep_integers: bool = False, any_units: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The table as floats with NaN for missing values, and a flag for each categorical feature.

    Categories are numbered 0, 1, … in order of appearance, and dates count as numbers.
    The floats may be a view: never write to them. With `keep_integers`, a table of nothing but
    int64 stays so. A method that squares no value may take `any_units`.
    """
    table, kinds = _with_kinds(table)
    is_categorical = np.array([kind not in NUMBER_KINDS + TIME_KINDS for kind in kinds], bool)
    if keep_integers and set(kinds) == {"i"} and (values := table.to_numpy()).dtype == np.int64:
        return values, is_categorical
    if set(kinds) - set(NUMBER_KINDS):
        values = np.array([_column_as_floats(column) for _, column in table.items()]).T
    else:
        values = table.to_numpy(dtype=float)
    if not _is_surely_ordinary(values):
        sizes = _sizes(values)
        _refuse(np.isinf(sizes), table.columns, HAS_INFINITY)
        if not any_units:
            _refuse_extremes(sizes, table.columns)
    return values, is_categorical


def check_sizes(table: SparseTable) -> Any:
    """The sparse matrix, if no feature of it is infinite, huge or tiny."""
    matrix, is_stored = table.matrix, table.n_stored > 0
    sizes = np.fmax.reduceat(np.abs(matrix.data), matrix.indptr[:-1][is_stored])
    _refuse_extremes(sizes, table.columns[is_stored])
    return matrix


def is_extreme(sizes: np.ndarray) -> np.ndarray:
    """Whether these largest absolute values are such that their squares could leave the floats."""
    return (sizes > LARGEST) | ((sizes > 0) & (sizes < 1 / LARGEST))


def with_plain_type(column: pd.Series) -> pd.Series:
    """Numbers and dates that pandas stores as objects, as floats and timestamps."""
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    held = infer_dtype(column) if column.dtype == object else None
    if held == "decimal" or column.dtype.type is Decimal:  # as databases give exact numbers
        return pd.to_numeric(column.astype(object)).astype(float)
    if held in ("date", "datetime"):
        return pd.to_datetime(column, utc=True)
    if held == "period":
        return pd.to_datetime(column.map(lambda period: period.start_time, na_action="ignore"))
    return column


def _column_as_floats(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in NUMBER_KINDS:
        return column.to_numpy(dtype=float)
    if column.dtype.kind in TIME_KINDS:
        return (column - column.min()).dt.total_seconds().to_numpy(dtype=float)
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _with_kinds(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Give a type to columns of objects that are all numbers or dates, and spell out the kinds."""
    types = table.dtypes.tolist()
    kinds = "".join([dtype.kind for dtype in types])
    labels = pd.StringDtype | pd.CategoricalDtype
    if "O" in kinds and not all(t.kind != "O" or isinstance(t, labels) for t in types):
        table = table.copy(deep=False)
        for place, (_, column) in enumerate(table.items()):
            if column.dtype.kind == "O":
                column = with_plain_type(column)
                table.isetitem(place, column.convert_dtypes() if column.dtype == object else column)
        kinds = "".join([dtype.kind for dtype in table.dtypes])
    if "c" in kinds:
        features = table.columns[[kind == "c" for kind in kinds]]
        raise ValueError(f"Complex data not supported: see features {name_some(features)}.")
    return table, kinds


def _is_surely_ordinary(values: np.ndarray) -> bool:
    """One NaN or huge value spoils the sum of squares, which is quick to compute. And only a
    feature whose first value is tiny or 0 can be tiny throughout."""
    cells, doubtful = values.ravel(order="K"), np.abs(values[0]) < 1 / LARGEST
    if not np.vdot(cells, cells) < LARGEST**2:
        return False
    return not (doubtful.any() and is_extreme(_sizes(values[:, doubtful])).any())


def _sizes(values: np.ndarray) -> np.ndarray:
    """Each feature's largest absolute value, or 0 for a constant, whose units cannot matter."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return np.where((low == high) & np.isfinite(low), 0, np.maximum(high, -low))


def _refuse_extremes(sizes: np.ndarray, labels: pd.Index) -> None:
    _refuse(np.isinf(sizes), labels, HAS_INFINITY)
    _refuse(is_extreme(sizes), labels, f"have {EXTREME_UNITS}")


def _refuse(is_bad: np.ndarray, labels: pd.Index, problem: str) -> None:
    if is_bad.any():
        raise ValueError(f"Features {name_some(labels[is_bad])} {problem}")
