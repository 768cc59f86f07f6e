"""A report as text for a terminal, and as HTML for a notebook or a page of its own."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np
import pandas as pd

from featsel.methods.held_out import SelectionCurve

if TYPE_CHECKING:
    from featsel.verdict.report import Report

MAX_NAMED = 12  # in one sentence
MAX_UNFOLDED = 30  # rows of the table: about two printed pages
MAX_IN_NOTEBOOK = 200  # rows in all, so that the notebook's file stays small
CHART = {"left": 52, "right": 385, "top": 30, "bottom": 180}  # the plot's edges, in the SVG's units
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


def as_text(report: Report) -> str:
    rows = _rows(report)
    lines = [
        _wrapped(f"{row.verdict:<7}{row.Index}: {row.reason} {row.how_often}", " " * 7)
        for row in rows.head(MAX_UNFOLDED).itertuples()
    ]
    if len(rest := rows.iloc[MAX_UNFOLDED:]):
        if len(kept := rest.index[rest["verdict"] == "keep"]):
            lines.append(_wrapped(f"keep   {', '.join(map(str, kept))}", " " * 7))
        lines.append(f"The HTML report and .table give the reasons for the other {len(rest):,}.")
    opening = [_instruction(report), _curve_in_words(report), *_questions(report)]
    blocks = [*map(_wrapped, filter(None, opening)), "\n".join(lines)]
    return "\n\n".join(
        [*blocks, _wrapped(report.validation.conclusion), _wrapped(" ".join(report.notes))]
    )


def as_fragment(report: Report) -> str:
    return _render("report_body.html", report, n_listed=MAX_IN_NOTEBOOK)


def as_page(report: Report, title: str) -> str:
    return _render("report_page.html", report, title=title, n_listed=len(report.table))


def _render(template: str, report: Report, **more: Any) -> str:
    return TEMPLATES.get_template(template).render(
        report=report,
        instruction=_instruction(report),
        curve_in_words=_curve_in_words(report),
        chart=None if report.curve is None else _chart(report.curve),
        questions=_questions(report),
        rows=_rows(report),
        n_unfolded=MAX_UNFOLDED,
        **more,
    )


def _instruction(report: Report) -> str:
    total = f"{len(report.table):,} features"
    if not report.features:
        return f"Keep none of the {total}: there is no good evidence for any."
    return f"Keep {len(report.features):,} of {total}: {_some(report.features)}."


def _curve_in_words(report: Report) -> str:
    if (curve := report.curve) is None:
        return ""
    scores, n_significant = (
        curve.scores["score"],
        len(set(report.significant) & set(report.features)),
    )
    kept, everything = scores[curve.k], scores.iloc[-1]
    facts = f"Held-out {curve.metric} is {kept:.3f} with these, and {everything:.3f} with all."
    if not report.features:
        return facts.replace("these", "none")
    if n_significant == len(report.features):
        return f"{facts} Each passes the significance test."
    return f"{facts} The significance test is passed by {n_significant or 'none'} of them."


def _questions(report: Report) -> list[str]:
    """What only the reader can settle."""
    lines = [
        f"Is '{label}' known at the moment of prediction? It is a possible leak: {evidence}."
        for label, evidence in report.leaks.items()
    ]
    if report.leaks:
        it = "it" if len(lines) == 1 else "them"
        lines[-1] += (
            f" If not, exclude {it}, and the answer becomes: {_instruction(report.without_leaks)}"
        )
    if report.identifiers:
        lines.append(
            f"Left out as identifiers: {_some(report.identifiers)}. If one is a real quantity, "
            "ask to keep it; if it was read as text, convert it to numbers."
        )
    return lines


def _rows(report: Report) -> pd.DataFrame:
    """By rank, each with how often it was kept when the selection was repeated."""
    rows, n_folds = report.table.sort_values("rank"), len(report.validation.scores)
    times = report.validation.times_kept.reindex(rows.index, fill_value=0)
    how_often = [
        f"Kept in {n} of {n_folds} folds." if n_folds and (n or verdict != "drop") else ""
        for n, verdict in zip(times, rows["verdict"], strict=True)
    ]
    return rows.assign(how_often=how_often)


def _chart(curve: SelectionCurve) -> dict[str, Any]:
    """Where the curve's parts go. The axes follow the scores, however low those are."""
    from matplotlib.ticker import MaxNLocator

    tried = curve.scores.drop(index=0)
    sizes, score, error = tried.index.to_numpy(), tried["score"], tried["standard_error"]
    shown = [*(score - error), *(score + error).clip(upper=1), curve.scores.loc[curve.k, "score"]]
    levels = MaxNLocator(4).tick_values(min(shown), max(max(shown), min(shown) + 0.01))

    def x(size: Any) -> Any:
        return np.interp(
            np.log(size), [0, np.log(max(sizes[-1], 2))], [CHART["left"] + 8, CHART["right"]]
        ).round(1)

    def y(value: Any) -> Any:
        return np.interp(value, [levels[0], levels[-1]], [CHART["bottom"], CHART["top"]]).round(1)

    marks = [m * 10**power for power in range(5) for m in ((1, 2, 5) if sizes[-1] < 500 else (1,))]
    return CHART | {
        "points": list(zip(x(sizes), y(score), strict=True)),
        "band": list(
            zip(
                x([*sizes, *sizes[::-1]]),
                y([*(score - error), *(score + error)[::-1]]),
                strict=True,
            )
        ),
        "x_ticks": [(x(mark), f"{mark:,}") for mark in marks if mark <= sizes[-1]],
        "y_ticks": [(y(level), f"{round(level, 6) + 0:.3g}") for level in levels],
        "chosen": (x(max(curve.k, 1)), y(curve.scores.loc[curve.k, "score"])),
    }


def _some(labels: list) -> str:
    rest = f" and {len(labels) - MAX_NAMED:,} more" if len(labels) > MAX_NAMED else ""
    return ", ".join(map(str, labels[:MAX_NAMED])) + rest


def _wrapped(text: str, indent: str = "") -> str:
    # A feature's name must not be able to send commands to the terminal.
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(printable, 96, subsequent_indent=indent, break_on_hyphens=False)
