"""Reading a submitted notebook, trusting nothing in it but the text of its cells."""

import ast
import json
import re
import warnings
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

from featsel.course.grading.limits import MEGABYTE, MOST_STATEMENTS, Limits

MOST_TEXT = 2 * MEGABYTE  # of cells without their outputs; an exercise has a hundredth of that
# Jupyter keeps a pasted picture beside the cell's text, and Colab within it.
IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,([A-Za-z0-9+/=\n]+)")
SKIPPED_MAGIC = re.compile(
    r"get_ipython\(\)\.(run_line_magic\('(pip|conda|mamba|uv|matplotlib)'|system\(.*\binstall\b)"
)


class Unusable(Exception):
    """The file cannot be graded. The message is the cause."""


class Cell(NamedTuple):
    is_code: bool
    source: str
    grade_id: str  # empty if it has none
    was_handed_out: bool  # by its id, which outlasts a change to its text
    images: list[tuple[str, str]]  # each one's format, and its bytes in base64


@dataclass
class Notebook:
    cells: list[Cell]
    kernel: Any = None
    exercise: Any = None  # what `featsel sync` stamped it with

    @classmethod
    def from_json(cls, content: Any) -> Notebook:
        cells = list(map(_cell, content["cells"]))
        return cls(cells, _at(content, "kernelspec", "name"), _at(content, "featsel", "exercise"))


@dataclass
class Code:
    """A notebook's top-level statements. They run one by one, so an accident costs only itself."""

    statements: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)


def read_notebook(path: Path, limits: Limits) -> Notebook:
    try:
        if path.stat().st_size > limits.file_size * MEGABYTE:
            raise Unusable("file too large")
        # Not nbformat, which would refuse a notebook for a fault in outputs that we never use.
        notebook = Notebook.from_json(json.loads(path.read_bytes()))
    except OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise Unusable("unreadable file") from None
    if sum(len(cell.source) + 100 for cell in notebook.cells) > MOST_TEXT:
        raise Unusable("file too large")
    return notebook


def code_of(notebook: Notebook) -> Code:
    """Everything but the exercise's checks and experiment, which the grader does not need."""
    code = Code()
    stubs: list[str] = []
    for number, cell in enumerate(notebook.cells, 1):
        try:
            nodes = _parse(cell.source) if cell.is_code else []
            statements = [(node, ast.unparse(node)) for node in nodes]
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            code.causes.append("syntax error")
            code.details.append(_quoted(error, number))
            continue
        for node, statement in statements:
            if SKIPPED_MAGIC.match(statement):
                code.causes.append("skipped magic")
            elif not statement.startswith(("@exercise.", "exercise.")):
                (stubs if _is_stub(node) else code.statements).append(statement)
    if len(code.statements) + len(stubs) > MOST_STATEMENTS:
        raise Unusable("file too large")
    code.statements[:0] = stubs  # first, so that a stray blank copy cannot replace an answer
    code.statements.sort(key=lambda statement: not statement.startswith("from __future__ "))
    return code


def changes_to(notebook: Notebook, released: Notebook, answer_ids: set[str]) -> list[str]:
    """How the notebook's structure differs from what was handed out. None of it costs marks."""
    given = {cell.grade_id: cell.source for cell in released.cells if cell.grade_id}
    counts = Counter(cell.grade_id for cell in notebook.cells if cell.grade_id in given)
    locked = [cell for cell in notebook.cells if cell.grade_id in given.keys() - answer_ids]
    duplicated = counts.total() - len(counts)
    found = {
        "other kernel": notebook.kernel not in (None, released.kernel),
        "cells added": sum(bool(c.source) for c in notebook.cells) - duplicated
        > len(released.cells),
        "cells duplicated": duplicated > 0,
        "cells deleted or stripped": len(counts) < len(given),
        "cells edited": any(cell.source.strip() != given[cell.grade_id].strip() for cell in locked),
    }
    return [cause for cause, is_so in found.items() if is_so]


def _cell(cell: Any) -> Cell:
    is_code, source = cell["cell_type"] == "code", "".join(cell["source"])
    attached = [
        f"data:{kind};base64,{''.join(content)}"
        for attachment in (cell.get("attachments") or {}).values()
        for kind, content in attachment.items()
    ]
    was_handed_out = bool(re.fullmatch(r"cell-\d+", str(cell.get("id"))))
    if is_code:
        return Cell(True, source, _grade_id(cell), was_handed_out, [])
    images = IMAGE.findall(" ".join([source, *attached]))
    return Cell(False, IMAGE.sub("", source), _grade_id(cell), was_handed_out, images)


def _quoted(error: Exception, cell_number: int) -> str:
    if not isinstance(error, SyntaxError):
        return f"Cell {cell_number}: {error}"
    line = (error.text or "").strip()[:200]
    return f"Cell {cell_number}, line {error.lineno}: {line} → {error.msg}"


def _parse(source: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(TransformerManager().transform_cell(source), "your code").body


def _is_stub(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return list(map(ast.unparse, body)) == ["raise NotImplementedError()"]


def _grade_id(cell: Any) -> str:
    found = _at(cell, "nbgrader", "grade_id")
    return found if isinstance(found, str) else ""


def _at(owner: Any, section: str, key: str) -> Any:
    try:
        return owner["metadata"][section][key]
    except KeyError, TypeError:
        return None
