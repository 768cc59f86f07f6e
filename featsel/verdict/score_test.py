"""A model made of terms, and Rao's score test of whether its residuals still hold a pattern.

The test needs no refit for a candidate. It asks how strongly the part of the candidate that the
model cannot imitate goes with the model's residuals.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, fdtrc, logsumexp

from featsel.core.linalg import gram_matrix, whitening
from featsel.core.target import Target
from featsel.core.ties import best_first
from featsel.fast.ranks import dense_ranks
from featsel.fast.ridge_logistic import RidgeLogistic
from featsel.verdict.basis import normal_scores

RIDGE = 0.3  # keeps the weights finite when the classes can be separated
FIT_TOLERANCE = 1e-3  # in log-likelihood. A test statistic moves by about as little
TINY = 1e-300  # the smallest p-value that a float can hold, with room to spare
SPARSE_KURTOSIS = 10  # as for an indicator of under a twelfth of the samples


class Response(NamedTuple):
    """One thing to explain: the target's normal scores, or the indicator of a class."""

    y: np.ndarray
    is_binary: bool
    share: float = 1.0  # of the test's level, when there are several responses
    clusters: np.ndarray | None = None  # samples with the same number are not independent


def responses_of(
    target: Target, order: np.ndarray | None, clusters: np.ndarray | None
) -> list[Response]:
    """Each class against the rest. Classes with an order are also tested as ranks."""
    share, responses = 1.0 if order is None else 0.5, []
    if target.is_classification:
        present = [y for y in target.outputs() if 0 < y.sum() < len(y)]
        responses = [Response(y, True, share / len(present), clusters) for y in present]
    if order is not None or not responses:
        scores = normal_scores(
            dense_ranks(np.array([target.values if order is None else order], float))[0]
        )
        responses.append(Response(scores, False, share, clusters))
    return responses


class NullModel:
    """Least squares or logistic regression for each response, on the rows of `design`."""

    def __init__(
        self, design: np.ndarray, responses: list[Response], start: NullModel | None = None
    ) -> None:
        self.design = np.vstack([design, np.ones(design.shape[1])])
        logits = np.array([fit.logits for fit in start.fits]) if start else None
        fitted = _logistic_fits(self.design, responses, logits)
        self.fits: list[_Fit] = [
            _Fit(self.design, *pair) for pair in zip(responses, fitted, strict=True)
        ]
        self.residuals = np.array([fit.residuals / np.sqrt(fit.squares) for fit in self.fits])
        self.log_shares = np.log([response.share for response in responses])

    def log_p(self, term: np.ndarray, robust: bool = True, discrete: bool = False) -> float:
        """The log of the chance that a useless term would go with the residuals this well.

        Of many responses, only the two most promising are tested, which errs on the safe side.
        """
        promise = np.square(self.residuals @ term.T).sum(axis=1) / 2 + self.log_shares
        return min(
            self.fits[i].log_p(term, robust, discrete) - self.log_shares[i]
            for i in best_first(promise)[:2].tolist()
        )

    def line_statistics(self, lines: np.ndarray) -> np.ndarray:
        """The test statistic of many one-row terms at once, to choose which are worth testing."""
        squared = np.square(lines)
        return np.max([fit.line_statistics(lines, squared) for fit in self.fits], axis=0)


def _logistic_fits(
    design: np.ndarray, responses: list[Response], near: np.ndarray | None
) -> np.ndarray:
    """Each binary response's logits, from a warm start near a similar model's. Others get 0."""
    logits = np.zeros((len(responses), design.shape[1]))
    if not responses[0].is_binary:
        return logits
    # Stretching the features by 1/√RIDGE turns the solver's penalty of 1 into ours.
    stretched = np.vstack([design[:-1] / np.sqrt(RIDGE), design[-1]])
    gram = gram_matrix(stretched) + np.eye(len(design))
    starts = np.linalg.solve(gram, stretched @ (logits if near is None else near).T).T
    for own, response, start in zip(logits, responses, starts, strict=True):
        if response.is_binary:
            model = RidgeLogistic(stretched, response.y[None], start[None])
            own[:] = model.fit(FIT_TOLERANCE)[0] @ stretched
    return logits


