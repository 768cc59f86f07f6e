"""For work that takes a while: a progress bar, and every core. Short work pays for neither."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain

QUIET_SECONDS = 3  # a shorter wait needs no explanation
_is_shown = ContextVar("progress", default=True)


@contextmanager
def showing_progress(is_shown: bool) -> Iterator[None]:
    token = _is_shown.set(is_shown)
    try:
        yield
    finally:
        _is_shown.reset(token)


def with_progress[Job](
    steps: Iterable[Job], label: str, total: int | None = None, at_once: bool = False
) -> Iterator[Job]:
    """The steps, with a bar on stderr once they have taken a while. TQDM_DISABLE=1 hides it.

    Where even the first step is sure to be slow, ask for the bar `at_once`.
    """
    started = time.monotonic()
    for done, step in enumerate(steps := iter(steps)):
        if (at_once or time.monotonic() - started > QUIET_SECONDS) and _is_shown.get():
            from tqdm import tqdm

            yield from tqdm(chain([step], steps), label, total, initial=done, leave=False)
            return
        yield step


def run_jobs[Job, Output](
    work: Callable[[Job], Output], jobs: Sequence[Job], label: str, in_threads: bool
) -> Iterator[Output]:
    """Each job's result, in order. Threads help only compiled work, which needs no Python."""
    results = _in_threads(work, jobs) if in_threads else map(work, jobs)
    return with_progress(results, label, len(jobs))


def _in_threads[Job, Output](
    work: Callable[[Job], Output], jobs: Sequence[Job]
) -> Iterator[Output]:
    from numba import config

    n_threads = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    with ThreadPoolExecutor(n_threads) as pool:
        # A few at a time, so that results never pile up and Ctrl-C has little to wait for.
        for start in range(0, len(jobs), 4 * n_threads):
            yield from pool.map(work, jobs[start : start + 4 * n_threads])
