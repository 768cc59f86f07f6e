"""Features that go in or out together, such as the columns of a one-hot encoding."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
import pandas as pd

from featsel.core.inputs import positions_of
from featsel.core.options import name_some

type FeatureGroups = Mapping[Hashable, Iterable[Hashable]] | None


def label_groups(named: FeatureGroups, table: pd.DataFrame) -> tuple[pd.Index, list[list[int]]]:
    """Labels and feature positions, in X's order. A feature in no group is a group of its own."""
    if named is None:
        return table.columns, [[j] for j in range(table.shape[1])]
    if not isinstance(named, Mapping) or not all(map(np.iterable, named.values())):
        raise ValueError(
            "feature_groups must map names to lists of features: {'size': ['a', 'b']}."
        )
    groups = {name: positions_of(named[name], table, f"feature_groups[{name!r}]") for name in named}
    if empty := [name for name in groups if not groups[name]]:
        raise ValueError(f"feature_groups[{empty[0]!r}] has no features.")
    grouped = set().union(*groups.values())
    alone = {label: [j] for j, label in enumerate(table.columns) if j not in grouped}
    if taken := [name for name in groups if name in alone]:
        raise ValueError(f"The group {taken[0]!r} has the name of another feature. Rename it.")
    groups |= alone
    labels = sorted(groups, key=lambda label: min(groups[label]))
    return pd.Index(labels, tupleize_cols=False), [groups[label] for label in labels]


class Units:
    """What a selection takes or leaves whole: each group, and each feature that is in none."""

    def __init__(self, table: pd.DataFrame, named: FeatureGroups = None) -> None:
        self.table = table
        self.labels, self.members = label_groups(named, table)
        positions = [j for members in self.members for j in members]
        if len(positions) > table.shape[1]:
            shared = table.columns[np.bincount(positions) > 1]
            raise ValueError(f"feature_groups puts {name_some(shared)} in more than one group.")
        self.of_feature = np.empty(table.shape[1], dtype=int)
        self.of_feature[positions] = np.repeat(range(len(self)), [*map(len, self.members)])

    def __len__(self) -> int:
        return len(self.members)

    def named(self, labels: Iterable[Hashable], option: str) -> list[int]:
        """The units that hold these features."""
        return list(
            dict.fromkeys(self.of_feature[positions_of(labels, self.table, option)].tolist())
        )

    def positions(self, units: Iterable[int]) -> np.ndarray:
        if len(self) == len(self.of_feature):
            return np.asarray(units, dtype=int)
        return np.array([j for unit in units for j in self.members[unit]], dtype=int)

    def features(self, units: Iterable[int]) -> list[Hashable]:
        return self.table.columns[self.positions(units)].tolist()
