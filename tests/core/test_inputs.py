"""The rules that hold for every method."""

import subprocess
import sys
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import pytest

import featsel as fs
from featsel.core.target import check_target

ANY_COLUMNS = {
    "chi_squared": fs.chi_squared,
    "mutual_information": fs.mutual_information,
    "relief": fs.relief,
    "relieff": fs.relieff,
    "tree_importance": fs.tree_importance,
    "mrmr": partial(fs.mrmr, k=2),
    "shadow_selection": fs.shadow_selection,
    "fdr_selection": fs.fdr_selection,
    "knockoff_selection": partial(fs.knockoff_selection, fdr=1),
    "forward_by_gain": partial(fs.forward_selection, k=2, criterion=fs.InformationGain()),
}
NUMBERS_ONLY = {
    "correlation": fs.correlation,
    "anova_f": fs.anova_f,
    "prune_correlated": fs.prune_correlated,
    "forward_selection": fs.forward_selection,
    "backward_elimination": fs.backward_elimination,
    "best_subset": fs.best_subset,
    "las_vegas": partial(fs.las_vegas, patience=5),
    "rfe": partial(fs.rfe, k=2),
    "l1_selection": fs.l1_selection,
    "stability_selection": partial(fs.stability_selection, n_resamples=10),
}


def each(methods):
    return pytest.mark.parametrize("method", methods.values(), ids=methods)


each_method = each(ANY_COLUMNS | NUMBERS_ONLY)


@pytest.fixture
def X():
    return pd.DataFrame(np.random.default_rng(1).normal(size=(80, 3)), columns=["a", "b", "c"])


@pytest.fixture(params=["classes", "amounts"])
def y(request, X):
    amount = 2 * X.a - X.b + np.random.default_rng(2).normal(0, 0.3, 80)
    return amount if request.param == "amounts" else (amount > 0).map({True: "up", False: "down"})


def assert_same(first, second):
    if isinstance(first, fs.Selection):
        assert first.features == second.features
    else:
        np.testing.assert_allclose(first, second, rtol=1e-5, atol=1e-7)


@each_method
def test_units_do_not_matter_and_inputs_are_untouched(method, X, y):
    before = X.copy(), y.copy()
    assert_same(method(X, y), method(X.assign(a=X.a * 1e-9, b=X.b * 1e6 + 1e9), y))
    assert X.equals(before[0])
    assert y.equals(before[1])


@each_method
@pytest.mark.parametrize("unit", [1e160, 1e-170])
@pytest.mark.parametrize("named", ["'a'", "target"])
def test_extreme_units_change_nothing_or_are_refused(method, X, unit, named):
    of_feature, of_target = (unit, 1) if named == "'a'" else (1, unit)
    try:
        found = method(X.assign(a=X.a * of_feature), (X.a - X.b) * of_target)
    except ValueError as error:
        assert named in str(error) and "units" in str(error)
    else:
        assert_same(found, method(X, X.a - X.b))


@each_method
def test_a_read_only_array_works_like_a_table(method, X, y):
    array = X.to_numpy(copy=True)
    array.flags.writeable = False
    assert_same(method(array, list(y)), method(X.set_axis(range(3), axis=1), y))


@each_method
def test_a_constant_column_scores_zero_or_is_left_out(method, X, y):
    result = method(X.assign(flat=0.1)[["flat", *X]], y)
    if isinstance(result, fs.Selection):
        assert method is fs.prune_correlated or "flat" not in result.features
        result = result.scores
    assert result is None or result["flat"] == 0


@each(ANY_COLUMNS)
def test_text_dates_and_blanks_are_taken_as_they_are(method, X):
    mixed = X.assign(
        a=pd.qcut(X.a, 4, labels=list("pqrs")).astype(object).mask(X.index < 3),
        b=X.b.astype("Float64").mask(X.index == 9),
        c=pd.date_range("2020-01-01", periods=80).where(X.index != 5),
        empty=np.nan,
    )
    respelled = mixed.assign(
        a=mixed.a.map(dict(zip("pqrs", "zxwy", strict=True))).astype("category")
    )
    assert_same(method(mixed, X.a), method(respelled, X.a))
    result = method(mixed, X.a > 0)
    assert "a" in (result.features if isinstance(result, fs.Selection) else [result.idxmax()])


