"""A user's table, made ready for `select`: which rows and features take part, and why not."""

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.arrays import NUMBER_KINDS, as_mixed
from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.folds import Fold, make_folds
from featsel.core.frames import as_pandas
from featsel.core.inputs import check_aligned, check_table, positions_of, refuse_missing
from featsel.core.options import name_some
from featsel.core.target import Target, as_series, check_target
from featsel.core.types import Column, Scoring, Seed, Table, Task
from featsel.evaluation.default_models import Encoded
from featsel.evaluation.held_out import HeldOutScores, Subsets, score_subsets
from featsel.verdict.duplicates import is_copy
from featsel.verdict.identifiers import IDENTIFIER, useless_features

MIN_SAMPLES, MIN_CLUSTERS = 10, 6  # fewer can show nothing
MAX_FEATURES, MAX_CLASSES = 50_000, 50  # beyond these, `select` would take hours
N_FOLDS = 5
MAX_FITTED_ROWS = 6_000  # a paired difference is then measured to about 0.003


@dataclass(frozen=True)
class Prepared:
    """The rows that count as evidence, and the features that could be kept."""

    table: pd.DataFrame
    values: np.ndarray
    is_categorical: np.ndarray
    target: Target
    order: np.ndarray | None  # of the classes, if they have one: a number for each sample
    groups: np.ndarray | None  # numbered from 0
    times: np.ndarray | None
    keep: list[Hashable]
    feature_groups: dict[Hashable, list[Hashable]]
    set_aside: dict[Hashable, str]  # the other features, each with its reason
    notes: list[str]
    seed: int

    @cached_property
    def units(self) -> Units:
        present = {
            name: [f for f in own if f in self.table] for name, own in self.feature_groups.items()
        }
        return Units(self.table, {name: own for name, own in present.items() if own} or None)

    @cached_property
    def encoded(self) -> Encoded:
        return Encoded(self.values, self.is_categorical)

    def score(
        self,
        subsets: Subsets,
        folds: list[Fold],
        model: Any = None,
        scoring: Scoring = None,
        effort: int = 1,
    ) -> HeldOutScores:
        data = self.table, self.target, folds
        return score_subsets(
            subsets, *data, model, scoring, self.groups, seed=self.seed, effort=effort
        )

    def without(self, reasons: dict[Hashable, str]) -> Prepared:
        if not reasons:
            return self
        stay = ~self.table.columns.isin(list(reasons))
        return replace(
            self,
            table=self.table.loc[:, stay],
            values=self.values[:, stay],
            is_categorical=self.is_categorical[stay],
            set_aside=self.set_aside | reasons,
        )

    def take(self, rows: np.ndarray) -> Prepared:
        per_row = {"order": self.order, "groups": self.groups, "times": self.times}
        taken: dict[str, Any] = {
            name: own[rows] for name, own in per_row.items() if own is not None
        }
        table, values, target = self.table.iloc[rows], self.values[rows], self.target.take(rows)
        return replace(self, table=table, values=values, target=target, **taken)

    def sample(self, most: int = MAX_FITTED_ROWS) -> Prepared:
        """At most this many of the rows, at random, but with every row of a rare class."""
        return (
            self
            if len(self.values) <= most
            else self.take(self.some_of(np.arange(len(self.values)), most))
        )

    def some_of(self, rows: np.ndarray, most: int = MAX_FITTED_ROWS) -> np.ndarray:
        shuffled = np.random.default_rng(self.seed).permutation(rows)
        if self.target.is_classification:  # take from each class in turn
            classes = pd.Series(self.target.values[shuffled])
            shuffled = shuffled[np.argsort(classes.groupby(classes).cumcount(), kind="stable")]
        return np.sort(shuffled[:most])

    def folds(self, n_repeats: int = 1) -> list[Fold]:
        """Folds that keep groups whole and never train on the future; none if that cannot be.

        A class with fewer samples than there are folds is only trained on.
        """
        if self.times is not None:
            return self._later_folds(self.times)
        y, rng = self.target.values, np.random.default_rng(self.seed)
        is_rare = (
            np.bincount(y)[y] < N_FOLDS if self.target.is_classification else np.zeros(len(y), bool)
        )
        rows, rare = np.flatnonzero(~is_rare), np.flatnonzero(is_rare)
        if len(np.unique(y[rows])) < 2:
            return []
        target = check_target(y[rows], self.target.task)
        groups = None if self.groups is None else self.groups[rows]
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                folds = [
                    fold
                    for _ in range(n_repeats)
                    for fold in make_folds(N_FOLDS, rows, target, groups, rng)
                ]
        except ValueError:  # a class lies in a single group
            return []
        return [(np.union1d(rows[train], rare), rows[test]) for train, test in folds if len(test)]

    def _later_folds(self, times: np.ndarray) -> list[Fold]:
        moments, when = np.unique(times, return_inverse=True)
        folds = []
        for future in filter(len, np.array_split(np.arange(len(moments)), N_FOLDS + 1)[1:]):
            train, test = when < future[0], np.isin(when, future)
            if self.groups is not None:
                test &= ~np.isin(self.groups, self.groups[train])
            if test.sum() > 1 and train.sum() > 1:
                folds.append((np.flatnonzero(train), np.flatnonzero(test)))
        tested = {value for _, test in folds for value in self.target.values[test]}
        return folds if len(folds) > 1 and len(tested) > 1 else []


