"""Polars and Arrow tables give what the same pandas table gives."""

from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import featsel as fs

X, y, _ = fs.datasets.make_running(120, n_noise=2)
MIXED = X.assign(
    word=np.where(X.info_0 > 0, "high", None),
    grade=pd.qcut(X.info_1, 3, labels=list("abc")),
    day=pd.date_range("2020", periods=120, tz="UTC").where(X.index != 3),
    flag=(X.info_2 > 0).astype("boolean").mask(X.index == 5),
    price=X.info_0.map(lambda value: Decimal(f"{value:.3f}")),
)
each_library = pytest.mark.parametrize(
    ("table_of", "column_of"),
    [(pl.from_pandas, pl.from_pandas), (pa.table, lambda values: pa.chunked_array([values]))],
    ids=["polars", "arrow"],
)


@each_library
@pytest.mark.parametrize("method", [fs.mutual_information, fs.relieff, fs.tree_importance])
def test_scores_keep_their_names(table_of, column_of, method):
    pd.testing.assert_series_equal(method(table_of(MIXED), column_of(y)), method(MIXED, y))


@each_library
@pytest.mark.parametrize(
    "method", [fs.forward_selection, fs.l1_selection, fs.stability_selection, fs.select]
)
def test_selections_keep_their_names(table_of, column_of, method):
    groups = pd.Series(X.index // 4)
    found = method(table_of(X), column_of(y), groups=column_of(groups))
    assert found.features == method(X, y, groups=groups).features != []


@each_library
def test_selector_keeps_the_kind_of_table_and_checks_the_order(table_of, column_of):
    selector = fs.Selector(fs.anova_f, k=1).fit(table_of(X[["noise_0", "info_0"]]), column_of(y))
    assert selector.transform(table_of(X[["noise_0", "info_0"]])).equals(table_of(X[["info_0"]]))
    with pytest.raises(ValueError, match="order"):
        selector.transform(table_of(X[["info_0", "noise_0"]]))


@pytest.mark.parametrize("table_of", [pd.DataFrame, pl.from_pandas, pa.table, pa.record_batch])
@pytest.mark.parametrize(("output", "kind"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
def test_set_output(table_of, output, kind):
    table = MIXED[["noise_0", "info_0", "grade"]]
    selector = clone(fs.Selector(fs.mutual_information, k=2).set_output(transform=output))
    kept = selector.fit_transform(table_of(table), y)
    assert isinstance(kept, kind) and list(kept.columns) == ["info_0", "grade"]
    assert list(kept["grade"]) == list(table.grade) and kept["info_0"].to_numpy().dtype == float


@pytest.mark.parametrize(
    "step", [FunctionTransformer(lambda table: table.select(pl.all())), "passthrough"]
)
def test_a_fitted_model_gets_the_kind_of_table_that_it_knows(step):
    table = pl.from_pandas(X)
    importance = partial(fs.permutation_importance, y=y, n_repeats=2)
    expected = importance(LogisticRegression().fit(X, y), X)
    found = importance(make_pipeline(step, LogisticRegression()).fit(table, y), table)
    pd.testing.assert_frame_equal(found, expected)


def test_a_lazy_frame_is_named():
    with pytest.raises(ValueError, match="collect"):
        fs.variance(pl.from_pandas(X).lazy())


@pytest.mark.parametrize(
    "spelled",
    [
        pd.array(list(map(Decimal, range(120))), pd.ArrowDtype(pa.decimal128(9, 2))),
        pd.period_range("2020-01-01", periods=120, freq="D"),
        pd.period_range("2020-01-01", periods=120, freq="D").astype(object),
    ],
)
def test_decimals_and_periods_are_ordered_values_and_not_categories(spelled):
    found, expected = (
        fs.mutual_information(pd.DataFrame({"x": x}), y) for x in (spelled, range(120))
    )
    pd.testing.assert_series_equal(found, expected)


@pytest.mark.parametrize(
    "column_of", [pl.from_pandas, pa.array, lambda values: pa.chunked_array([values])]
)
def test_an_ordered_target_keeps_its_order(column_of):
    grades = pd.qcut(X.info_0 + 3 * X.noise_0, 4, labels=["none", "low", "high", "all"])
    given = grades.astype(str).to_list()
    column = (
        pl.Series(given, dtype=pl.Enum(grades.cat.categories.to_list()))
        if column_of is pl.from_pandas
        else column_of(grades)
    )
    pd.testing.assert_frame_equal(fs.select(X, column, k=1).table, fs.select(X, grades, k=1).table)


@pytest.mark.parametrize("table_of", [pl.from_pandas, pa.table])
def test_a_selector_that_keeps_nothing_keeps_the_rows(table_of):
    assert fs.Selector(fs.anova_f, threshold=1e9).fit_transform(table_of(X), y).shape == (120, 0)
