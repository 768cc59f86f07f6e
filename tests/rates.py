"""Holding a random outcome to a rate, with a limit that suits any random stream.

A limit is only as sharp as its runs are many. Against a rate of 5%, 5 runs catch what nearly always
goes wrong, 40 a rate of 30%, and 200 a rate of 15%.
"""

from scipy.stats import binom

FLUKE = 1 / 500  # the chance of failing when the rate is exactly as claimed


def assert_seldom(happens, *, rate, runs):
    """`happens(seed)` is true for no more than this share of seeds."""
    limit, count = int(binom.isf(FLUKE, runs, rate)), 0
    assert limit < runs / 2, f"{runs} runs are too few to test a rate of {rate:.3g}"
    for seed in range(runs):
        count += bool(happens(seed))
        assert count <= limit, (
            f"{count} of {seed + 1} runs went wrong. A rate of {rate:.3g} allows {limit} of {runs}"
        )
        if count + (runs - seed - 1) <= limit:  # the remaining runs cannot change the outcome
            return


def assert_usually(holds, *, rate, runs):
    """`holds(seed)` is true for at least this share of seeds."""
    assert_seldom(lambda seed: not holds(seed), rate=1 - rate, runs=runs)
