"""Names for the kinds of argument that the methods share."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

type Table = Any  # a pandas, Polars or Arrow table, a 2-D array or a SciPy sparse matrix
type Column = Any  # a value for each sample: a Series, a 1-D array or a list
type Task = Literal["classification", "regression"] | None
type Seed = int | np.random.Generator | None
type Scoring = str | Callable[..., float] | None  # a scikit-learn scorer, or its name