def prepare(
    X: Table,
    y: Column,
    roles: dict[str, Any],
    keep: Iterable[Hashable],
    exclude: Iterable[Hashable],
    feature_groups: FeatureGroups,
    task: Task,
    random_state: Seed,
) -> Prepared:
    """`roles` has the groups and the time, each a column's name or a value for each row."""
    table = check_table(X)
    check_aligned(X, y, "y")
    series = as_series(y)
    has_target = series.notna().to_numpy()
    target = _check_size(table, series[has_target].copy(), task)
    kept = table.columns[positions_of(keep, table, "keep")].tolist()
    set_aside = dict.fromkeys(
        table.columns[positions_of(exclude, table, "exclude")], "Excluded by you."
    )
    per_row = {}
    for name, given in roles.items():
        per_row[name] = None if given is None else _role_column(X, table, given, name, has_target)
        if given is not None and np.ndim(given) == 0:
            set_aside[given] = f"Used as the {name}, not as a feature."
    if both := [label for label in kept if label in set_aside]:
        raise ValueError(
            f"keep names {name_some(both)}, which is also excluded, or is the groups or the time."
        )
    units = Units(table, feature_groups)
    named = {name: units.features([units.labels.get_loc(name)]) for name in feature_groups or {}}
    notes = [*table.attrs.get("notes", []), *_left_out((~has_target).sum(), "with no target")]
    # A copy, since much of a report is worked out later, when the caller's array may have changed.
    table = table.loc[has_target, ~table.columns.isin(list(set_aside))].copy()
    is_ordinal = task is None and target.n_classes > 2
    seed = int(np.random.default_rng(random_state).integers(2**31))
    order = _class_order(target.given) if is_ordinal else None
    data = Prepared(
        table,
        *as_mixed(table),
        target,
        order,
        per_row["groups"],
        per_row["time"],
        kept,
        named,
        set_aside,
        notes,
        seed,
    )
    # An identifier can hide a copied row, and copied rows can hide an identifier.
    data = _without_useless(data)
    if (copies := is_copy(data.values, target.values)).any():
        notes += _left_out(copies.sum(), "identical to an earlier one")
        data = _without_useless(data.take(np.flatnonzero(~copies)))
    return data


def _check_size(table: pd.DataFrame, y: pd.Series, task: Task) -> Target:
    if table.shape[1] > MAX_FEATURES:
        raise ValueError(f"X has {table.shape[1]:,} features, and select takes {MAX_FEATURES:,}.")
    if len(y) < MIN_SAMPLES:
        raise ValueError(f"Only {len(y)} rows have a target; select needs {MIN_SAMPLES}.")
    target = check_target(y, task)
    if target.n_classes > MAX_CLASSES:
        raise ValueError(
            f"The target has {target.n_classes} classes, and select takes {MAX_CLASSES}. If it "
            "is continuous, convert it to numbers; otherwise merge the rare classes."
        )
    return target


def _class_order(y: pd.Series) -> np.ndarray | None:
    if isinstance(y.dtype, pd.CategoricalDtype):
        return y.cat.codes.to_numpy(float) if y.cat.ordered else None
    return y.to_numpy(float) if y.dtype.kind in NUMBER_KINDS else None


def _without_useless(data: Prepared) -> Prepared:
    """A constant stays if it is in a group, as a rare category's indicator may be."""
    grouped = {label for own in data.feature_groups.values() for label in own}
    reasons = useless_features(data.table, data.values, data.is_categorical)
    return data.without(
        {
            label: reason
            for label, reason in reasons.items()
            if label not in data.keep and (label not in grouped or reason.startswith(IDENTIFIER))
        }
    )


def _left_out(n_rows: int, which: str) -> list[str]:
    counted = f"1 row {which} was" if n_rows == 1 else f"{n_rows:,} rows {which} were"
    return [f"{counted} left out."] if n_rows else []


def _role_column(
    X: Table, table: pd.DataFrame, given: Any, name: str, rows: np.ndarray
) -> np.ndarray:
    """The groups or the times, from a column's name or a value for each row."""
    if np.ndim(given) == 0:
        given = table.iloc[:, positions_of([given], table, name)[0]]
    else:
        check_aligned(X, given, name)
    column = pd.Series(as_pandas(given))[rows]
    refuse_missing(column, name)
    if (n_values := column.nunique()) < MIN_CLUSTERS:
        raise ValueError(
            f"{name} has {n_values} different values; evidence needs {MIN_CLUSTERS} or more."
        )
    if name == "groups":
        return pd.factorize(column)[0]
    times, [is_text] = as_mixed(column.to_frame())
    if is_text:
        raise ValueError("time holds text. Convert it to dates (pd.to_datetime) or numbers.")
    return times[:, 0]
