"""`read_table`: a file as people save it, read in the one right way or not at all."""

import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from featsel.core.options import Option, OptionError, as_list, check_choice, name_some
from featsel.tables import grid as limits
from featsel.tables.columns import Conventions
from featsel.tables.delimited import read_delimited
from featsel.tables.frame import refuse_a_second_header, typed_table
from featsel.tables.grid import Grid, refuse_large
from featsel.tables.layout import find_table

WORKBOOKS = [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"]
REFUSED = [
    ".numbers",
    ".zip",
    ".7z",
    ".rar",
    ".tar",
    ".bz2",
    ".xz",
    ".zst",
    ".json",
    ".jsonl",
    ".ndjson",
    ".xml",
    ".html",
    ".htm",
    ".arff",
    ".pdf",
    ".doc",
    ".docx",
    ".rtf",
    ".sav",
    ".por",
    ".dta",
    ".sas7bdat",
    ".xpt",
    ".rds",
    ".rda",
    ".rdata",
    ".mat",
    ".h5",
    ".npy",
    ".npz",
    ".pkl",
    ".feather",
    ".arrow",
    ".db",
    ".sqlite",
    ".sql",
    ".ipynb",
    ".md",
]
NOTES_OF_A_KIND = 3


class TableFile(NamedTuple):
    """A table, with the cells that it was read from."""

    table: pd.DataFrame
    cells: dict[str, pa.ChunkedArray]
    separator: str


def read_table(path: str | Path, **options: Any) -> pd.DataFrame:
    """Read a CSV, workbook or Parquet file, or raise a ValueError that names what is unclear.

    It finds the encoding, the separator, the decimal mark, the header below any title, and the
    usual spellings of missing values and dates. Give an option only when a message asks for it.
    What it decided without asking, such as the header's row, is listed in `attrs["notes"]`.

    Parameters
    ----------
    sheet : str or int
        A worksheet's name, or its number from 1.
    encoding, sep, decimal : str
        Such as "gbk", ";" and ",".
    dayfirst, yearfirst : bool
        Whether 01/02/2026 is the first of February, and whether 26.01.15 is in 2026.
    case : {"keep", "ignore"}
        Whether "Ash" and "ASH" are two categories or one.
    header : int
        The row that holds the column names, counted from 1 as in a spreadsheet.
    skip_rows : list of int
        Rows to leave out, such as units or totals.
    blanks : list of str
        More words that mean a missing value.
    text : list of str
        Columns to read as categories, spelled exactly as they are.
    pad : bool
        Take a row with too few cells to end in missing values.

    Examples
    --------
    >>> from importlib.resources import files
    >>> read_table(files("featsel") / "data" / "watermelon.xlsx").shape
    (17, 9)
    """
    return read_file(Path(path).expanduser(), **options).table


def read_file(path: Path, **options: Any) -> TableFile:
    try:
        refuse_large(path.stat().st_size)
        is_parquet = path.suffix.lower() in (".parquet", ".pq")
        return _read_parquet(path, options) if is_parquet else _read_cells(path, **options)
    except ValueError as error:
        parts = error.args if isinstance(error, OptionError) else [str(error)]
        raise OptionError(f"{path.name}: ", *parts) from None


def _read_parquet(path: Path, options: dict[str, Any]) -> TableFile:
    from pyarrow import parquet

    if given := [name for name, value in options.items() if value]:
        raise OptionError("A Parquet file has its types, so leave ", Option(given[0]), " out.")
    about = parquet.read_metadata(path)
    refuse_large(n_cells=about.num_rows * about.num_columns)
    table = pd.read_parquet(path)
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    table.attrs["notes"] = []
    return TableFile(table, {}, "")


def _read_cells(
    path: Path,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool = False,
    case: str | None = None,
    header: int | None = None,
    skip_rows: Iterable[int] = (),
    blanks: Iterable[str] = (),
    text: Iterable[str] = (),
    pad: bool = False,
) -> TableFile:
    check_choice("decimal", decimal, [".", ",", None])
    check_choice("case", case, ["keep", "ignore", None])
    notes: list[str] = []
    grid = _read_grid(path, sheet, encoding, "\t" if sep in ("tab", r"\t") else sep, notes)
    cells, rows = find_table(grid, header, as_list(skip_rows), pad, notes)
    if unknown := [name for name in as_list(text) if name not in cells]:
        raise OptionError(
            Option("text"), f" names {name_some(unknown)}, but there is no such column."
        )
    order = "year" if yearfirst else {True: "day", False: "month", None: None}[dayfirst]
    file = Conventions({"decimal": decimal, "order": order, "case": case})
    table = typed_table(
        cells, rows, file, grid.separator, list(map(str, as_list(blanks))), as_list(text)
    )
    if header is None:
        refuse_a_second_header(table, rows[0])
    for kind in file.notes.values():
        more = len(kind := list(dict.fromkeys(kind))) - NOTES_OF_A_KIND
        notes += kind[:NOTES_OF_A_KIND] + [f"The like holds for {more} more columns."] * (more > 0)
    table.attrs["notes"] = notes
    return TableFile(table, cells, grid.separator)


def _read_grid(
    path: Path, sheet: str | int | None, encoding: str | None, sep: str | None, notes: list[str]
) -> Grid:
    is_packed = path.suffix.lower() == ".gz"
    if (suffix := (path.with_suffix("") if is_packed else path).suffix.lower()) in REFUSED:
        raise ValueError(f"{suffix} files cannot be read. Save it as .csv, .xlsx or .parquet.")
    try:
        with (gzip.open if is_packed else open)(path, "rb") as file:
            content = file.read(limits.MOST_BYTES + 1 if is_packed else -1)
    except gzip.BadGzipFile, zlib.error, EOFError:
        raise ValueError("It is not a gzip file, or is damaged.") from None
    refuse_large(len(content))
    if suffix in WORKBOOKS:
        from featsel.tables.workbooks import read_workbook

        return read_workbook(content, sheet)
    if sheet is not None:
        raise OptionError("Only a workbook has sheets, so leave ", Option("sheet"), " out.")
    return read_delimited(content, encoding, sep, notes)
