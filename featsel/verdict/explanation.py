"""Some features with a model of them, and the corrected evidence for adding one more."""

from collections.abc import Iterable
from functools import cached_property
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from featsel.verdict.basis import AS_MEASURED, CURVE_SIZES, LINE, BasisExpansion, Term
from featsel.verdict.proposals import PRODUCT_SIZES, Proposer
from featsel.verdict.score_test import NullModel, Response

FAMILYWISE_LEVEL = 0.025  # half of the usual 5%. The other half is for the held-out comparison
# Bonferroni, with equal shares for lines, curves, pairs and triples.
N_KINDS = 4
REFINEMENT_LEVEL = 0.005  # a term that brings no new feature can add no false positive
NEAR_DUPLICATE = 0.8  # R² on the features in the model: a correlation of about 0.9
MAX_WEIGHTS = 120  # over all responses. Further refinement costs much time and changes little


class Evidence(NamedTuple):
    """A term, and the log of its p-value once that is corrected for how many were tried."""

    log_p: float
    term: Term

    @property
    def is_significant(self) -> bool:
        return self.log_p < np.log(FAMILYWISE_LEVEL)


class TermSpace:
    """A table's terms, and the responses that they might explain."""

    def __init__(
        self,
        values: np.ndarray,
        is_categorical: np.ndarray,
        responses: list[Response],
        y: np.ndarray | None,
    ):
        self.y = y
        self.basis, self.responses = BasisExpansion(values, is_categorical), responses
        self.proposer = Proposer(self.basis, len(responses))
        self.max_weights = min(len(values) / 5, MAX_WEIGHTS / np.sqrt(len(responses)))

    def total(self, features: list[int]) -> np.ndarray:
        """A curve in the sum of these features, as measured, that best fits the target.

        Ranks do not add up. Without this, a noisy total would get credit for adding up its parts.
        """
        skewed = [j for j in features if self.basis.is_skewed[j]]
        if self.y is None or not skewed or len(features) < 2:
            return np.empty((0, self.basis.n_samples))
        parts = np.vstack([self.basis.of(Term((j,), AS_MEASURED)) for j in features])
        total = np.linalg.lstsq(parts @ parts.T, parts @ self.y)[0] @ parts
        return BasisExpansion(total.round(9)[:, None], np.array([False])).curve(0, 8)

    def strength_alone(self) -> np.ndarray:
        """Roughly the share of a response's variance that each feature explains by itself."""
        features = np.arange(self.basis.n_features)
        fits = self.proposer.curve_statistics(Explanation(self).model.residuals, features)[-1]
        return (fits - self.proposer.sizes) / self.basis.n_samples


