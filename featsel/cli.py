"""The `featsel` command. Each subcommand imports what it needs, so that extras stay optional."""

import argparse
import io
import shlex
import sys
from pathlib import Path
from typing import Any, NoReturn

from featsel.course.grading.limits import Limits

FAILED, INTERRUPTED = 2, 130


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show every name
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and options.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.rest = rest
    try:
        return options.run(options) or 0
    except ModuleNotFoundError as error:
        if "extra" not in options:
            raise
        message = (
            f"this command needs {error.name}. In the course's folder, run: "
            f'python -m pip install ".[{options.extra}]" '
            f'(or install "featsel-course[{options.extra}] @ git+URL", with its git URL)'
        )
    except (ValueError, OSError, RuntimeError) as error:
        message = str(error)
    except MemoryError:
        message = "there is not enough memory for this."
    except KeyboardInterrupt:
        print("featsel: interrupted", file=sys.stderr)
        return INTERRUPTED
    print(f"featsel: {message}", file=sys.stderr)
    return FAILED


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(FAILED, f"{self.prog}: {message} (see --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="featsel", description="The feature selection course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    select = commands.add_parser("select", help="say which features of a table to keep, and why")
    _add_select_options(select)
    select.set_defaults(run=_select)

    lab = commands.add_parser("lab", help="open the course in JupyterLab, which gets other options")
    lab.set_defaults(run=_lab, extra="lab")

    sync = commands.add_parser("sync", help="generate exercises/ from solutions/")
    sync.add_argument("--check", action="store_true", help="only report; exit 1 if they differ")
    sync.set_defaults(run=_sync, extra="teach")

    handout = commands.add_parser("handout", help="write the student edition")
    handout.add_argument("folder", type=Path, metavar="DIR")
    handout.set_defaults(run=_handout, extra="teach")

    grade = commands.add_parser("grade", help="grade submitted notebooks against solutions/")
    _add_grade_options(grade)
    grade.set_defaults(run=_grade, extra="teach")
    return parser


def _add_select_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    add("path", type=Path, metavar="FILE", help="a CSV file, a workbook or a Parquet file")
    add("--target", required=True, metavar="NAME", help="the column to predict")
    add("-k", "--k", type=_positive, metavar="N", help="keep the best N, instead of enough")
    add("--keep", metavar="NAME", help="features that must be kept", **many)
    add("--exclude", metavar="NAME", help="features that must not be kept", **many)
    group: dict[str, Any] = many | {"action": "append"}
    add("--together", metavar="NAME", help="features that go in or out as one; repeatable", **group)
    add("--groups", metavar="NAME", help="the column that says which rows belong together")
    add("--time", metavar="NAME", help="the column that puts the rows in time order")
    add("--scoring", metavar="NAME", help="a scikit-learn scorer, in place of ROC AUC or R²")
    add("--task", choices=["classification", "regression"], help="if it is inferred wrongly")
    add("--report", type=Path, metavar="FILE", help="write an HTML report with charts")
    add("--output", type=Path, metavar="FILE", help="write the kept features and the target")
    add("--overwrite", action="store_true", help="replace those two files if they exist")

    add = parser.add_argument_group("reading the file, if a message asks for it").add_argument
    add("--sheet", help="a worksheet's name or number")
    add("--encoding", help="such as gbk")
    add("--sep", help="the separator, such as ';' or tab")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    add("--day-first", dest="dayfirst", action="store_const", const=True, help="31/01/2026")
    add("--month-first", dest="dayfirst", action="store_const", const=False, help="01/31/2026")
    add("--year-first", dest="yearfirst", action="store_true", help="26/01/31")
    add("--case", choices=["keep", "ignore"], help="are Ash and ASH two categories, or one?")
    add("--header", type=_positive, metavar="ROW", help="the row with the column names")
    add("--skip-rows", type=_positive, metavar="ROW", help="rows to leave out", **many)
    add("--blanks", metavar="WORD", help="more words that mean a missing value", **many)
    add("--text", metavar="NAME", help="columns to read as categories", **many)
    add("--pad", action="store_true", help="end a short row with missing values")


def _add_grade_options(parser: argparse.ArgumentParser) -> None:
    add, limits = parser.add_argument, Limits()
    what = "a class's or a student's folder or zip file, an LMS's download, or one notebook"
    add("submissions", type=Path, nargs="?", help=what)
    add("--out", type=Path, required=True, metavar="DIR", help="the gradebook's folder")
    add("--only", nargs="+", default=[], metavar="NAME", help="exercises, by name or number")
    add("--student", metavar="NAME", help="whose work it all is")
    add("--new-students", action="store_true", help="add folders of unknown names as students")
    add("--roster", type=Path, metavar="FILE", help="the LMS's class list, to copy with totals")
    add("--column", metavar="NAME", help="the class list's column for the totals")
    add("--marks", type=Path, metavar="FILE", help="written marks (DIR/written_marks.csv)")
    add("--marks-only", action="store_true", help="merge written marks, and run no notebook")
    restore = "make these results of history.csv count again, and run no notebook"
    add("--restore", type=_positive, nargs="+", default=[], metavar="N", help=restore)
    add("--workers", type=_positive, metavar="N", help="notebooks at a time (the cores, plus one)")
    for option, default, unit, what in [
        ("--timeout", limits.timeout, "SECONDS", "for each statement or check"),
        ("--memory", limits.memory, "MB", "for each notebook"),
        ("--file-size", limits.file_size, "MB", "for a notebook, and each file that it writes"),
    ]:
        add(option, type=_positive, default=default, metavar=unit, help=f"{what} ({default})")
    add("--unconfined", action="store_true", help="let submissions read and change your files")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _select(options: argparse.Namespace) -> None:
    from featsel.core.options import OptionError
    from featsel.verdict.command import select_from_file

    settings = {name: value for name, value in vars(options).items() if name not in ("run", "rest")}
    try:
        print(select_from_file(**settings))
    except OptionError as error:
        raise ValueError(error.spelled(lambda option: _as_typed(*option))) from None


def _as_typed(name: str, value: Any) -> str:
    """A keyword argument as this command's option, quoted for sh and for PowerShell."""
    flags = {"dayfirst": "--day-first" if value else "--month-first", "yearfirst": "--year-first"}
    flag = flags.get(name, f"--{name.replace('_', '-')}")
    [value] = value if isinstance(value, list) else [value]
    if value is None or isinstance(value, bool):
        return flag
    if not isinstance(value, str):
        return f"{flag} {value}"
    quoted = f"'{value}'"
    if "'" in value:
        quoted = f'"{value}"' if set(value).isdisjoint('"$`\\!') else shlex.quote(value)
    return f"{flag}{'=' if value.startswith('-') else ' '}{quoted}"


def _lab(options: argparse.Namespace) -> None:
    from featsel.course.lab import open_lab

    open_lab(Path(), options.rest)


def _sync(options: argparse.Namespace) -> int:
    from featsel.course.authoring.sync import sync

    states = sync(Path(), write=not options.check)
    for path, state in states.items():
        if state == "worked in":
            print(f"{path}: worked in, so left alone. Move it away to get a fresh one.")
        else:
            print(f"{path}: {state if options.check or state == 'up to date' else 'written'}")
    in_step = {"up to date"} if options.check else {"up to date", "missing", "out of date"}
    return int(not in_step.issuperset(states.values()))


def _handout(options: argparse.Namespace) -> None:
    from featsel.course.authoring.handout import find_course, write_handout

    added, left_alone = write_handout(find_course(), options.folder)
    for path in left_alone:
        print(f"{path}: differs, so left alone. Move it away to get a fresh one.")
    print(f"Files added to {options.folder}: {len(added)}. Students start with its README.md.")


def _grade(options: argparse.Namespace) -> None:
    from featsel.course.grading.batch import GradingRun

    runs_notebooks = not (options.marks_only or options.restore)
    if runs_notebooks and not options.submissions:
        raise ValueError("name the submissions to grade, or pass --marks-only.")
    same = (
        "out",
        "only",
        "student",
        "new_students",
        "marks",
        "roster",
        "column",
        "restore",
        "workers",
    )
    run = GradingRun(
        Path(),
        submissions=options.submissions if runs_notebooks else None,
        limits=Limits(options.timeout, options.memory, options.file_size, not options.unconfined),
        **{name: getattr(options, name) for name in same},
    )
    print(*run.run(), sep="\n")
    for note in run.notes:
        print(note, file=sys.stderr)
