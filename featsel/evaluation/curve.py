"""The honest score against the number of features, for any method."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.dispatch import Method
from featsel.core.feature_groups import Units
from featsel.core.folds import make_folds
from featsel.core.frames import as_pandas
from featsel.core.inputs import check_data, check_groups
from featsel.core.options import as_list, check_k
from featsel.core.results import SelectionCurve
from featsel.core.sparse import SparseTable, take_rows
from featsel.core.target import task_of
from featsel.core.ties import best_first
from featsel.core.types import Column, Scoring, Seed, Table, Task
from featsel.evaluation.evaluators import Evaluator
from featsel.evaluation.held_out import geometric_sizes, score_subsets


def selection_curve(
    method: Callable[..., Any],
    X: Table,
    y: Column,
    model: Any = None,
    *,
    sizes: Iterable[int] | None = None,
    cv: Any = 5,
    scoring: Scoring = None,
    groups: Column | None = None,
    sample_weight: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
    **options: Any,
) -> SelectionCurve:
    """The held-out score against the number of features, with the selection inside each fold.

    Its `k` is the fewest features at which the smoothed curve is close to its best.

    Parameters
    ----------
    method
        A function that scores or ranks the features, or that takes `k`.
    model
        The estimator that is fitted to each subset. By default, the better of ridge regression
        and a forest, which take categorical features and missing values as they are.
    sizes
        The numbers of features to try. By default they fall from all to one, by 30% or more.
    cv, groups
        A number of folds, a splitter or (train, test) pairs; and rows that must stay together.
    scoring
        A scikit-learn scorer or its name. The default is R², or the mean ROC AUC of each class
        against the rest, from the model's probabilities.
    sample_weight
        Weights for the method, every fit and every score.
    **options
        The method's other options. With `feature_groups`, a group counts as one feature.
        Give it a model of its own by `functools.partial`.

    References
    ----------
    Ambroise and McLachlan (2002), "Selection bias in gene extraction on the basis of microarray
    gene-expression data". The size follows the standard error rule of Breiman et al. (1984).

    Examples
    --------
    >>> import featsel as fs
    >>> X, y, truth = fs.datasets.make_running(task="regression")
    >>> curve = selection_curve(fs.anova_f, X, y, sizes=[1, 20])
    >>> curve.scores["score"].round(1).tolist()[1:]
    [0.5, 1.0]
    """
    task = task_of(model, task)
    table, target = check_data(X, y, task, sample_weight, keep_sparse=model is not None)
    select, group_codes = Method(method, options), check_groups(X, groups)
    units = Units(table, options.get("feature_groups"))
    n_required = len(units.named(options.get("keep", ()), "keep"))
    tried = geometric_sizes(max(n_required, 1), len(units)) if sizes is None else as_list(sizes)
    for size in tried or [None]:
        check_k(size, len(units), n_required)
    tried, rng = sorted(set(tried)), np.random.default_rng(random_state)
    given = table.matrix.tocsr() if isinstance(table, SparseTable) else table

    def subsets(evaluator: Evaluator) -> Iterator[np.ndarray]:
        rows, training = evaluator.train, target.take(evaluator.train)
        own_groups = None if group_codes is None else group_codes[rows]
        run = partial(select, take_rows(given, rows), training.given, own_groups, training.weights)
        if select.takes("task"):
            run = partial(run, task=target.task)
        yield np.empty(0, int)
        yield from _at_each_size(run, select.takes("k"), tried, units)

    folds = make_folds(cv, given, target, as_pandas(groups), rng)
    seed = int(rng.integers(2**31))
    scores = score_subsets(subsets, table, target, folds, model, scoring, group_codes, seed=seed)
    k = scores.sufficient_size([0, *tried])
    return scores.curve([0, *tried], next(size for size in tried if size >= k))


def _at_each_size(
    run: Callable[..., Any], takes_k: bool, sizes: list[int], units: Units
) -> list[np.ndarray]:
    """The features at each of the rising sizes: from one ranking if there is one, else by k."""
    result, positions = run(k=sizes[0]) if takes_k else run(), units.table.columns.get_indexer
    if isinstance(ranking := getattr(result, "ranking", None), pd.Series):
        scores = -ranking
    elif takes_k:
        labels = units.table.columns
        larger = (labels if size == len(units) else run(k=size).features for size in sizes[1:])
        return [positions(features) for features in [result.features, *larger]]
    else:
        scores = result if isinstance(result, pd.Series) else getattr(result, "scores", None)
    if not isinstance(scores, pd.Series):
        raise ValueError("This method neither scores the features nor takes k, so it has no curve.")
    order = pd.unique(units.of_feature[positions(scores.index[best_first(scores.to_numpy())])])
    return [units.positions(order[:size]) for size in sizes]
