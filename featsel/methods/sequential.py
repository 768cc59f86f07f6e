"""Sequential search, forward and backward: take the best single step, again and again."""

from collections.abc import Hashable, Iterable
from itertools import count

from featsel.core.feature_groups import FeatureGroups
from featsel.core.progress import with_progress
from featsel.core.results import Selection
from featsel.core.types import Column, Seed, Table, Task
from featsel.methods.search import (
    MAX_SUBSETS,
    CriterionLike,
    Move,
    SubsetSearch,
    refuse_large_search,
)


def forward_selection(
    X: Table,
    y: Column,
    k: int | None = None,
    criterion: CriterionLike = None,
    *,
    start: Iterable[Hashable] = (),
    keep: Iterable[Hashable] = (),
    feature_groups: FeatureGroups = None,
    floating: bool = False,
    margin: float = 1.0,
    groups: Column | None = None,
    sample_weight: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Add the feature that raises the criterion most, until there are k or none earns its place.

    Parameters
    ----------
    criterion
        `CrossValidated()` (the default), `TrainingFit()`, `InformationGain()`, or any function
        `f(X_subset, y)` that gives a float, higher for better.
    start, keep
        Features to begin with; and features to begin with that may never be removed.
    floating
        After each step, step back while that beats the best subset of that size so far.
    margin
        Without k, a feature must gain more than this many times what the best candidate gains in
        19 shuffles. With 1, about one table of pure noise in twenty keeps anything. 0 accepts any
        gain, as textbooks do.
    groups
        A label for each row. It goes to the splitter, and the default one keeps each group whole.
    sample_weight
        A weight for each row, used in every fit and every score. A row of weight 0 is left out.
        A model, scorer or function must accept `sample_weight`; `InformationGain` does not.

    References
    ----------
    Whitney (1971); Kohavi and John (1997), "Wrappers for feature subset selection". Floating
    search is from Pudil, Novovičová and Kittler (1994).

    Examples
    --------
    >>> from featsel.datasets import make_running
    >>> X, y, truth = make_running(task="regression")
    >>> forward_selection(X.filter(regex="info_[012]|noise"), y).features
    ['info_0', 'info_1', 'info_2']
    """
    search = SubsetSearch(
        X, y, k, criterion, margin, groups, task, random_state, keep, feature_groups, sample_weight
    )
    subset = _starting_subset(search, search.units.named(start, "start"))
    if k is not None and k < len(subset):
        raise ValueError(f"k is {k}, but start and keep already hold {len(subset)} features.")
    steps = greedy_steps(search, search.start_at(subset), forward=True, floating=floating)
    return search.selection(steps[1:], steps[-1])


def backward_elimination(
    X: Table,
    y: Column,
    k: int | None = None,
    criterion: CriterionLike = None,
    *,
    start: Iterable[Hashable] | None = None,
    keep: Iterable[Hashable] = (),
    feature_groups: FeatureGroups = None,
    floating: bool = False,
    margin: float = 1.0,
    groups: Column | None = None,
    sample_weight: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
    max_subsets: float = MAX_SUBSETS,
) -> Selection:
    """Remove the feature that is missed least, until there are k or the weakest earns its place.

    It begins with `start`, by default all the features. See `forward_selection` for the options.

    References
    ----------
    Marill and Green (1963); Kohavi and John (1997), "Wrappers for feature subset selection".

    Examples
    --------
    >>> from featsel.datasets import make_running
    >>> X, y, truth = make_running(task="regression")
    >>> backward_elimination(X.filter(regex="info_[012]|noise"), y).features
    ['info_0', 'info_1', 'info_2']
    """
    search = SubsetSearch(
        X, y, k, criterion, margin, groups, task, random_state, keep, feature_groups, sample_weight
    )
    labels = search.table.columns if start is None else start
    subset = sorted(_starting_subset(search, search.units.named(labels, "start")))
    if k is not None and not len(search.keep) <= k <= len(subset):
        raise ValueError(
            f"k is {k}, but the search starts with {len(subset)} features "
            f"and must keep {len(search.keep)}."
        )
    n_subsets = sum(range((k or 0) + 1, len(subset) + 1))
    refuse_large_search(n_subsets, max_subsets, "Use forward_selection or rfe")
    steps = greedy_steps(search, search.start_at(subset), forward=False, floating=floating)
    return search.selection(steps[1:], steps[-1])


def greedy_steps(search: SubsetSearch, start: Move, forward: bool, floating: bool) -> list[Move]:
    """The steps from `start` to the answer, both included."""
    advance = search.best_addition if forward else search.best_removal
    retreat = search.best_removal if forward else search.best_addition
    steps = [start]
    for _ in with_progress(count(), "Search steps"):
        step = None if len(steps[-1].subset) == search.k else advance(steps[-1].subset)
        if step is None or (search.k is None and not worth_taking(search, steps[-1], step)):
            break
        steps.append(step)
        while floating and (back := retreat(steps[-1].subset)) and is_record(search, back, steps):
            steps.append(back)
    # Floating may have passed a better subset of the final size on its way.
    same_size = [step for step in steps if len(step.subset) == len(steps[-1].subset)]
    return steps[: steps.index(max(same_size, key=lambda step: step.score)) + 1]


def worth_taking(search: SubsetSearch, current: Move, step: Move) -> bool:
    """Add a feature if it earns its place; remove one if it does not."""
    if step.action == "add":
        return search.beats_probes(current, step)
    if not search.beats_probes(step, current):
        return True
    # The others were chosen to suit this feature, so they may all be lucky together.
    has_others = search.margin > 0 and len(step.subset) > len(search.keep)
    return has_others and not search.beats_probes(search.start_at(search.keep), current)


def is_record(search: SubsetSearch, step: Move, steps: list[Move]) -> bool:
    """Whether the search has been at this size before, and always with a lower score."""
    earlier = [other.score for other in steps if len(other.subset) == len(step.subset)]
    return bool(earlier) and search.is_better(step.score, max(earlier))


def _starting_subset(search: SubsetSearch, start: list[int]) -> list[int]:
    return list(dict.fromkeys([*search.keep, *start]))