class _Fit:
    def __init__(self, design: np.ndarray, response: Response, logits: np.ndarray) -> None:
        y, self.is_binary, _, self.clusters = response
        self.logits, predicted = logits, expit(logits) * self.is_binary
        # How much each residual can vary: little, where the model is sure of the class.
        self.scales = (
            np.sqrt(predicted * (1 - predicted) + 1e-9) if self.is_binary else np.ones(len(y))
        )
        scaled = design * self.scales
        self.span = whitening(gram_matrix(scaled))[0].T @ scaled
        self.residual_df, self.total_weight = (
            len(y) - len(self.span),
            float(self.scales @ self.scales),
        )
        self.pearson = self._new_part((y - predicted) / self.scales)
        self.residuals = self.pearson * self.scales
        self.squares = self.residuals @ self.residuals + 1e-12 * len(y)
        self.dispersion = self.squares * len(y) / self.total_weight / max(self.residual_df, 1)
        if self.is_binary:
            self.dispersion = max(self.dispersion, 1.0)

    def _new_part(self, scaled: np.ndarray) -> np.ndarray:
        return scaled - (scaled @ self.span.T) @ self.span

    def line_statistics(self, lines: np.ndarray, squared_lines: np.ndarray) -> np.ndarray:
        total = squared_lines @ self.scales**2
        new = total - ((lines @ (self.span * self.scales).T) ** 2).sum(axis=1)
        scores = lines @ self.residuals
        return scores**2 / (np.maximum(new, 0) + 1e-8 * total + TINY) / self.dispersion

    def log_p(self, term: np.ndarray, robust: bool, discrete: bool) -> float:
        new = self._new_part(term * self.scales)
        new = whitening(new @ new.T, floor=1e-8 * self.total_weight)[0].T @ new
        if not 0 < (df := len(new)) < self.residual_df - 1:
            return 0.0
        contributions = new * self.pearson  # of each sample to the score
        score = contributions.sum(axis=1)
        log_p = plain = self._log_tail(score @ score / self.dispersion, df)
        if robust and plain < np.log(0.05):  # a few extreme samples could have fooled it
            sandwich = _sandwich_statistic(contributions, score) * self.residual_df / new.shape[1]
            log_p = max(plain, self._log_tail(sandwich, df))
            if discrete and plain < min(np.log(1e-3), log_p - 1):
                log_p = min(log_p, max(plain, self._log_permutation_bound(score @ new, df)))
        if self.clusters is not None:
            sums = np.array([np.bincount(self.clusters, own) for own in contributions])
            explained = _sandwich_statistic(sums, score) / sums.shape[1]
            log_p = max(log_p, np.log(_f_test(explained, df, sums.shape[1]) + TINY))
        return log_p

    def _log_tail(self, statistic: float, df: int) -> float:
        if self.is_binary:
            p = chdtrc(df, statistic)
        else:
            p = _f_test(statistic / self.residual_df, df, self.residual_df)
        return np.log(p) if p > TINY else np.log(TINY) - statistic  # stronger still ranks first

    def _log_permutation_bound(self, direction: np.ndarray, df: int) -> float:
        """Chernoff's bound on the score when the residuals are shuffled, for a sparse term.

        The sandwich statistic cannot exceed the number of samples that drive it, so it would
        dismiss an indicator of five samples that all belong to a rare class.
        """
        z = direction / self.scales
        if np.mean(np.square(z**2)) < SPARSE_KURTOSIS * np.mean(z**2) ** 2:
            return 0.0
        grid, cumulants = self._cumulant_function
        tilts = 2.0 ** np.arange(-9, 0.1, 0.75) * grid[-1] / np.abs(z).max()
        bounds = np.interp(np.outer(tilts, np.sort(z)), grid, cumulants).sum(axis=1)
        exponents = tilts * (z @ self.residuals) - bounds
        # With one more degree of freedom, this is twice Chernoff's exp(−exponent) or more.
        return np.log(2 * chdtrc(df + 1, 2 * max(0, *exponents)) + TINY)

    @cached_property
    def _cumulant_function(self) -> tuple[np.ndarray, np.ndarray]:
        """log mean exp(u · residual), on a grid of u."""
        grid = np.sinh(np.linspace(-6, 6, 81)) / 5 / np.abs(self.residuals).max()
        return grid, logsumexp(np.outer(grid, self.residuals), axis=1, b=1 / len(self.residuals))


def _sandwich_statistic(contributions: np.ndarray, score: np.ndarray) -> float:
    """The score against the variance that its contributions really have (Huber and White)."""
    variance = contributions @ contributions.T + 1e-14 * np.eye(len(score))
    return score @ np.linalg.solve(variance, score)


def _f_test(explained: float, df: int, residual_df: int) -> float:
    """The chance that `df` useless directions explain this share of the residuals."""
    if residual_df <= df:
        return 1.0
    ratio = explained / max(1 - explained, 1e-15) * (residual_df - df) / df
    return fdtrc(df, residual_df - df, ratio)
