"""Polars and Arrow tables, which narwhals reads without our depending on either library."""

from typing import Any

import numpy as np
import pandas as pd


def as_narwhals(data: Any) -> Any:
    """A Polars or Arrow table or column in narwhals' wrapper, and None for anything else."""
    if isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        return None
    import narwhals as nw

    if hasattr(data, "__arrow_c_array__") and not hasattr(data, "schema"):
        import pyarrow as pa

        data = pa.chunked_array([data])  # the only Arrow column that narwhals knows
    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise ValueError("X is a lazy frame, which holds no values yet. Pass X.collect().")
    if wrapped is data and hasattr(data, "schema") and hasattr(data, "__arrow_c_stream__"):
        return nw.from_arrow(data, backend="pyarrow")  # such as a record batch
    return wrapped if isinstance(wrapped, nw.DataFrame | nw.Series) else None


def as_pandas(data: Any) -> Any:
    """A Polars or Arrow table or column as pandas, with its names. Anything else as it is."""
    if (wrapped := as_narwhals(data)) is None:
        return data
    if not hasattr(wrapped, "columns"):
        return _pandas_column(wrapped)
    return pd.DataFrame({column.name: _pandas_column(column) for column in wrapped.iter_columns()})


def _pandas_column(column: Any) -> pd.Series:
    """Each library converts its own categories, which keeps their order."""
    import narwhals as nw

    if column.dtype in (nw.Categorical, nw.Enum):
        return column.to_native().to_pandas().rename(column.name)
    return pd.Series(column.to_numpy(), name=column.name)