class Explanation:
    """Some features, and a model that has a line for each of them and some further terms."""

    def __init__(
        self,
        space: TermSpace,
        terms: Iterable[Term] = (),
        features: Iterable[int] = (),
        start: NullModel | None = None,
    ) -> None:
        self.space, self.basis, self.terms = space, space.basis, list(terms)
        self.features = list(
            dict.fromkeys([*features, *(j for t in self.terms for j in t.features)])
        )
        shaped = [
            self.basis.of(term) for term in self.terms if term != Term(term.features[:1], LINE)
        ]
        design = np.vstack([self.basis.lines[self.features], *shaped, space.total(self.features)])
        self.model = NullModel(design, space.responses, start)

    def plus(self, term: Term) -> Explanation:
        return Explanation(self.space, [*self.terms, term], self.features, self.model)

    def without(self, feature: int) -> Explanation:
        terms = [term for term in self.terms if feature not in term.features]
        return Explanation(
            self.space, terms, (j for j in self.features if j != feature), self.model
        )

    def refined(self) -> Explanation:
        """With the curves and products of its own features that help. Until they have said all
        that they can, a new feature could be credited for patching their shape."""
        found = self
        while term := found._best_refinement():
            found = found.plus(term)
        return found

    @cached_property
    def share_explained(self) -> np.ndarray:
        """For every feature, the R² of a linear fit to those in the model."""
        span = np.linalg.qr(self.basis.lines[self.features].T)[0]
        return ((self.basis.lines @ span) ** 2).sum(axis=1) / self.basis.n_samples

    @cached_property
    def line_statistics(self) -> np.ndarray:
        return self.model.line_statistics(self.basis.lines)

    def evidence(self, term: Term) -> Evidence:
        """How strongly a term with new features in it improves on this explanation."""
        basis, new = self.basis, [j for j in term.features if j not in self.features]
        order, is_line = len(term.features), term == Term(term.features[:1], LINE)
        is_discrete = basis.n_values[new[0]] <= basis.n_samples / 2
        is_duplicate = (self.share_explained[new] > NEAR_DUPLICATE).any()
        if is_duplicate and not is_line and not (order == 1 and basis.is_categorical[new[0]]):
            return Evidence(0.0, term)  # it would only patch a curve of the feature that it repeats
        is_normal = is_line and not is_discrete and not is_duplicate
        log_p = self.model.log_p(basis.of(term), not is_normal, order == 1 and is_discrete)
        n_in = len(self.features)
        n_tried = comb(basis.n_features - n_in, len(new)) * comb(n_in, order - len(new))
        n_sizes = len(PRODUCT_SIZES.get(order, CURVE_SIZES))
        return Evidence(
            log_p + np.log(n_tried * N_KINDS * (1 if is_line else n_sizes * order)), term
        )

    def evidence_for(self, feature: int, terms: Iterable[Term] = ()) -> Evidence:
        """The strongest case for one more feature: by itself, or in one of these terms."""
        n_functions = self.space.proposer.sizes[feature]
        sizes = [size for size in CURVE_SIZES if size / 2 < n_functions]
        alone = [Term((feature,), size) for size in (LINE, *sizes)]
        return min(self.evidence(term) for term in {*alone, *terms} if feature in term.features)

    def promising(self) -> list[int]:
        """Other features whose corrected p-value may be below 1, by a rough scan; best first."""
        others = np.setdiff1d(np.arange(self.basis.n_features), self.features)
        proposer = self.space.proposer
        statistics = proposer.curve_statistics(self.model.residuals, others, robust=True)
        by_curve = chdtrc(np.maximum(proposer.degrees_of_freedom(others), 1), statistics).min(
            axis=0
        )
        p = np.minimum(chdtrc(1, self.line_statistics[others]), by_curve)
        p *= len(others) * len(self.space.responses)
        return others[np.argsort(p, kind="stable")[: np.count_nonzero(p < 1)]].tolist()

    def best_line(self) -> Evidence | None:
        order = np.argsort(-self.line_statistics, kind="stable")[: len(self.features) + 4]
        best = [j for j in order.tolist() if j not in self.features][:4]
        return min((self.evidence(Term((j,), LINE)) for j in best), default=None)

    def best_newcomer(self) -> Evidence | None:
        """The strongest term with a new feature. Products are tried only when all else fails."""
        best, propose, residuals = self.best_line(), self.space.proposer, self.model.residuals
        if best is None:
            return None
        kept, new = np.array(self.features, dtype=int), self.distinct_others()
        best = min([best, *map(self.evidence, propose.curves_among(new, residuals))])
        for order in 2, 3:
            if best.is_significant:
                break
            terms = {*propose.products(kept, new, order, residuals)}
            terms.update(propose.products(new, kept[:0], order, residuals))
            best = min(
                [best, *(self.evidence(t) for t in terms if {*t.features} - {*self.features})]
            )
        return best

    def distinct_others(self) -> np.ndarray:
        return np.setdiff1d(np.flatnonzero(self.share_explained <= NEAR_DUPLICATE), self.features)

    def _best_refinement(self) -> Term | None:
        kept, propose = np.array(self.features, dtype=int), self.space.proposer
        if not self.features or len(self.model.design) > self.space.max_weights:
            return None
        terms = {*propose.curves_among(kept, self.model.residuals)}
        for order in 2, 3:
            terms.update(propose.products(kept, kept[:0], order, self.model.residuals))
        terms |= {Term(term.features, AS_MEASURED) for term in terms if term.size <= 2}
        tested = [(self.model.log_p(self.basis.of(term)), term) for term in terms - {*self.terms}]
        log_p, term = min(tested, default=(0.0, None))
        return term if log_p < np.log(REFINEMENT_LEVEL / max(1, len(kept) - 2)) else None
