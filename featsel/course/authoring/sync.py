"""Generating `exercises/` from `solutions/`, without ever overwriting a learner's work."""

import json
import pkgutil
import re
from pathlib import Path
from typing import Literal

import nbformat

import featsel
from featsel.course.authoring.source import Source, find_sources
from featsel.course.authoring.stamps import is_untouched, stamp_for
from featsel.tables.saving import write_whole

State = Literal["up to date", "missing", "out of date", "worked in"]


def sync(course: Path, write: bool = True) -> dict[Path, State]:
    """Write each exercise that is missing or out of date. Return the states that were found."""
    states: dict[Path, State] = {}
    for source in find_sources(course):
        _refuse_unknown_names(source)
        path, text = course / "exercises" / f"{source.name}.ipynb", exercise_text(source)
        states[path] = _state(path, text)
        if write and states[path] in ("missing", "out of date"):
            write_whole(path, text)
    return states


def exercise_text(source: Source) -> str:
    """The learner's notebook, with a fingerprint by which to tell later that it is untouched."""
    notebook = source.for_learners()
    notebook.metadata["featsel"] = stamp_for(notebook, source.name)
    return nbformat.writes(notebook) + "\n"


def _refuse_unknown_names(source: Source) -> None:
    """A misspelt name would rule nothing out, and nobody would notice."""
    for name in source.declared("ruled_out"):
        if not _exists(name):
            raise ValueError(
                f"{source.path}: {name!r} is ruled out, but cannot be imported. "
                "Give its full name, such as 'featsel.rfe'."
            )


def _exists(dotted: str) -> bool:
    """A guard knows a function by its package and its own name, whichever module holds it."""
    package, name = dotted.split(".")[0], dotted.split(".")[-1]
    if package == "featsel":
        definition = re.compile(rf"(?m)^(def|class) {re.escape(name)}\b")
        modules = Path(featsel.__file__).parent.rglob("*.py")
        return any(definition.search(path.read_text(encoding="utf-8")) for path in modules)
    try:
        return pkgutil.resolve_name(dotted) is not None
    except ImportError, AttributeError, ValueError:
        return False


def _state(path: Path, text: str) -> State:
    if not path.exists():
        return "missing"
    content = path.read_bytes()
    if not is_untouched(content):
        return "worked in"
    is_same = json.loads(content)["cells"] == json.loads(text)["cells"]
    return "up to date" if is_same else "out of date"
