"""What a user waits for besides the methods, and how time and memory grow with the table.

python -m uv run python -m benchmarks.waiting
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

import featsel as fs
from benchmarks.tables import KINDS, from_recipe
from tests.tools import ROOT, program

GROWING = {
    "anova_f": fs.anova_f,
    "mutual_information": fs.mutual_information,
    "mrmr": partial(fs.mrmr, k=5),
    "prune_correlated": fs.prune_correlated,
    "relieff": fs.relieff,
    "forward_selection": partial(fs.forward_selection, k=5),
    "rfe": partial(fs.rfe, k=5),
    "l1_selection": fs.l1_selection,
    "stability_selection": fs.stability_selection,
    "tree_importance": partial(fs.tree_importance, n_trees=10),
    "permutation_importance": lambda X, y: fs.permutation_importance(
        LinearRegression().fit(X, y), X, y
    ),
}
FULL_REPORT = """
from benchmarks.tables import KINDS, from_recipe
import featsel as fs
str(fs.select(*from_recipe(KINDS[{!r}], {}, {}, 0)[:2]))
"""


def seconds(call, repeats=1):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return min(times)


def python(code, **env):
    """Run it in a new process, and return what it prints."""
    env = os.environ | {"TQDM_DISABLE": "1"} | env
    return subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=env, text=True)


def time_and_peak(code):
    peak = "\nimport resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"
    started = time.perf_counter()
    megabytes = int(python(code + peak))
    return f"{time.perf_counter() - started:.1f} s, {megabytes:,} MB"


def starting(folder):
    ours, theirs = (seconds(partial(python, f"import {name}"), 5) for name in ("featsel", "pandas"))
    first = seconds(partial(python, "import featsel; featsel.variance([[1]])"), 5)
    print(f"import featsel: {ours / theirs:.2f} of import pandas; with a call {first / theirs:.2f}")
    for name in (
        "anova_f",
        "forward_selection",
        "l1_selection",
        "lasso_path",
        "mutual_information",
        "relieff",
        "tree_importance",
    ):
        code = f"import featsel as fs; fs.{name}(*fs.datasets.make_running()[:2])"
        call = partial(python, code, NUMBA_CACHE_DIR=str(folder / name))
        print(f"first {name}: cold {seconds(call):.1f} s, warm {seconds(call):.1f} s")


def interfaces(folder):
    X, y, _ = fs.datasets.make_running()
    for selector in fs.Selector(fs.anova_f, k=5), SelectKBest(k=5):
        fit = partial(make_pipeline(selector, LogisticRegression()).fit, X, y)
        print(f"Pipeline with {type(selector).__name__}: {1000 * seconds(fit, 30):.1f} ms")
    X.assign(y=y).to_csv(folder / "table.csv", index=False)
    for command in [
        ["select", folder / "table.csv", "--target", "y"],
        ["sync", "--check"],
        ["handout", folder / "handout"],
    ]:
        call = partial(subprocess.check_output, [program("featsel"), *command], cwd=ROOT)
        print(f"featsel {command[0]}: {seconds(call):.1f} s")


def growth():
    print("| Method | Rows: time | Rows: memory | Columns: time | Columns: memory |")
    for name, method in GROWING.items():
        costs = []
        for shape in (2000, 30), (20_000, 30), (2000, 300):
            call = partial(method, *from_recipe(KINDS["linear"], *shape, 0)[:2])
            taken = seconds(call, 2)
            tracemalloc.start()
            call()
            costs.append((taken, tracemalloc.get_traced_memory()[1]))
            tracemalloc.stop()
        ratios = (
            f"{more / base:.0f}"
            for cost in costs[1:]
            for more, base in zip(cost, costs[0], strict=True)
        )
        print(f"| `{name}` | {' | '.join(ratios)} |")


def large():
    relief = "import featsel as fs; fs.relieff(*fs.datasets.make_running(50_000)[:2])"
    print("relieff, 50,000×20:", time_and_peak(relief))
    for kind, *shape in ("friedman", 5000, 50), ("friedman", 100_000, 100), ("linear", 200, 10_000):
        print(f"select's full report, {shape}:", time_and_peak(FULL_REPORT.format(kind, *shape)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        starting(Path(name))
        interfaces(Path(name))
    growth()
    large()
