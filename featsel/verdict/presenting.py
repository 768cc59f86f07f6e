"""A report as text for a terminal, and as HTML for a notebook or a page of its own."""

import io
import shlex
import textwrap
from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from featsel.core.results import SelectionCurve
from featsel.verdict.validation import Validation

MAX_NAMED = 12  # in one sentence
MAX_UNFOLDED = 30  # rows of the table, unless more are kept: about two printed pages
MAX_IN_NOTEBOOK = 200  # folded rows, so that the notebook's file stays small
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
)


class Contents(NamedTuple):
    """The possible leaks, and the answer without them."""

    leaks: dict[Hashable, str]
    features: list[Hashable]
    significant: list[Hashable]
    table: pd.DataFrame
    validation: Validation
    identifiers: list[Hashable]
    notes: list[str]


def as_text(report: Contents) -> str:
    shown, rest = _rows(report)
    lines = [
        _wrapped(f"{row.verdict:<7}{row.Index}: {row.reason}", " " * 7)
        for row in shown.itertuples()
    ]
    if len(rest):
        lines.append(f"The HTML report and .table give the reasons for the other {len(rest):,}.")
    opening = [*_questions(report.leaks), _instruction(report), report.validation.conclusion]
    blocks = [*map(_wrapped, [*opening, *_remarks(report)]), "\n".join(lines)]
    return "\n\n".join([*blocks, _wrapped(" ".join(report.notes))])


def as_fragment(report: Contents) -> str:
    return _render("report_body.html", report, n_listed=MAX_IN_NOTEBOOK)


def as_page(report: Contents, title: str) -> str:
    return _render("report_page.html", report, title=title, n_listed=len(report.table))


def leak_options(labels: list[Hashable]) -> str:
    """What to type to settle these possible leaks."""
    words = shlex.join(map(str, labels))
    return f"--exclude {words} (in Python, exclude={labels!r}), or else --keep {words}"


def _render(template: str, report: Contents, **more: Any) -> str:
    (shown, rest), curve = _rows(report), report.validation.curve
    return TEMPLATES.get_template(template).render(
        report=report,
        questions=_questions(report.leaks),
        instruction=_instruction(report),
        chart=None if curve is None else _chart(curve),
        remarks=_remarks(report),
        shown=shown,
        rest=rest,
        **more,
    )


def _questions(leaks: dict[Hashable, str]) -> list[str]:
    """What only the reader can settle."""
    lines = [
        f"Is '{label}' known at the moment of prediction? It is a possible leak: {evidence}."
        for label, evidence in leaks.items()
    ]
    it = "it" if len(leaks) == 1 else "them"
    settle = f"The answer below leaves {it} out. To confirm that, add {leak_options(list(leaks))}."
    return [*lines, settle] if leaks else []


def _instruction(report: Contents) -> str:
    total = f"{len(report.table):,} features"
    if not report.features:
        return f"Keep none of the {total}: there is no good evidence for any."
    return f"Keep {len(report.features):,} of {total}: {_some(report.features)}."


def _remarks(report: Contents) -> list[str]:
    lines, n_folds = [], len(report.validation.scores)
    if report.features:
        n_significant = len(set(report.significant) & set(report.features))
        passing = "all" if n_significant == len(report.features) else n_significant or "none"
        lines.append(f"The significance test is passed by {passing} of those kept.")
    if report.features and n_folds:
        times = report.validation.times_kept
        steady = [label for label in report.features if times[label] == n_folds]
        lines[0] += (
            f" Repeated in {n_folds} folds, the selection kept {times.sum() / n_folds:.3g} on "
            f"average. Those on this list that it kept every time: {_some(steady) or 'none'}."
        )
    if report.identifiers:
        lines.append(
            f"Left out as identifiers: {_some(report.identifiers)}. If one is a real quantity, "
            "ask to keep it; if it was read as text, convert it to numbers."
        )
    return lines


def _rows(report: Contents) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By rank: those that are always shown, which include all that are kept, and the rest."""
    rows, n_shown = report.table.sort_values("rank"), max(MAX_UNFOLDED, len(report.features))
    return rows.iloc[:n_shown], rows.iloc[n_shown:]


def _chart(curve: SelectionCurve) -> str:
    """The curve's own plot as SVG, in the page's text colour, so that it suits a dark page too."""
    from matplotlib import rc_context, style
    from matplotlib.figure import Figure

    settings: Any = {
        "svg.fonttype": "none",
        "svg.hashsalt": "featsel",
        "legend.frameon": False,
        "font.size": 11,
    }
    with style.context("default"), rc_context(settings):
        figure, svg = Figure((5, 3), layout="constrained"), io.StringIO()
        curve.plot(figure.subplots())
        figure.savefig(
            svg,
            format="svg",
            transparent=True,
            metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
        )
    text = svg.getvalue()
    return text[text.index("<svg") :].replace("#000000", "currentColor")


def _some(labels: list) -> str:
    rest = f" and {len(labels) - MAX_NAMED:,} more" if len(labels) > MAX_NAMED else ""
    return ", ".join(map(str, labels[:MAX_NAMED])) + rest


def _wrapped(text: str, indent: str = "") -> str:
    # A feature's name must not be able to send commands to the terminal.
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.fill(printable, 96, subsequent_indent=indent, break_on_hyphens=False)
