"""`featsel select`: from a file to the verdicts, a report and a smaller file."""

import difflib
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from featsel.core.options import name_some
from featsel.core.types import Task
from featsel.tables.reading import read_file
from featsel.tables.saving import require_writable, write_whole
from featsel.tables.writing import SUFFIXES, write_columns
from featsel.verdict.presenting import leak_options
from featsel.verdict.report import select


def select_from_file(
    path: Path,
    target: str,
    *,
    groups: str | None = None,
    time: str | None = None,
    k: int | None = None,
    keep: Sequence[str] = (),
    exclude: Sequence[str] = (),
    together: Sequence[Sequence[str]] = (),
    scoring: str | None = None,
    task: Task = None,
    report: Path | None = None,
    output: Path | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> str:
    """Write the files that were asked for, and return the text to print."""
    if not path.is_file():
        raise ValueError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    _check_destinations(path, report, output, overwrite)
    source = read_file(path, **reading)
    columns = list(source.table.columns)
    target = _find(target, columns)
    groups, time = (name and _find(name, columns) for name in (groups, time))
    keep, exclude, *together = (
        [_find(name, columns) for name in names] for names in [keep, exclude, *together]
    )
    if target in [groups, time, *keep, *exclude, *chain(*together)]:
        raise ValueError(f"{target!r} is the target, so it can have no other role.")
    if len(columns) < 2:
        raise ValueError(f"{path.name} has no column but the target.")
    X = source.table.drop(columns=target)
    found = select(
        X,
        source.table[target],
        k=k,
        keep=keep,
        feature_groups={" + ".join(names): names for names in together} or None,
        groups=groups or None,
        time=time or None,
        exclude=exclude,
        scoring=scoring,
        task=task,
    )
    lines = [str(found)]
    if report:
        write_whole(report, found.to_html(f"Which features of {path.name} predict {target}?"))
        lines.append(f"Wrote {report}.")
    if output and (leaks := list(found.leaks)):
        raise ValueError(
            f"{output} was not written, because {name_some(leaks, len(leaks))} may be a leak. If "
            f"not known at the moment of prediction, add {leak_options(leaks)}."
            + (f" {report} has the evidence; add --overwrite to replace it." if report else "")
        )
    if output:
        write_columns(source, [target, *map(str, found.features)], output)
        lines.append(f"Wrote {output}.")
    return "\n\n".join(lines)


def _find(name: str, columns: list[str]) -> str:
    """The column with that name, in any letter case if that leaves no doubt."""
    if name in columns:
        return name
    typed = " ".join(name.casefold().split())
    if len(same := [column for column in columns if column.casefold() == typed]) == 1:
        return same[0]
    folded = {column.casefold(): column for column in columns}
    nearest = [folded[match] for match in difflib.get_close_matches(typed, folded, cutoff=0.5)]
    hint = (
        f"Did you mean {' or '.join(map(repr, nearest))}?"
        if nearest
        else f"It has {name_some(columns)}."
    )
    raise ValueError(f"The table has no column {name!r}. {hint}")


def _check_destinations(
    source: Path, report: Path | None, output: Path | None, overwrite: bool
) -> None:
    if output and output.suffix.lower() not in SUFFIXES:
        raise ValueError(f"--output must end in one of {', '.join(SUFFIXES)}.")
    if report and output and report.resolve() == output.resolve():
        raise ValueError("--report and --output name the same file.")
    for path in report, output:
        if path and path.exists() and path.samefile(source):
            raise ValueError(f"{path} is the input, which is never overwritten.")
        if path and path.is_dir():
            raise ValueError(f"{path} is a folder. Give a file's name.")
        if path and path.exists() and not overwrite:
            raise ValueError(f"{path} exists. Choose another name, or pass --overwrite.")
        if path:
            require_writable(path)
