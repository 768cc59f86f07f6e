"""A verdict for each feature, and its evidence in numbers and in plain words."""

import numpy as np
import pandas as pd

from featsel.core.scaling import standardise
from featsel.verdict.basis import CURVE_SIZES, Term, max_categories
from featsel.verdict.choosing import Choice
from featsel.verdict.explanation import FAMILYWISE_LEVEL, NEAR_DUPLICATE, Evidence, Explanation

UNSURE = 0.3  # a corrected p-value below this is too weak to keep on, and too strong to dismiss


def verdicts(choice: Choice, is_budget: bool) -> pd.DataFrame:
    """A row for each feature that took part. With a budget, the user chose the number."""
    found, support = choice.findings
    data, significant, kept = (
        choice.data,
        choice.findings.significant,
        set(choice.features.tolist()),
    )
    labels, units = data.table.columns, data.units
    empty = Explanation(found.space)
    alone, given = _p_values(empty, significant), _p_values(found, [])
    given[list(support)] = [_p(evidence) for evidence in support.values()]
    repeats = _near_duplicates(found, [j for j in found.features if j in kept], labels)
    needed = units.of_feature[[*significant, *labels.get_indexer(data.keep)]]
    best = f"the best {choice.size}" + (" that you asked for" if is_budget else "")
    rows = []
    for j, label in enumerate(labels):
        verdict = "keep" if j in kept else "drop"
        if j in significant:
            reason = _why_significant(found, j, support[j], empty.evidence_for(j), labels)
            if j not in kept:
                reason += (
                    f" But it is not among {best if is_budget else 'the best for your model'}."
                )
        elif label in data.keep:
            reason = "You asked to keep it."
        elif j in kept and units.of_feature[j] in needed:
            reason = f"It is kept with its group, '{units.labels[units.of_feature[j]]}'."
        elif j in kept:
            how = "" if is_budget else ", a number chosen on held-out rows"
            reason = f"It is among {best}{how}. {_by_itself(alone[j])}"
        elif given[j] < UNSURE:
            verdict = "unsure"
            reason = (
                f"There is a hint of signal ({_in_words(given[j])}). More rows would settle it."
            )
        else:
            reason = repeats.get(j) or _why_not_kept(alone[j], given[j])
        rows.append((verdict, reason + ("" if j in kept else _merged_categories(choice, j))))
    table = pd.DataFrame(rows, index=labels, columns=["verdict", "reason"])
    return table.assign(p_alone=alone, p_given_kept=given)


def _p_values(given: Explanation, also: list[int]) -> np.ndarray:
    """For the features outside the model. The correction takes all but the promising ones to 1."""
    p = np.ones(given.basis.n_features)
    for j in {*given.promising(), *also}:
        p[j] = _p(given.evidence_for(j))
    return p


def _why_significant(
    found: Explanation, feature: int, evidence: Evidence, alone: Evidence, labels: pd.Index
) -> str:
    partners = [j for j in evidence.term.features if j != feature]
    others = [j for j in found.features if j != feature]
    chance = _in_words(_p(evidence))
    # To say that it is of no use alone, it must fail even uncorrected for the other features.
    is_useless_alone = alone.log_p - np.log(found.basis.n_features) > np.log(UNSURE / 3)
    if not partners and others and is_useless_alone:
        # It may be a suppressor variable, which helps by cancelling part of another feature.
        overlap = _shares_explained(found, [feature])[0, others]
        partner = others[overlap.argmax()]
        with_partner = Explanation(found.space, [Term((partner,), CURVE_SIZES[-1])])
        if not with_partner.evidence_for(feature).is_significant:
            return f"It matters only beside the other significant features ({chance})."
        partners = [partner]
    names = " and ".join(f"'{labels[j]}'" for j in partners)
    if partners and is_useless_alone:
        return f"It matters only together with {names} ({chance})."
    if partners:
        return f"It predicts the target, above all together with {names} ({chance})."
    beyond = " beyond the other significant features" if others else ""
    return f"It predicts the target{beyond} ({chance})."


def _why_not_kept(alone: float, given: float) -> str:
    if alone < UNSURE:
        related = "is" if alone < FAMILYWISE_LEVEL else "may be"
        return (
            f"It {related} related to the target ({_in_words(alone)}), but adds nothing "
            "detectable to the kept features."
        )
    return f"There is no evidence of signal ({_in_words(min(alone, given))})."


def _by_itself(p: float) -> str:
    finding = "is related to the target" if p < FAMILYWISE_LEVEL else "is not significant"
    return f"By itself it {finding} ({_in_words(p)})."


def _near_duplicates(found: Explanation, kept: list[int], labels: pd.Index) -> dict[int, str]:
    if not kept:
        return {}
    shares = _shares_explained(found, kept)
    return {
        int(j): f"It is a near copy of '{labels[kept[shares[:, j].argmax()]]}', which is kept and "
        f"explains {shares[:, j].max():.0%} of its variation."
        for j in np.flatnonzero(shares.max(axis=0) > NEAR_DUPLICATE)
    }


def _shares_explained(found: Explanation, features: list[int]) -> np.ndarray:
    """How much of every feature each of these explains. Between numbers, it is the square of
    Spearman's correlation; with categories, the adjusted R² of their indicators."""
    basis, n = found.basis, found.basis.n_samples
    ranks = standardise(pd.DataFrame(basis.values.T).rank(pct=True).fillna(0.5).to_numpy())
    shares = np.empty((len(features), basis.n_features))
    for row, feature in zip(shares, features, strict=True):
        span = (basis.curve(feature) if basis.is_categorical[feature] else ranks[[feature]]) / n
        row[:] = np.square(ranks @ span.T).sum(axis=1)
        for j in np.flatnonzero(basis.is_categorical & (basis.n_values > 1)).tolist():
            row[j] = np.square(basis.curve(j) @ span.T).sum(axis=1).mean()  # over its categories
        if len(span) > 1:
            row[:] = 1 - (1 - row) * (n - 1) / max(n - 1 - len(span), 1)
    return shares


def _merged_categories(choice: Choice, feature: int) -> str:
    basis = choice.findings.explanation.basis
    if not basis.is_categorical[feature]:
        return ""
    n_categories, most = len(np.unique(basis.values[feature])), max_categories(basis.n_samples)
    if n_categories <= most + 1:
        return ""
    return (
        f" It was taken as {n_categories:,} categories, and only the commonest {most} could be "
        "tested. If it holds numbers or dates, convert it."
    )


def _p(evidence: Evidence) -> float:
    return float(np.exp(min(evidence.log_p, 0)))


def _in_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else "p > 0.5" if p > 0.5 else f"p = {p:.2g}"
