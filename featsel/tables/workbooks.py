"""Worksheets, read by calamine."""

import datetime
import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.utils.cell import column_index_from_string
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from featsel.core.options import Option, OptionError, name_some
from featsel.tables.grid import STORED, Grid, refuse_large

FORMULA = re.compile(
    rb'c r="([A-Z]+)(\d+)"([^>]*)>\s*'  # the cell's column, row and attributes
    rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*"
    rb"(?:<(?:\w+:)?(v|is)\b[^>]*>([^<]*))?"  # what it stores, if anything
)
# What calamine does not show of an OpenDocument file.
UNSEEN_IN_ODS = {
    "cells merged over several rows": rb'number-rows-spanned="(?!1")',
    "a formula with no value": rb"<table:table-cell(?![^>]*value-type)[^>]*:formula=[^>]*/>",
}


def read_workbook(content: bytes, sheet: str | int | None) -> Grid:
    try:
        parts = _sheets_as_xml(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        found = {}
        for name in _candidates(workbook, sheet):
            xml = parts.get(name, b"")
            _refuse_far_cells(xml)
            # calamine cannot give the merged cells of an OpenDocument file.
            has_merged = b"mergeCell" in xml or not (xml or b"opendocument" in content[:100])
            worksheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merged)
            rows = worksheet.to_python(nrows=100)
            found[name] = (
                worksheet,
                has_merged,
                sum(len(row) - row.count("") > 1 for row in rows) > 2,
            )
    except CalamineError, zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, EOFError:
        raise ValueError("It is not a workbook, or is damaged or has a password.") from None
    name, *others = [name for name, (*_, holds_a_table) in found.items() if holds_a_table] or [
        *found
    ][:1]
    if others:
        raise OptionError(
            "Several sheets hold a table. Pass ",
            Option("sheet"),
            f" with one of {name_some([name, *others])}.",
        )
    worksheet, has_merged, _ = found[name]
    cells = np.array(worksheet.to_python(skip_empty_area=False) or [[""]], dtype=object)
    ranges = worksheet.merged_cell_ranges if has_merged else []
    for (top, left), (bottom, right) in sorted(ranges, key=lambda r: r[1][1] - r[0][1]):
        merged = cells[top : bottom + 1, left : right + 1]
        if merged.size and (left == right or (cells[top : bottom + 1] != "").sum() > 1):  # no title
            merged[:] = merged[0, 0]
    uncalculated = _uncalculated(parts.get(name, b""), b'fullCalcOnLoad="' in parts.get("", b""))
    return Grid(_as_text(cells), uncalculated=uncalculated)


def _candidates(workbook: CalamineWorkbook, sheet: str | int | None) -> list[str]:
    """The sheet with that name or number, from 1; or else all that are visible."""
    sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    names = [s.name for s in sheets]
    if sheet is None:
        chosen = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or names[:1]
    else:
        chosen = [
            name for name in names if name.strip().casefold() == str(sheet).strip().casefold()
        ]
        chosen = chosen or [
            name for number, name in enumerate(names, 1) if str(number) == str(sheet)
        ]
    if not chosen:
        raise OptionError(
            f"It has no sheet {sheet!r}. Pass ",
            Option("sheet"),
            f" with one of {name_some(names)}.",
        )
    return chosen


def _sheets_as_xml(content: bytes) -> dict[str, bytes]:
    """For what calamine does not show of an .xlsx file. The workbook's own part has no name."""
    if not content.startswith(b"PK"):
        return {}
    archive = zipfile.ZipFile(io.BytesIO(content))
    refuse_large(sum(part.file_size for part in archive.infolist()))
    if "content.xml" in archive.namelist():
        for what, pattern in UNSEEN_IN_ODS.items():
            if re.search(pattern, archive.read("content.xml")):
                raise ValueError(f"It has {what}. Open it in a spreadsheet and save it as .xlsx.")
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): PurePosixPath("/xl", link.attrib["Target"]) for link in links}
    parts = {"": archive.read("xl/workbook.xml")}
    for sheet in ElementTree.fromstring(parts[""]).findall(".//{*}sheets/{*}sheet"):
        for link in (value for key, value in sheet.items() if key.endswith("}id") and value):
            parts[sheet.attrib["name"]] = archive.read(str(targets[link])[1:])
    return parts


def _refuse_far_cells(xml: bytes) -> None:
    """calamine makes room for the whole rectangle, so one far value could exhaust the memory."""
    last_value = max(xml.rfind(b"</v>"), xml.rfind(b":v>"), xml.rfind(b"is>"), 0)
    if row := re.match(rb' r="[A-Z]+(\d+)', xml[xml.rfind(b' r="', 0, last_value) :][:30]):
        letters = set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*><[^/]', xml))
        width = max((column_index_from_string(column.decode()) for column in letters), default=26)
        refuse_large(n_cells=int(row[1]) * width)


def _uncalculated(xml: bytes, asks_for_calculation: bool) -> list[tuple[int, str]]:
    """Formulas with no value, or in a column of the placeholder 0 that XlsxWriter stores."""
    formulas = FORMULA.findall(xml) if b"f>" in xml else []
    with_results = {column for column, *_, value in formulas if value != b"0"}
    return [
        (int(row), column.decode())
        for column, row, attributes, tag, value in formulas
        if not (value or tag == b"is" or (tag and b'"str"' in attributes))
        or (asks_for_calculation and column not in with_results)
    ]


def _as_text(cells: np.ndarray) -> pa.Table:
    """Each cell, written so that it can be read in one way only."""
    flat, kinds = cells.T.ravel(), np.frompyfunc(type, 1, 1)(cells.T.ravel())
    is_number = (kinds == float) | (kinds == int)  # noqa: E721
    numbers = pa.array(flat[is_number].astype(float)).cast(pa.string())
    flat[is_number] = ""
    is_other = ~is_number & (kinds != str)  # noqa: E721
    flat[is_other] = [
        _duration(c) if isinstance(c, datetime.timedelta) else str(c) for c in flat[is_other]
    ]
    stored = pc.binary_join_element_wise(STORED, numbers, "")
    texts = pc.replace_with_mask(pa.array(flat, pa.string()), pa.array(is_number), stored)
    return pa.table(
        {str(i): texts.slice(i * len(cells), len(cells)) for i in range(cells.shape[1])}
    )


def _duration(time: datetime.timedelta) -> str:
    return "-" * (time.days < 0) + str(abs(time))
