"""The judging forest must not depend on how a processor rounds."""

import numpy as np
import pytest

from featsel.fast import extra_trees as trees


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_order_of_the_sums_does_not_change_the_forest(n_classes):
    """Shuffling the samples reorders every sum, as another width of vector would."""
    rng, n_train = np.random.default_rng(0), 200
    is_categorical = np.zeros(9, dtype=bool)
    codes = trees.byte_codes(rng.normal(size=(n_train + 50, 9)), is_categorical)
    y = np.digitize(np.arange(n_train), [37, 130][: n_classes - 1])
    weights = n_train / n_classes / np.bincount(y)[y]  # unequal, so that their sums are rounded
    outputs, values = (y, weights) if n_classes > 2 else (0 * y, weights * (y - 0.5))

    def forest(rows):
        training = trees.Training(outputs[rows].astype(np.uint32), values[rows], weights[rows])
        table = codes.take(np.r_[rows, n_train : codes.shape[1]], axis=1)
        return trees.extra_trees(table, is_categorical, training, 30, 3, np.random.default_rng(0))

    for own, shuffled in zip(
        forest(np.arange(n_train)), forest(rng.permutation(n_train)), strict=True
    ):
        np.testing.assert_allclose(own, shuffled, atol=1e-9)
