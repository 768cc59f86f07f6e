"""The pictures that results draw of themselves."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

KEPT_COLOR, DROPPED_COLOR = "#009E73", "#999999"
MAX_BARS, MAX_LABELLED_LINES = 30, 10  # more labels than these would overlap


def plot_ranked_scores(scores: pd.Series, kept: list) -> Axes:
    top = scores.sort_values(ascending=False, kind="stable").head(MAX_BARS)
    axes = plt.subplots(
        figsize=(plt.rcParams["figure.figsize"][0], 1.4 + 0.2 * len(top)), layout="constrained"
    )[1]
    heights = top.clip(upper=top[np.isfinite(top)].max())  # a perfect score may be infinite
    for label, color, is_own in [
        ("kept", KEPT_COLOR, top.index.isin(kept)),
        ("dropped", DROPPED_COLOR, ~top.index.isin(kept)),
    ]:
        if is_own.any():
            axes.barh(np.flatnonzero(is_own), heights[is_own], color=color, label=label)
    axes.set_yticks(range(len(top)), map(str, top.index), parse_math=False)
    shown = (
        "feature" if len(top) == len(scores) else f"the best {len(top)} of {len(scores):,} features"
    )
    axes.set(xlabel=scores.name, ylabel=shown, ylim=(len(top) - 0.4, -0.6))
    axes.legend(loc="lower right")
    return axes


def plot_steps(history: pd.DataFrame) -> Axes:
    """A search's score after each step."""
    axes, steps = plt.subplots(layout="constrained")[1], np.arange(1, len(history) + 1)
    axes.plot(steps, history["score"], "o-", color=KEPT_COLOR)
    if len(history) <= MAX_BARS:
        signs = {"add": "+", "remove": "−"}
        labels = [
            f"{signs[step.action]} {step.feature}" if step.action in signs else f"{step.size} kept"
            for step in history.itertuples()
        ]
        axes.set_xticks(steps, labels, rotation=45, ha="right", parse_math=False)
    axes.set(xlabel="step", ylabel="score (higher is better)")
    return axes


def plot_path(path: pd.DataFrame, alpha: float, kept: list) -> Axes:
    """Each coefficient against the penalty strength, which falls from left to right."""
    axes, named = plt.subplots(layout="constrained")[1], kept[:MAX_LABELLED_LINES]
    if (others := path.loc[:, ~path.columns.isin(named) & path.any()]).size:
        axes.plot(others, color=DROPPED_COLOR, lw=0.7)
    lines = [axes.plot(path[feature], color=f"C{i}")[0] for i, feature in enumerate(named)]
    lines.append(axes.axvline(alpha, color="black", ls=":"))
    for text in axes.legend(
        lines, [*map(str, named), "chosen alpha"], loc="upper left"
    ).get_texts():
        text.set_parse_math(False)
    axes.set(xscale="log", xlabel="alpha (penalty strength)", ylabel="standardised coefficient")
    axes.invert_xaxis()
    return axes


def plot_curve(scores: pd.DataFrame, metric: str, k: int, axes: Axes | None) -> Axes:
    axes, tried = axes or plt.subplots(layout="constrained")[1], scores.drop(index=0)
    score, error = tried["score"], tried["standard_error"]
    axes.plot(score, "o-", color=KEPT_COLOR, ms=4, clip_on=False)
    axes.fill_between(
        tried.index,
        score - error,
        score + error,
        color=KEPT_COLOR,
        alpha=0.2,
        lw=0,
        label="± one standard error",
    )
    if k:
        axes.axvline(k, color="black", ls=":", label=f"chosen: {k}")
    else:
        axes.axhline(scores.loc[0, "score"], color="black", ls=":", label="chosen: no feature")
    axes.set(xscale="log", xlabel="features kept", ylabel=f"held-out {metric}")
    axes.xaxis.set_major_locator(plt.LogLocator(subs=(1, 2, 5) if tried.index[-1] < 500 else (1,)))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    if metric in ("ROC AUC", "R²") or metric.endswith(("accuracy", "auc", "precision", "f1", "r2")):
        low, high = axes.get_ylim()
        axes.set_ylim(low if metric in ("R²", "r2") else max(low, 0), min(high, 1))
    axes.legend()
    return axes
