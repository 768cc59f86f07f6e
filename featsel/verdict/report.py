"""`select`, and the report that it gives."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, wraps
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.inputs import check_table
from featsel.core.models import for_part_of
from featsel.core.options import check_k
from featsel.core.progress import showing_progress
from featsel.core.results import SelectionCurve
from featsel.core.target import task_of
from featsel.core.types import Column, Scoring, Seed, Table, Task
from featsel.verdict import presenting
from featsel.verdict.choosing import Request, choose
from featsel.verdict.identifiers import IDENTIFIER
from featsel.verdict.leaks import possible_leaks
from featsel.verdict.preparing import Prepared, prepare
from featsel.verdict.reasons import verdicts
from featsel.verdict.validation import Validation, validate


def select(
    X: Table,
    y: Column,
    *,
    k: int | None = None,
    keep: Iterable[Hashable] = (),
    model: Any = None,
    scoring: Scoring = None,
    feature_groups: FeatureGroups = None,
    groups: Hashable | Column = None,
    time: Hashable | Column = None,
    exclude: Iterable[Hashable] = (),
    task: Task = None,
    progress: bool = True,
    random_state: Seed = 0,
) -> Report:
    """The fewest features that predict as well as all of them, with a reason for each.

    It keeps the features that pass a corrected significance test, and adds others, ranked by RFE,
    for as long as held-out samples gain. Numbers, categories, dates and missing values are taken
    as they are. Rows with no target are left out and counted.

    Parameters
    ----------
    k
        Keep the best k instead, those in `keep` included.
    model
        Your own estimator, to rank and score subsets. By default, ridge regression and a forest do.
    scoring
        A scikit-learn scorer or its name. The default is ROC AUC, or R².
    groups, time
        A column's name, or a value for each row. Rows of one group, or of one stretch of time,
        then count as one piece of evidence, and held-out rows are new groups or later times.
    exclude
        Features that must not be kept.
    progress
        Whether work that takes over three seconds shows a progress bar.

    References
    ----------
    Rao's (1948) score test with Bonferroni's correction, and the RFE of Guyon et al. (2002).

    Examples
    --------
    >>> from featsel.datasets import make_xor
    >>> X, y, truth = make_xor()
    >>> report = select(X, y)
    >>> sorted(report.features)
    ['xor_0', 'xor_1']
    >>> report.table.loc["xor_0", "reason"]
    "It matters only together with 'xor_1' (p < 0.001)."
    """
    roles, task = {"groups": groups, "time": time}, task_of(model, task)
    data = prepare(X, y, roles, keep, exclude, feature_groups, task, random_state)
    table = check_table(X)
    if k is not None:
        check_k(k, len(Units(table, feature_groups)), len(data.units.named(data.keep, "keep")))
    return Report(data, table.columns, Request(k, for_part_of(table, model), scoring), progress)


def _on_demand(compute: Callable[..., Any]) -> Any:
    @wraps(compute)
    def attribute(report: Report) -> Any:
        with showing_progress(report._progress):
            return compute(report)

    return cached_property(attribute)


class Report:
    """What `select` found. All but the two lists is worked out when it is first asked for.

    Attributes
    ----------
    features
        The features to keep, best first.
    significant
        Those that pass the corrected test beside each other, strongest evidence first.
    """

    def __init__(self, data: Prepared, labels: pd.Index, request: Request, progress: bool) -> None:
        self._labels, self._request, self._progress = labels, request, progress
        with showing_progress(progress):
            self._choice = choose(data, request)
        names = data.table.columns
        self.features: list[Hashable] = names[self._choice.features].tolist()
        self.significant: list[Hashable] = names[self._choice.findings.significant].tolist()

    @_on_demand
    def ranking(self) -> pd.Series:
        """Each feature's place, from 1 for the best. Those that were set aside come last."""
        ranked = self._choice.data.units.features(self._choice.ranking)
        order = self._labels.get_indexer([*ranked, *self._choice.data.set_aside])
        return pd.Series(np.argsort(order) + 1, self._labels, name="rank")

    @_on_demand
    def table(self) -> pd.DataFrame:
        """A row for each feature of X: its `verdict` (keep, drop or unsure), `reason` and `rank`,
        and its corrected p-values: `p_alone`, and `p_given_kept` beside the significant ones."""
        table = verdicts(self._choice, self._request.k is not None).reindex(self._labels)
        set_aside = self._choice.data.set_aside
        table["verdict"] = table["verdict"].fillna("drop")
        reasons = [set_aside.get(label, reason) for label, reason in table["reason"].items()]
        for label, evidence in self.leaks.items():
            j = self._labels.get_loc(label)
            rest = "" if label in self.features else f" {reasons[j]}"
            reasons[j] = f"This is a possible leak: {evidence}.{rest}"
        table = table.assign(reason=reasons, rank=self.ranking)
        return table[["verdict", "reason", "rank", "p_alone", "p_given_kept"]]

    @property
    def curve(self) -> SelectionCurve | None:
        """The validation's score against the number of features; None if no folds can be made."""
        return self.validation.curve

    @_on_demand
    def leaks(self) -> dict[Hashable, str]:
        """The features that predict suspiciously well, each with the evidence."""
        return possible_leaks(
            self._choice.data, self._choice.findings.explanation.space.strength_alone()
        )

    @_on_demand
    def identifiers(self) -> list[Hashable]:
        """The features that were set aside because they only label the rows."""
        set_aside = self._choice.data.set_aside
        return [label for label in set_aside if set_aside[label].startswith(IDENTIFIER)]

    @_on_demand
    def without_leaks(self) -> Report:
        """The report without the possible leaks; this one, if there are none."""
        if not self.leaks:
            return self
        data = self._choice.data.without(dict.fromkeys(self.leaks, "Left out as a possible leak."))
        return Report(data, self._labels, self._request, self._progress)

    @_on_demand
    def validation(self) -> Validation:
        """Kept against all, by nested cross-validation: `scores`, `times_kept`, `conclusion`."""
        return validate(self._choice, self._request)

    @_on_demand
    def notes(self) -> list[str]:
        """What was done with the file and the rows, and what was not searched."""
        data, space = self._choice.data, self._choice.findings.explanation.space
        kind = (
            f"has {data.target.n_classes} classes"
            if data.target.is_classification
            else "is continuous"
        )
        notes = [f"The target {kind}, in {len(data.values):,} rows."]
        if space.basis.n_samples < len(data.values):
            notes.append(
                f"The significance tests used a sample of {space.basis.n_samples:,} of them."
            )
        notes += data.notes
        if skipped := space.proposer.not_searched(len(self.significant)):
            notes.append(
                f"The table is so wide that these interactions were not tested: {skipped}."
            )
        return [*notes, "Each p-value is corrected for the number of features and shapes tried."]

    def to_html(self, title: str = "Which features to keep") -> str:
        """The whole report as one page that needs no other file."""
        return presenting.as_page(self._contents(), title)

    def _repr_html_(self) -> str:
        return presenting.as_fragment(self._contents())

    def __str__(self) -> str:
        return presenting.as_text(self._contents())

    def __repr__(self) -> str:
        return f"Report(features={self.features})"

    def _contents(self) -> presenting.Contents:
        """What is shown is the answer without the possible leaks."""
        safe = self.without_leaks
        return presenting.Contents(
            self.leaks,
            safe.features,
            safe.significant,
            safe.table,
            safe.validation,
            safe.identifiers,
            safe.notes,
        )

    def __getstate__(self) -> dict[str, Any]:
        """A saved report holds no rows, so whatever needs them is worked out first."""
        waiting = [
            name for name, value in vars(Report).items() if isinstance(value, cached_property)
        ]
        state = vars(self) | {name: getattr(self, name) for name in waiting}
        return {name: value for name, value in state.items() if name not in ("_choice", "_request")}