@each(NUMBERS_ONLY)
@pytest.mark.parametrize(
    ("column", "message"),
    [
        (["n", "s"] * 40, "'town'.*get_dummies"),
        (pd.date_range("2020-01-01", periods=80), "'town'.*dates"),
        ([np.nan, *range(79)], "'town'.*missing"),
        (pd.array([None, *range(79)], dtype="Int64"), "'town'.*missing"),
        (pd.Series([None, *range(79)], dtype=object), "'town'.*missing"),
    ],
)
def test_a_column_that_is_not_numbers_is_named(method, X, column, message):
    with pytest.raises(ValueError, match=message):
        method(X.assign(town=column), X.a)


@each_method
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: (X.assign(b=np.inf), y), "'b'.*infinity"),
        (lambda X, y: (X, y.mask(y.index == 3)), "missing in 1 of 80"),
        (lambda X, y: (X, y * np.inf), "infinity"),
        (lambda X, y: (X, ["a"] * 80), "one class"),
        (lambda X, y: (X, y[:50]), "80 rows but y has 50"),
        (lambda X, y: (X, y.sort_values()), "different indexes"),
        (lambda X, y: (X[["a", "b", "a"]], y), "repeats.*'a'"),
        (lambda X, y: (X.a, y), "rows and columns"),
        (lambda X, y: (X[[]], y), "empty"),
        (lambda X, y: (X, X), "one column"),
        (lambda X, y: (X, "a"), "a value for each row"),
    ],
)
def test_bad_input_is_named(method, X, spoil, message):
    with pytest.raises(ValueError, match=message):
        method(*spoil(X, X.a))


@pytest.mark.parametrize(
    "method", [fs.mrmr, fs.rfe, fs.forward_selection, fs.backward_elimination, fs.best_subset]
)
@pytest.mark.parametrize("k", [0, 4, 1.5, True, "2"])
def test_an_impossible_k_is_named(method, X, k):
    with pytest.raises(ValueError, match=f"3, not {k!r}"):
        method(X, X.a, k=k)


@pytest.mark.parametrize(
    ("y", "n_classes"),
    [
        (["b", "a", "b"], 2),
        ([True, False], 2),
        ([0.5, 1.5, 0.5], 2),
        ([1.0, 2.0, 3.0, 1.0], 3),
        (list(range(10)) * 2, 10),
        (list(range(11)) * 2, 0),
        ([1, 2, 3], 0),
        ([0.5, 1.5, 2.5, 0.5], 0),
        (pd.Categorical(list(range(30)) * 2), 30),
        ([1, "a", 1, "a"], 2),
    ],
)
def test_the_task_rule(y, n_classes):
    assert check_target(y).n_classes == n_classes


def test_task_overrides_the_rule():
    assert check_target([1, 2, 1], "regression").n_classes == 0
    assert check_target(list(range(20)) * 2, "classification").n_classes == 20


def test_importing_loads_nothing_heavy():
    code = "import sys, featsel; featsel.variance([[1]]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "numba", "sklearn", "featsel.course"} & set(loaded)


def test_decimals_are_numbers_in_the_table_and_in_the_target():
    X, y, _ = fs.datasets.make_running(80, task="regression")
    X, y = X.iloc[:, :3].round(3), y.round(1)
    exact_X, exact_y = (data.map(lambda number: Decimal(str(number))) for data in (X, y))
    pd.testing.assert_series_equal(fs.anova_f(exact_X, exact_y), fs.anova_f(X, y))
    X.iloc[0, 0], exact_X.iloc[0, 0] = np.nan, None
    pd.testing.assert_series_equal(fs.relieff(exact_X, y), fs.relieff(X, y))


def test_one_label_of_any_type_counts_as_a_list_of_one():
    X, y, _ = fs.datasets.make_running(80, task="regression")
    assert fs.forward_selection(X.to_numpy(), y, k=1, keep=15).features == [15]
    assert 0 not in fs.select(X.to_numpy(), y, exclude=0).features


@pytest.mark.parametrize("method", [fs.forward_selection, fs.l1_selection])
def test_blank_or_misaligned_groups_are_refused(method):
    X, y, _ = fs.datasets.make_running(80)
    with pytest.raises(ValueError, match="groups is missing in 8 rows"):
        method(X, y, groups=[None, *"abcdefghi"] * 8)
    with pytest.raises(ValueError, match="X and groups have different indexes"):
        method(X, y, groups=pd.Series(np.arange(80) // 8)[::-1])
