"""`keep` and `feature_groups` mean the same to every method that takes them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import featsel as fs

rng = np.random.default_rng(0)
town = pd.get_dummies(rng.choice(list("pqr"), 300), prefix="town", dtype=float)
X = (
    pd.DataFrame(rng.normal(size=(300, 3)), columns=["size", "coin", "die"])
    .join(town)
    .assign(unseen=0.0)
)
X = X[["town_p", "size", "town_q", "coin", "town_r", "die", "unseen"]]
y = X["size"] + 3 * X["town_q"] + rng.normal(0, 0.5, 300)
GROUPS = {"town": [*town, "unseen"]}
each_method = pytest.mark.parametrize(
    "method",
    [
        fs.select,
        fs.rfe,
        fs.forward_selection,
        fs.backward_elimination,
        fs.best_subset,
        partial(fs.las_vegas, patience=40),
    ],
)


@each_method
@pytest.mark.parametrize("target", [y, y > 1])
@pytest.mark.parametrize("k", [None, 2])
def test_a_group_goes_in_whole_and_counts_as_one(method, target, k):
    kept = method(X, target, k=k, feature_groups=GROUPS).features
    lucky = [] if k else ["coin", "die"]  # a method that chooses its size may admit noise
    assert sorted(name for name in kept if name not in lucky) == sorted(["size", *GROUPS["town"]])


@each_method
def test_a_required_feature_stays_and_counts_towards_k(method):
    assert set(method(X, y, k=3, keep=["die"]).features) == {"die", "size", "town_q"}
    assert method(X, y, k=1, keep="die").features == ["die"]
    free = set(method(X, y, keep=["die"]).features)
    # Two towns' indicators give the third's.
    assert {"die", "size"} <= free and ("town_q" in free or {"town_p", "town_r"} <= free)
    kept = method(X, y, k=1, keep=["town_r"], feature_groups=GROUPS).features
    assert sorted(kept) == sorted(GROUPS["town"])


@each_method
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1, "keep": ["coin", "die"]}, "keep already holds 2"),
        ({"keep": ["nope"]}, "'nope'"),
        ({"feature_groups": {"a": ["coin", "die"], "b": ["die"]}}, "'die' in more than one"),
        ({"k": 5, "feature_groups": GROUPS}, "4, not 5"),
    ],
)
def test_a_contradiction_is_named(method, options, message):
    with pytest.raises(ValueError, match=message):
        method(X, y, **options)
