"""Relief's compiled loops: each row's nearest neighbours, and how it differs from them.

The search is brute force, by filter and refine: float32 distances give a shortlist, and float64
decides among rows that are too close to call.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from featsel.core.progress import run_jobs
from featsel.core.ties import TIE
from featsel.fast.compiling import compiled

type Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # rows, their neighbours, votes

# A block of rows is cut to these sizes, which bound the memory and the wait after Ctrl-C.
PAIRS_PER_BLOCK, DIFFERENCES_PER_BLOCK = 2**20, 2**28
FLOAT32_ERROR = 4 * float(np.finfo(np.float32).eps)  # bounds the rounding that a feature adds
N_BUCKETS = 64  # whose minima bound the k-th distance; about a vector register's worth, times four
TILE_ROWS = 8  # loop tiling: rows that use a feature while it is in the processor's nearest cache


class Space(NamedTuple):
    """Samples as points. Numbers run from 0 to 1; other values lie 1 or more apart."""

    points: np.ndarray
    apart: np.ndarray  # for each feature, the difference between values more than 1 apart
    squared: bool
    is_plain: np.ndarray  # for each feature, whether it holds only numbers and none is missing


class Float32Copy(NamedTuple):
    """The features in float32, laid on their side, for a first rough look."""

    plain: np.ndarray  # with features of zeros added, so that they can be taken four at a time
    mixed: np.ndarray
    apart: np.ndarray  # for each mixed feature


def _float32_copy(space: Space, order: np.ndarray) -> Float32Copy:
    features = space.points.astype(np.float32).take(order, axis=0).T
    is_plain = space.is_plain & (not space.squared)
    n_plain = np.count_nonzero(is_plain)
    plain = np.zeros((n_plain + -n_plain % 4, len(order)), np.float32)
    plain[:n_plain] = features[is_plain]
    mixed = np.ascontiguousarray(features[~is_plain])
    return Float32Copy(plain, mixed, space.apart[~is_plain].astype(np.float32))


@compiled
def difference(a: float, b: float, apart: float, squared: bool) -> float:
    gap = abs(a - b)
    gap = gap if gap <= np.float32(1) else apart  # a plain 1 would widen float32 to float64
    return gap * gap if squared else gap


def neighbor_pairs(
    space: Space, classes: np.ndarray, visited: np.ndarray, count: int
) -> Iterator[Pairs]:
    """Pair each visited row with its `count` nearest in every class, a block of rows at a time.

    A row's neighbours in one class have votes that add up to 1.
    """
    n_rows, n_features = space.points.shape
    order = np.argsort(classes, kind="stable")  # each class becomes one stretch of rows
    edges = np.concatenate([[0], np.cumsum(np.bincount(classes))])
    screen = _float32_copy(space, order)
    places = np.argsort(order)[visited]  # where the visited rows stand in that order
    size = max(1, min(PAIRS_PER_BLOCK, DIFFERENCES_PER_BLOCK // n_features) // n_rows)
    blocks = [places[start : start + size] for start in range(0, len(places), size)]

    def pair_up(block: np.ndarray) -> Pairs:
        return _pair_up(space, screen, order, edges, block, min(count, n_rows))

    return run_jobs(pair_up, blocks, "Finding neighbours", in_threads=len(blocks) > 4)


@compiled
def _pair_up(
    space: Space,
    screen: Float32Copy,
    order: np.ndarray,
    edges: np.ndarray,
    block: np.ndarray,
    count: int,
) -> Pairs:
    """`block` and `edges` count places in the screen, and `order` turns places into rows."""
    room = len(block) * len(order)  # every row may tie with every other
    rows, others, votes = np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room)
    used, n_features = 0, len(space.apart)
    for i, place in enumerate(block):
        if i % TILE_ROWS == 0:
            distances = _rough_distances(space, screen, block[i : i + TILE_ROWS])
        row, rough = order[place], distances[i % TILE_ROWS]
        for label in range(len(edges) - 1):
            first, last = edges[label], edges[label + 1]
            wanted = min(count, last - first - (first <= place < last))
            if wanted == 0:  # a row alone in its class has no hit
                continue
            close = first + _shortlist(rough[first:last], wanted, n_features)
            new = slice(used, used + len(close))
            rows[new], others[new], votes[new] = row, order[close], 1 / wanted
            if len(close) > wanted:  # too close to call in float32
                votes[new] = _share_votes(_distances(space, row, others[new]), wanted, n_features)
            used += len(close)
    return rows[:used], others[:used], votes[:used]


@compiled
def _rough_distances(space: Space, screen: Float32Copy, places: np.ndarray) -> np.ndarray:
    """From a few rows to all, in float32 and by features, so that the CPU does many at once."""
    plain, mixed, apart = screen
    distances = np.zeros((len(places), plain.shape[1]), np.float32)
    for j in range(0, len(plain), 4):  # the usual features, worth a loop with no choice inside it
        a, b, c, d = plain[j], plain[j + 1], plain[j + 2], plain[j + 3]
        for i, place in enumerate(places):
            own_a, own_b, own_c, own_d = a[place], b[place], c[place], d[place]
            totals = distances[i]
            for other in range(len(totals)):
                first_two = abs(own_a - a[other]) + abs(own_b - b[other])
                totals[other] += first_two + (abs(own_c - c[other]) + abs(own_d - d[other]))
    for j in range(len(mixed)):
        feature, far, squared = mixed[j], apart[j], space.squared
        for i, place in enumerate(places):
            own, totals = feature[place], distances[i]
            for other in range(len(totals)):
                totals[other] += difference(own, feature[other], far, squared)
    for i, place in enumerate(places):
        distances[i, place] = np.inf  # a row is not its own neighbour
    return distances


@compiled
def _shortlist(rough: np.ndarray, count: int, n_features: int) -> np.ndarray:
    """The places of the `count` smallest rough distances, and of any that may tie with them."""
    # Deal the rows into buckets. No neighbour lies beyond the `count` lowest of their minima.
    minima = rough[: max(N_BUCKETS, 2 * count)].copy()
    for start in range(len(minima), len(rough), len(minima)):
        dealt = rough[start : start + len(minima)]
        for bucket in range(len(dealt)):
            minima[bucket] = min(minima[bucket], dealt[bucket])
    reach = _with_rounding(_nth_smallest(minima, count), n_features)
    places, found = np.empty(len(rough), np.intp), 0
    for bucket in range(len(minima)):
        if minima[bucket] <= reach:  # most buckets need no second look
            for place in range(bucket, len(rough), len(minima)):
                places[found] = place
                found += rough[place] <= reach
    close = places[:found]
    few = rough[close]
    return close[few <= _with_rounding(_nth_smallest(few, count), n_features)]


@compiled
def _with_rounding(reach: float, n_features: int) -> np.float32:
    """The largest rough distance whose true one may be no more than that of `reach`."""
    return np.float32(reach + FLOAT32_ERROR * n_features * (1 + reach))


@partial(compiled, fastmath={"reassoc"})  # the sum may be taken in any order
def _distances(space: Space, row: int, others: np.ndarray) -> np.ndarray:
    """In float64: Euclidean distances if differences are squared, and Manhattan ones if not."""
    points, apart, squared, _ = space
    distances = np.empty(len(others))
    for place, other in enumerate(others):
        total = 0.0
        for j in range(len(apart)):
            total += difference(points[row, j], points[other, j], apart[j], squared)
        distances[place] = np.sqrt(total) if squared else total
    return distances


@compiled
def _share_votes(distances: np.ndarray, count: int, n_features: int) -> np.ndarray:
    """1/count for each of the nearest. Rows that tie for the last places share them equally."""
    beyond, slack = distances - _nth_smallest(distances, count), TIE * n_features
    inside, tied = beyond < -slack, np.abs(beyond) <= slack
    return (inside + tied * (count - inside.sum()) / tied.sum()) / count


@compiled
def _nth_smallest(values: np.ndarray, n: int) -> float:
    if n > 100:  # the short list below is quicker only while it is short
        return np.sort(values)[n - 1]
    smallest = np.full(n, np.inf, values.dtype)  # in rising order
    for value in values:
        if value < smallest[n - 1]:
            for place in range(n - 1, 0, -1):
                smallest[place] = max(smallest[place - 1], min(smallest[place], value))
            smallest[0] = min(smallest[0], value)
    return smallest[n - 1]


@compiled
def summed_differences(
    space: Space, rows: np.ndarray, others: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each feature's differences over the pairs of rows, added up with the pairs' weights."""
    points, apart, squared, _ = space
    totals = np.zeros(len(apart))
    for pair in np.flatnonzero(weights):
        own, other, weight = points[rows[pair]], points[others[pair]], weights[pair]
        for j in range(len(apart)):
            totals[j] += weight * difference(own[j], other[j], apart[j], squared)
    return totals
