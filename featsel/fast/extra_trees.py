"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), to judge many subsets quickly.

Each feature that is drawn gets one random cut, so nothing is sorted. Held-out samples go down a
tree as it grows, so no tree is stored.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from featsel.core.scaling import divide_or_zero
from featsel.core.ties import TIE
from featsel.fast.compiling import compiled
from featsel.fast.ranks import dense_ranks

MIN_SPLIT = 5  # samples. Smaller nodes are most of a full tree's cost, and little of its accuracy
CHANCE_GAIN = 4  # variances: a cut counts for what it gains beyond two standard errors
MAX_DEPTH = 40  # only sparse features, which peel off a few samples at a time, go deeper


class Training(NamedTuple):
    """Each sample adds its value to one output, and its weight to the node's size."""

    outputs: np.ndarray  # the class, or 0 for regression and for two classes
    values: np.ndarray
    weights: np.ndarray


def byte_codes(values: np.ndarray, is_categorical: np.ndarray) -> np.ndarray:
    """Each feature in 256 levels, of shape (features, samples). A missing value is 0.

    A number's level lies halfway between its rank and its value. Ranks alone would hide the
    tails, and values alone would let one outlier squeeze all the others into one level.
    """
    design, ranks = values.T, dense_ranks(values.T)
    levels = design - np.fmin.reduce(design, axis=1, keepdims=True)
    levels *= divide_or_zero(127.0, np.fmax.reduce(levels, axis=1, keepdims=True))
    levels += ranks * divide_or_zero(127.0, ranks.max(axis=1, keepdims=True))
    codes = np.fmax(levels + 1, 0).astype(np.uint8, order="C")
    codes[is_categorical] = ranks[is_categorical] % 256
    return codes


@compiled
def extra_trees(
    codes: np.ndarray,
    is_categorical: np.ndarray,
    training: Training,
    n_trees: int,
    max_features: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's decrease in impurity, and the mean prediction for the held-out samples,
    which follow the training samples in `codes`."""
    n_train, n_outputs = len(training.weights), training.outputs.max() + 1
    decrease, predictions = np.zeros(len(codes)), np.zeros((codes.shape[1], n_outputs))
    samples = np.arange(codes.shape[1]).astype(np.uint32)
    for _ in range(n_trees):
        nodes = [(0, n_train, n_train, len(samples), 0)]
        while nodes:
            start, stop, test_start, test_stop, depth = nodes.pop()
            train, test = samples[start:stop], samples[test_start:test_stop]
            node = Training(
                training.outputs[train], training.values[train], training.weights[train]
            )
            totals, size, squares, is_pure = np.zeros(n_outputs), 0.0, 0.0, True
            for i in range(len(train)):
                totals[node.outputs[i]] += node.values[i]
                size += node.weights[i]
                squares += node.values[i] ** 2 / node.weights[i]
                is_pure &= node.outputs[i] == node.outputs[0] and node.values[i] == node.values[0]
            n_drawn = 0 if is_pure or len(train) < MIN_SPLIT or depth == MAX_DEPTH else max_features
            j, gain, shuffle, cut = _best_random_cut(
                codes, is_categorical, train, node, totals, size, TIE * squares, n_drawn, rng
            )
            if j < 0:
                for sample in test:
                    for k in range(n_outputs):
                        predictions[sample, k] += totals[k] / size
                continue
            # A useless cut gains the node's variance on average, and the best of several more.
            variance = (squares - np.sum(totals**2) / size) / (len(train) - 1)
            decrease[j] += max(gain - CHANCE_GAIN * variance, 0)
            middle = start + _partition(train, codes[j], shuffle, cut)
            test_middle = test_start + _partition(test, codes[j], shuffle, cut)
            nodes.append((start, middle, test_start, test_middle, depth + 1))
            nodes.append((middle, stop, test_middle, test_stop, depth + 1))
    return decrease, predictions[n_train:] / n_trees


@partial(compiled, fastmath={"reassoc"})  # the sums may be taken in any order
def _best_random_cut(
    codes: np.ndarray,
    is_categorical: np.ndarray,
    samples: np.ndarray,
    node: Training,
    totals: np.ndarray,
    size: float,
    rounding: float,
    n_drawn: int,
    rng: np.random.Generator,
) -> tuple[int, float, int, int]:
    """The feature, or -1 if none could be cut; its gain; and how to shuffle and cut its codes."""
    outputs, values, weights = node
    own, left = np.empty(len(samples), np.uint8), np.zeros(len(totals))
    best, best_gain, best_shuffle, best_cut = -1, -np.inf, 1, 0
    for attempt in range(4 * n_drawn):  # draw on for a while until one can be cut
        if attempt >= n_drawn and best >= 0:
            break
        j = int(rng.random() * len(codes))
        # Categories have no order, and multiplying by an odd number shuffles the codes.
        shuffle = 2 * int(rng.random() * 128) + 1 if is_categorical[j] else 1
        low, high = np.uint8(255), np.uint8(0)
        for i in range(len(own)):
            own[i] = codes[j, samples[i]] * shuffle & 255
        for code in own:
            low, high = min(low, code), max(high, code)
        if low == high:
            continue
        cut, left_size, left_sum, gain = int(low + rng.random() * (high - low)), 0.0, 0.0, 0.0
        for i in range(len(own)):
            left_size += weights[i] * (own[i] <= cut)
            left_sum += values[i] * (own[i] <= cut)
        if len(left) > 1:
            for i in range(len(own)):
                left[outputs[i]] += values[i] * (own[i] <= cut)
        for k in range(len(left)):
            gain += ((left[k] if len(left) > 1 else left_sum) - totals[k] * left_size / size) ** 2
            left[k] = 0
        gain *= size / (left_size * (size - left_size))
        # In a small node many cuts tie. Rounding depends on the processor, so it must not choose.
        if gain > best_gain + rounding:
            best, best_gain, best_shuffle, best_cut = j, gain, shuffle, cut
    return best, best_gain, best_shuffle, best_cut


@compiled
def _partition(samples: np.ndarray, codes: np.ndarray, shuffle: int, cut: int) -> int:
    """Move the samples left of the cut to the front, and count them."""
    n_left = 0
    for i, sample in enumerate(samples):
        samples[i], samples[n_left] = samples[n_left], sample
        n_left += codes[sample] * shuffle & 255 <= cut
    return n_left
