"""Each race: our call, its peers' calls, and how to tell that their answers agree.

Both sides start from the same DataFrame. Where a peer needs standardised columns it gets them
from plain NumPy, which is quicker than StandardScaler.
"""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import fast_select
import numpy as np
import pandas as pd
import skglm
from boruta import BorutaPy
from fast_select.mutual_information import calculate_mi_single_pair
from scipy import sparse
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab
from sklearn import feature_selection as peer
from sklearn import linear_model as linear
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import KFold

import featsel as fs

FOLDS = KFold(5)


class Data(NamedTuple):
    X: pd.DataFrame
    amount: pd.Series
    y: pd.Series  # two classes, unless the race asks for more

    @property
    def codes(self):
        """Five categories in each column."""
        return pd.DataFrame(np.digitize(self.X, [-1, -0.3, 0.3, 1]), columns=self.X.columns)


class Race(NamedTuple):
    ours: Callable
    peers: dict[str, Callable]
    agree: Callable


def make_data(n_rows, n_columns, n_classes=2, seed=0):
    """Up to ten causes among columns with a randomly drawn chain and common factor."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    X[:, 1:] += rng.uniform(0, 0.7) * X[:, :-1]
    X += rng.uniform(0, 0.6) * rng.normal(size=(n_rows, 1))
    causes = rng.choice(n_columns, min(10, n_columns // 4), replace=False)
    amount = X[:, causes] @ (rng.uniform(0.5, 1.5, len(causes)) * rng.choice([-1, 1], len(causes)))
    amount = pd.Series(scaled(amount + rng.normal(0, amount.std() / 2, n_rows)))
    table = pd.DataFrame(X).add_prefix("x")
    return Data(table, amount, pd.qcut(amount, n_classes, labels=False))


def scaled(X):
    X = np.asarray(X)
    return (X - X.mean(axis=0)) / X.std(axis=0)


def close(tolerance):
    return lambda ours, theirs: np.allclose(ours, theirs, rtol=1e-6, atol=tolerance)


def same_columns(X, all_but=0):
    """`all_but` allows for a peer whose solver stops early, and so breaks a near tie otherwise."""
    return lambda ours, mask: len(set(ours.features) ^ set(X.columns[mask])) <= 2 * all_but


def predicts_as_well(X, y):
    def agree(ours, picked):
        tables = scaled(X[ours.features]), scaled(X[X.columns[picked]])
        our_fit, their_fit = (linear.LogisticRegression().fit(t, y).score(t, y) for t in tables)
        return our_fit > their_fit - 0.03

    return agree


def same_coefficients(ours, model):
    return np.allclose(ours.scores, np.abs(np.atleast_2d(model.coef_)).sum(axis=0), atol=0.02)


def variance(data):
    peers = {"scikit-learn": lambda: peer.VarianceThreshold().fit(data.X).variances_}
    return Race(lambda: fs.variance(data.X), peers, close(0))


def anova(data):
    peers = {"scikit-learn": lambda: peer.f_classif(data.X, data.y)[0]}
    return Race(lambda: fs.anova_f(data.X, data.y), peers, close(1e-9))


def correlation(data):
    peers = {"scikit-learn": lambda: np.abs(peer.r_regression(data.X, data.amount))}
    return Race(lambda: fs.correlation(data.X, data.amount), peers, close(1e-9))


def chi_squared(data, text=False):
    X, y = data.codes.astype(str) if text else data.codes, data.y

    def scipy():
        tables = (crosstab(pd.factorize(X[j])[0] if text else X[j], y).count for j in X)
        return [chi2_contingency(table, correction=False).statistic for table in tables]

    return Race(lambda: fs.chi_squared(X, y), {"SciPy": scipy}, close(1e-9))


def mutual_information(data):
    X, y = data.codes, data.y

    def by_column():
        classes = y.to_numpy()
        return [calculate_mi_single_pair(x, classes, backend="cpu") for x in X.to_numpy().T]

    return Race(lambda: fs.mutual_information(X, y), {"fast-select": by_column}, close(1e-6))


def mutual_information_of_floats(data):
    def by_feature():
        """The peer takes only codes. Sorting is NumPy's quickest way to the quantiles."""
        features, classes = np.ascontiguousarray(data.X.to_numpy().T), data.y.to_numpy()
        edges = np.sort(features)[:, np.arange(1, 10) * (len(classes) - 1) // 10]
        codes = map(np.searchsorted, edges, features, strict=True)
        return [calculate_mi_single_pair(x, classes, backend="cpu") for x in codes]

    peers = {"fast-select": by_feature}
    return Race(lambda: fs.mutual_information(data.X, data.y), peers, close(1e-6))


def sparse_anova(data):
    X = sparse.csr_array(data.X.where(data.X > 3, 0))
    peers = {"scikit-learn": lambda: np.nan_to_num(peer.f_classif(X, data.y)[0])}
    return Race(lambda: fs.anova_f(X, data.y), peers, close(1e-9))


def mrmr(data):
    X, y = data.codes, data.y
    peers = {"fast-select": lambda: fast_select.mRMR(10, backend="cpu").fit(X, y).top_features_}
    # Ours subtracts the information expected by chance, so its last picks may be other ones.
    return Race(lambda: fs.mrmr(X, y, 10), peers, predicts_as_well(X, y))


def relieff(data):
    model = fast_select.ReliefF(n_neighbors=10, backend="cpu")
    peers = {"fast-select": lambda: model.fit(data.X, data.y).feature_importances_}
    return Race(lambda: fs.relieff(data.X, data.y), peers, close(1e-3))


def sequential(data, direction, is_classification):
    # Standardised beforehand, so that the peer needs no Pipeline, which would slow it.
    X, y = (
        pd.DataFrame(scaled(data.X), columns=data.X.columns),
        data.y if is_classification else data.amount,
    )
    k = 5 if X.shape[1] <= 20 else 10
    model = linear.LogisticRegression() if is_classification else linear.LinearRegression()
    scoring = "neg_log_loss" if is_classification else "neg_mean_squared_error"
    selector = peer.SequentialFeatureSelector(
        model, n_features_to_select=k, direction=direction, scoring=scoring, cv=FOLDS
    )
    search = fs.forward_selection if direction == "forward" else fs.backward_elimination
    return Race(
        lambda: search(X, y, k, fs.CrossValidated(cv=FOLDS)),
        {"scikit-learn": lambda: selector.fit(X, y).get_support()},
        same_columns(X, all_but=is_classification),
    )


def rfe(data, is_classification=True, step=1, **settings):
    y = data.y if is_classification else data.amount
    model = (
        linear.LogisticRegression(**settings) if is_classification else linear.LinearRegression()
    )
    k = min(10, data.X.shape[1] // 4)
    peers = {
        "scikit-learn": lambda: (
            peer.RFE(model, n_features_to_select=k, step=step).fit(scaled(data.X), y).support_
        )
    }
    # Over many rounds the peer's loose stopping rule can lead it to other, similar features.
    return Race(
        lambda: fs.rfe(data.X, y, k, step=step),
        peers,
        predicts_as_well(data.X, y) if is_classification else same_columns(data.X),
    )


def rfe_with_own_model(data):
    X, model = pd.DataFrame(scaled(data.X), columns=data.X.columns), linear.Ridge()
    selector = peer.RFE(model, n_features_to_select=5)
    peers = {"scikit-learn": lambda: selector.fit(X, data.amount).support_}
    return Race(lambda: fs.rfe(X, data.amount, 5, model), peers, same_columns(X))


def forward_with_own_model(data):
    X, y, model = data.X, data.amount, linear.Ridge()
    selector = peer.SequentialFeatureSelector(model, n_features_to_select=2, cv=FOLDS)
    return Race(
        lambda: fs.forward_selection(X, y, 2, fs.CrossValidated(model, FOLDS)),
        {"scikit-learn": lambda: selector.fit(X, y).get_support()},
        same_columns(X),
    )


def lasso_path(data):
    X, y = data.X, data.amount.to_numpy()

    def agree(ours, theirs):
        alphas, weights = theirs[0], theirs[-1]
        ours_there = [np.interp(alphas, ours.index[::-1], ours[j][::-1]) for j in ours]
        return np.abs(ours_there - weights).max() < 0.05

    peers = {
        "lars_path": lambda: linear.lars_path(
            scaled(X), y, Gram="auto", method="lasso", max_iter=9999
        ),
        "lasso_path": lambda: linear.lasso_path(scaled(X), y)[:2],
    }
    return Race(lambda: fs.lasso_path(X, data.amount), peers, agree)


def l1_peers(is_classification, alpha, n_rows):
    if not is_classification:
        return {"scikit-learn": linear.Lasso(alpha), "skglm": skglm.Lasso(alpha)}
    strength = {"alpha": alpha * n_rows, "intercept_scaling": 100}
    return {
        "liblinear": linear.LogisticRegression(l1_ratio=1, solver="liblinear", **strength),
        "skglm": skglm.SparseLogisticRegression(alpha),
    }


def l1_logistic(data, alpha=0.02):
    models = l1_peers(True, alpha, len(data.X))
    if data.y.nunique() > 2:
        models = {
            "saga": linear.LogisticRegression(l1_ratio=1, solver="saga", alpha=alpha * len(data.X))
        }
    peers = {name: lambda m=m: m.fit(scaled(data.X), data.y) for name, m in models.items()}
    return Race(lambda: fs.l1_selection(data.X, data.y, alpha), peers, same_coefficients)


def elastic_net(data, alpha=0.05):
    models = {"scikit-learn": linear.ElasticNet(alpha), "skglm": skglm.ElasticNet(alpha)}
    peers = {name: lambda m=m: m.fit(scaled(data.X), data.amount) for name, m in models.items()}
    return Race(lambda: fs.l1_selection(data.X, data.amount, alpha, 0.5), peers, same_coefficients)


def l1_cross_validated(data, l1_ratio=1.0, is_classification=False):
    """The peer gets our grid. Ours also refits each alpha's columns, and so keeps less noise."""
    X, y = data.X, data.y if is_classification else data.amount
    alphas = fs.l1_selection(X, y, l1_ratio=l1_ratio).history["alpha"].to_numpy()
    if is_classification:
        settings = {"l1_ratios": [1], "solver": "liblinear", "scoring": "neg_log_loss"}
        model = linear.LogisticRegressionCV(alphas=alphas * len(X), **settings)
    else:
        model = linear.ElasticNetCV(alphas=alphas, l1_ratio=l1_ratio)
    return Race(
        lambda: fs.l1_selection(X, y, l1_ratio=l1_ratio),
        {"scikit-learn": lambda: model.fit(scaled(X), y).coef_.ravel() != 0},
        lambda ours, mask: set() < set(ours.features) <= set(X.columns[mask]),
    )


def stability(data, is_classification, alpha=0.04):
    y, half = data.y if is_classification else data.amount, len(data.X) // 2

    def loop(model):
        values, targets, rng = data.X.to_numpy(), y.to_numpy(), np.random.default_rng(0)
        halves = (rng.permutation(len(values))[:half] for _ in range(50))
        return np.mean(
            [model.fit(scaled(values[h]), targets[h]).coef_.ravel() != 0 for h in halves], axis=0
        )

    peers = {
        name: lambda m=m: loop(m) for name, m in l1_peers(is_classification, alpha, half).items()
    }
    return Race(lambda: fs.stability_selection(data.X, y, alpha=alpha).scores, peers, close(0.35))


def forest(data, is_classification=True):
    y = data.y if is_classification else data.amount
    model = (RandomForestClassifier if is_classification else RandomForestRegressor)(random_state=0)
    peers = {"scikit-learn": lambda: model.fit(data.X, y).feature_importances_}
    return Race(lambda: fs.tree_importance(data.X, y), peers, close(0.03))


def permutation(data, model, scoring=None, mixed=False):
    X, y = data.X, data.y if is_classifier(model) else data.amount
    if mixed:
        X = X.astype(dict.fromkeys(X.columns[1::3], int) | dict.fromkeys(X.columns[2::6], bool))
    model = clone(model).fit(X, y)
    scoring = scoring or ("accuracy" if is_classifier(model) else None)  # scikit-learn's default

    def theirs():
        return permutation_importance(model, X, y, scoring=scoring, n_repeats=10, random_state=0)

    return Race(
        lambda: fs.permutation_importance(model, X, y, scoring=scoring).mean(),
        {"scikit-learn": lambda: theirs().importances_mean},
        close(0.05),
    )


def shadows(data):
    model = RandomForestClassifier(max_depth=10)
    selector = BorutaPy(model, n_estimators=100, max_iter=20, random_state=0)
    peers = {"Boruta": lambda: selector.fit(data.X.to_numpy(), data.y.to_numpy()).support_}
    # Boruta is the more lenient, so it should confirm whatever we keep.
    return Race(
        lambda: fs.shadow_selection(data.X, data.y),
        peers,
        lambda ours, mask: set() < set(ours.features) <= set(data.X.columns[mask]),
    )


def gain_search(data):
    X, y = data.codes, data.y

    def plain():
        values, chosen, groups = X.to_numpy(), [], 0
        for _ in range(3):
            gains = [mutual_info_score(groups * 5 + column, y) for column in values.T]
            chosen.append(np.argmax(gains))
            groups = groups * 5 + values[:, chosen[-1]]
        return chosen

    return Race(
        lambda: fs.forward_selection(X, y, 3, fs.InformationGain()),
        {"plain loop": plain},
        same_columns(X),
    )


def best_subset(data):
    def plain():
        X, y = scaled(data.X), data.amount.to_numpy()
        return list(
            min(combinations(range(X.shape[1]), 3), key=lambda s: np.linalg.lstsq(X[:, s], y)[1][0])
        )

    return Race(
        lambda: fs.best_subset(data.X, data.amount, 3, fs.TrainingFit()),
        {"plain loop": plain},
        same_columns(data.X),
    )


def las_vegas(data):
    def search(criterion):
        return fs.las_vegas(data.X, data.amount, criterion, patience=50, margin=0)

    general = fs.CrossValidated(linear.LinearRegression(), scoring="neg_mean_squared_error")
    peers = {"scikit-learn's model": lambda: search(general)}
    return Race(lambda: search(None), peers, lambda ours, theirs: ours.features == theirs.features)


def pruning(data):
    X = data.X.join(data.X.iloc[:, ::4].add_prefix("twin ") * 2)

    def plain():
        codes, y = pd.DataFrame(np.argsort(np.argsort(X, axis=0), axis=0) * 10 // len(X)), data.y
        too_close, kept = np.abs(np.corrcoef(X, rowvar=False)) > 0.9, []
        for j in np.argsort([-mutual_info_score(codes[j], y) for j in codes], kind="stable"):
            if not too_close[j, kept].any():
                kept.append(j)
        return kept

    return Race(lambda: fs.prune_correlated(X, data.y), {"plain loop": plain}, same_columns(X))
