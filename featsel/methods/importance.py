"""Four importances. Each takes a feature away in its own way, and sees how far the score falls.

Each defines one hook, `drops_of(repeat)`, which gives that fall for one feature after another.
"""

from collections.abc import Callable, Iterable, Iterator
from copy import copy, deepcopy
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import check_scoring

from featsel.core.feature_groups import FeatureGroups, Units, label_groups
from featsel.core.folds import make_folds
from featsel.core.frames import as_narwhals
from featsel.core.inputs import check_aligned, check_data, check_groups, check_table, check_weights
from featsel.core.models import Refitter, constant_features, fitted_order, weighted_score
from featsel.core.options import check_choice, check_count
from featsel.core.progress import with_progress
from featsel.core.target import check_column, check_target, task_of
from featsel.core.types import Column, Scoring, Seed, Table
from featsel.fast import metrics
from featsel.fast.known_models import floats_for, predicts_row_by_row
from featsel.fast.permutation_batches import Blocks, batched_drops, in_batches
from featsel.methods.criteria import without_weightless
from featsel.methods.similar_samples import similar_samples

N_FILLINGS = 4096  # orderings × donors in one repeat of SAGE, unless a long table needs more


def permutation_importance(
    model: Any,
    X: Table,
    y: Column,
    n_repeats: int = 10,
    scoring: Scoring = None,
    *,
    feature_groups: FeatureGroups = None,
    sample_weight: Column | None = None,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """The drop in a fitted model's score when a feature is shuffled: a row for each repeat.

    Parameters
    ----------
    model, X, y
        A fitted model, and rows that it was not fitted on. It receives X as it is, but with the
        columns in the order that it was fitted on, and a sparse matrix as an array.
    scoring
        A scikit-learn scorer's name, or `f(model, X, y)` for which higher is better. The default
        for a classifier is minus the log loss, with no probability counted as less than 1/n for n
        rows; if it gives no probabilities, the mean ROC AUC of each class against the rest. For
        any other model it is the model's own `score`: usually R².
    feature_groups
        `{name: features}`. A group is shuffled as one, and replaces its features in the result.
    sample_weight
        A weight for each row in the score, so a scorer must accept `sample_weight`. A row of weight
        0 is left out. The others are shuffled alike, whatever their weights, as in scikit-learn.

    References
    ----------
    Breiman (2001), "Random forests"; for any model, Fisher, Rudin and Dominici (2019).

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from featsel.datasets import make_running
    >>> X, y, _ = make_running(task="regression")
    >>> model = LinearRegression().fit(X[:250], y[:250])
    >>> permutation_importance(model, X[250:], y[250:]).mean().idxmax()
    'info_0'
    """
    fitted = FittedModel(model, X, y, feature_groups, sample_weight)
    rng = np.random.default_rng(random_state)
    drops_with, shape = fitted.drops_by(scoring), (len(fitted.groups), len(fitted.y))

    def drops_of(repeat: int) -> Iterable[float]:
        # All features share a repeat's order, so no result depends on where its feature stands.
        return drops_with(np.broadcast_to(rng.permutation(len(fitted.y)), shape))

    return importances(drops_of, n_repeats, fitted.table, fitted.labels, fitted.groups)


def conditional_importance(
    model: Any,
    X: Table,
    y: Column,
    n_repeats: int = 10,
    scoring: Scoring = None,
    *,
    feature_groups: FeatureGroups = None,
    sample_weight: Column | None = None,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """As `permutation_importance`, but each sample takes its new value from a similar sample.

    Samples are similar if the other features predict nearly the same value for both: by a linear
    regression on their values or their ranks, or by any function of a single one. So a feature
    gets no credit for what the others repeat. X needs at least twice as many rows as features.
    `sample_weight` weighs the score, and not the search for similar samples.

    References
    ----------
    Strobl et al. (2008), "Conditional variable importance for random forests"; for any model,
    Chamma, Engemann and Thirion (2023). The draw is predictive mean matching (Little, 1988).

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> from featsel.datasets import make_running
    >>> X, y, _ = make_running(task="regression")
    >>> drops = conditional_importance(Ridge().fit(X[:250], y[:250]), X[250:], y[250:]).mean()
    >>> bool(drops["info_0"] < 0.05)  # the strongest feature, but others repeat it
    True
    """
    fitted = FittedModel(model, X, y, feature_groups, sample_weight)
    rng = np.random.default_rng(random_state)
    drops_with = fitted.drops_by(scoring)
    similar = similar_samples(fitted.table, fitted.groups, rng)  # by group, choice and sample

    def drops_of(repeat: int) -> Iterable[float]:
        choices = rng.integers(similar.shape[1], size=len(fitted.y))
        return drops_with(similar[:, choices, np.arange(len(choices))])

    return importances(drops_of, n_repeats, fitted.table, fitted.labels, fitted.groups)


def drop_column_importance(
    model: Any,
    X: Table,
    y: Column,
    cv: Any = 5,
    scoring: Scoring = None,
    *,
    groups: Column | None = None,
    feature_groups: FeatureGroups = None,
    sample_weight: Column | None = None,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """LOCO: the drop in held-out score when the model is fitted again without a feature.

    The result has a row for each fold, and `scoring` is as for `permutation_importance`. `model`
    need not be fitted, since fresh copies are, p + 1 times in each fold. If it refers to features
    by name or position, as a ColumnTransformer does, the feature stays but is made constant.
    `sample_weight` is used in every fit and every score, and a row of weight 0 is left out.

    References
    ----------
    Lei et al. (2018), "Distribution-free predictive inference for regression".

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> from featsel.datasets import make_running
    >>> X, y, _ = make_running(task="regression")
    >>> few = X[["info_0", "corr_0", "info_2"]]  # the first two are near duplicates
    >>> drop_column_importance(LinearRegression(), few, y).mean().idxmax()
    'info_2'
    """
    task = task_of(model, None)
    table, target = check_data(X, y, task, sample_weight)
    check_groups(X, groups)
    table, target, groups, cv = without_weightless(table, target, groups, cv, task)
    labels, members = label_groups(feature_groups, table)
    folds = make_folds(cv, table, target, groups, random_state)
    if any(len(group) == table.shape[1] for group in members):
        raise ValueError("There must be features left when one, or a group, is dropped.")
    # An array spares each fit the work of checking a table, where the model is sure not to mind.
    values = table.to_numpy() if isinstance(X, np.ndarray) else floats_for(model, table)
    refitter = Refitter(model, table, None if callable(scoring) else values)
    answers = target.given if refitter.values is None else target.given.to_numpy()

    def score_without(group: list[int], train: np.ndarray, test: np.ndarray) -> float:
        rest = refitter.only(np.delete(np.arange(table.shape[1]), group))
        w_train, w_test = target.take(train).weights, target.take(test).weights
        refitted = refitter.fit(rest.take(train, axis=0), answers.take(train), w_train)
        score = scorer_for(refitted, answers.take(test), scoring, len(table), w_test)
        return score(rest.take(test, axis=0))

    def drops_of(fold: int) -> Iterable[float]:
        baseline = score_without([], *folds[fold])
        return (baseline - score_without(group, *folds[fold]) for group in members)

    return importances(drops_of, len(folds), table, labels, members).rename_axis("fold")


def shapley_importance(
    model: Any,
    X: Table,
    y: Column,
    n_repeats: int = 10,
    scoring: str | None = None,
    *,
    feature_groups: FeatureGroups = None,
    sample_weight: Column | None = None,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Each feature's share of a fitted model's held-out score, by SAGE: a row for each repeat.

    A sample's features are revealed in a random order, and each is credited with the fall in loss
    that it brings. Until then its values come from other samples, and the predictions are
    averaged. The means add up exactly to the model's score on all of X, minus the score of giving
    every row the model's mean prediction. In R², that second score is close to 0.

    Parameters
    ----------
    scoring
        "r2", "neg_mean_squared_error" or "neg_log_loss". The default is R², or for a classifier
        the log loss of `permutation_importance`.
    sample_weight
        A weight for each row: in the score, in the mean prediction, and as a donor of values.

    References
    ----------
    Covert, Lundberg and Lee (2020), "Understanding global feature contributions with additive
    importance measures".

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)), columns=["a", "b"])
    >>> y = 2 * X.a + X.b  # a has four fifths of the variance
    >>> shapley_importance(LinearRegression().fit(X, y), X, y).mean().round(1).tolist()
    [0.8, 0.2]
    """
    check_count("n_repeats", n_repeats)
    fitted = FittedModel(model, X, y, feature_groups, sample_weight)
    rng = np.random.default_rng(random_state)
    units, blocks = Units(fitted.table, feature_groups), Blocks(fitted.X)
    predict, loss, n_donors = _game(model, fitted.y, scoring, fitted.weights)
    (n, p), n_steps = fitted.table.shape, len(units) - 1
    weights = np.ones(n) if fitted.weights is None else fitted.weights / fitted.weights.mean()
    chances = weights / n if np.ptp(weights) else None  # of being a donor; None draws evenly
    # Both ends of every ordering are exact, so the steps between them add up to the whole gain.
    own = predict(deepcopy(fitted.X))
    blind = np.broadcast_to(np.average(own, axis=0, weights=fitted.weights), own.shape)
    first, last = (loss(end[:, None], np.arange(n)) for end in (blind, own))
    # Every sample has a turn. One with a large loss has many, each of which counts for less.
    sizes = weights * ((first + last).ravel() + (first + last).mean()) + 1e-300
    n_turns = np.ceil(n_repeats * N_FILLINGS / n_donors * sizes / sizes.sum()).astype(int)
    turns = np.repeat(np.arange(n), n_turns)

    def losses_between(samples: np.ndarray, places: np.ndarray) -> np.ndarray:
        is_known = places.T[units.of_feature, :, None] <= np.arange(n_steps)
        donors = rng.choice(n, (len(samples), n_donors), p=chances)
        rows = blocks.mixtures(samples, donors, is_known)
        halves = predict(rows).reshape(len(samples), 2, n_donors // 2, n_steps, -1).mean(axis=2)
        # An average of few predictions is noisy, which adds to its loss. Half as many add twice
        # as much, so this takes it out again (the jackknife).
        of_halves = loss(halves[:, 0], samples) + loss(halves[:, 1], samples)
        return 2 * loss(halves.mean(axis=1), samples) - of_halves / 2

    def gains(samples: np.ndarray) -> np.ndarray:
        """For each sample and feature, the fall in loss as that feature is revealed."""
        places = rng.random((len(samples), len(units))).argsort(axis=1)
        between = [losses_between(samples, places)] if n_steps else []
        losses = np.hstack([first[samples], *between, last[samples]]) * weights[samples, None]
        return np.take_along_axis(-np.diff(losses), places, axis=1) / n_turns[samples, None]

    def drops_of(repeat: int) -> np.ndarray:
        batches = in_batches(turns[repeat::n_repeats], n_donors * len(units), p)
        return sum(gains(batch).sum(axis=0) for batch in batches) * n_repeats / n

    drops = importances(drops_of, n_repeats, fitted.table, units.labels, units.members)
    return drops.reindex(columns=fitted.labels)  # in X's order


def _game(
    model: Any, y: np.ndarray, scoring: str | None, weights: np.ndarray | None
) -> tuple[Callable, Callable, int]:
    """The predictions to average, their loss by sample and step, and how many donors that needs."""
    check_choice("scoring", scoring, ["r2", "neg_mean_squared_error", "neg_log_loss", None])
    if not (scoring == "neg_log_loss" or (scoring is None and metrics.is_fitted_classifier(model))):
        y = y.astype(float)
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        scale = 1 if scoring == "neg_mean_squared_error" else variance
        return (
            lambda X: np.asarray(model.predict(X), float).reshape(-1, 1),
            lambda predicted, samples: (predicted[..., 0] - y[samples, None]) ** 2 / scale,
            4,  # the jackknife is exact for squared errors
        )
    if not hasattr(model, "predict_proba"):
        raise ValueError("The log loss needs a model with predict_proba. Calibrate this one.")
    is_class = metrics.class_matches(model, y)
    least = np.finfo(float).eps if scoring else 1 / len(y)  # by name, it is scikit-learn's score
    return (
        lambda X: np.asarray(model.predict_proba(X), float),
        lambda chances, samples: metrics.log_losses(np.matvec(chances, is_class[samples]), least),
        16,
    )


def importances(
    drops_of: Callable[[int], Iterable[float]],
    n_repeats: int,
    table: pd.DataFrame,
    labels: pd.Index,
    groups: list[list[int]],
) -> pd.DataFrame:
    """The one loop. A constant feature gets exactly 0, whatever the rounding."""
    check_count("n_repeats", n_repeats)
    each = chain.from_iterable(map(drops_of, range(n_repeats)))
    drops = np.reshape(
        [*with_progress(each, "Importance", n_repeats * len(groups))], (n_repeats, -1)
    )
    if not np.isfinite(drops).all():
        raise ValueError("The model scores nan or infinity on these rows. Use another `scoring`.")
    is_constant = constant_features(table)
    drops[:, [is_constant[group].all() for group in groups]] = 0
    return pd.DataFrame(drops, pd.RangeIndex(n_repeats, name="repeat"), labels)


def scorer_for(
    model: Any, y: Any, scoring: Scoring, n_samples: int, weights: np.ndarray | None = None
) -> Callable[[Any], float]:
    """The fitted model's score, as a function of the rows whose target is y."""
    if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be one scorer's name or a function, not {scoring!r}.")
    if scoring is None and metrics.is_fitted_classifier(model):
        return metrics.classifier_metric(model, np.asarray(y), n_samples, weights)
    scorer = check_scoring(model) if scoring is None else check_scoring(scoring=scoring)
    return lambda X: weighted_score(scorer, model, X, copy(y), weights)


class FittedModel:
    """A model and its held-out rows, with the features in the order that it was fitted on."""

    def __init__(
        self,
        model: Any,
        X: Table,
        y: Column,
        feature_groups: FeatureGroups,
        sample_weight: Column | None,
    ) -> None:
        table = check_table(X)
        check_aligned(X, y, "y")
        # A classifier knows its classes, so these rows need not show them all.
        target = check_column(y) if metrics.is_fitted_classifier(model) else check_target(y).given
        order = fitted_order(model, table.columns)
        self.model, self.given_y, self.y = model, y, target.to_numpy()
        self.labels, groups = label_groups(feature_groups, table)
        places = np.argsort(order)
        self.table, self.groups = table.iloc[:, order], [places[g].tolist() for g in groups]
        if (frame := as_narwhals(X)) is not None:
            self.X = frame[:, order.tolist()].to_native()
        elif isinstance(X, pd.DataFrame):
            self.X = self.table.copy()  # a copy is compact, and so is quicker to copy again
        else:
            self.X = X if isinstance(X, np.ndarray) else table.to_numpy()
        self.weights = check_weights(X, sample_weight)
        if self.weights is not None and not self.weights.all():
            # A row of weight 0 adds nothing to a score, but would still be a donor.
            rows = np.flatnonzero(self.weights)
            self.table, self.weights = self.table.take(rows), self.weights[rows]
            self.y = self.y[rows]
            self.given_y = y.take(rows) if isinstance(y, pd.Series) else self.y
            frame = as_narwhals(self.X)
            self.X = self.X.take(rows, axis=0) if frame is None else frame[rows, :].to_native()

    def drops_by(self, scoring: Scoring) -> Callable[[np.ndarray], Iterable[float]]:
        """A function of each group's donors: the rows from which it takes its new values."""
        X, score = self.X, scorer_for(self.model, self.given_y, scoring, len(self.y), self.weights)
        baseline = score(deepcopy(X))
        metric = score if isinstance(score, metrics.Metric) else None
        # Our version of a named score is quicker, but is trusted only if it gives the baseline.
        may_replace = metric is None and self.weights is None  # ours take no weights
        if may_replace and (named := metrics.named_metric(self.model, self.y, scoring)):
            own = named(deepcopy(X))
            if np.isclose(own, baseline, atol=0):
                metric, baseline = named, own
        floats = floats_for(self.model, X) if isinstance(X, pd.DataFrame) else None
        if metric and floats is not None:
            X, metric = floats, metric.without_names()
        # A batch rounds differently, and in a score that ranks rows, rounding decides the ties.
        if metric and predicts_row_by_row(self.model) and not metric.ranks_rows:
            return partial(batched_drops, metric, baseline, Blocks(X), self.groups)
        return partial(plain_drops, metric or score, baseline, X, self.groups)


def plain_drops(
    score: Callable[[Any], float], baseline: float, X: Table, groups: list[list[int]], donors: Any
) -> Iterator[float]:
    """Shuffle, score, subtract. This is right for every model and every scorer."""
    for group, order in zip(groups, donors, strict=True):
        yield baseline - score(shuffled(X, group, order))


def shuffled(X: Table, features: list[int], order: np.ndarray) -> Any:
    """A copy of X in which these features have their rows in this order."""
    if (frame := as_narwhals(X)) is not None:
        return frame.with_columns(*frame[order, features].iter_columns()).to_native()
    result = X.copy()
    for j in features:
        if isinstance(X, np.ndarray):
            result[:, j] = X[order, j]
        elif (feature := X.iloc[:, j]).dtype == float:  # in place, which keeps the table one array
            result.iloc[:, j] = feature.to_numpy()[order]
        else:
            result.isetitem(j, feature.take(order).set_axis(X.index))
    return result
