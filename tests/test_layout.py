"""The package's design: which folder may import which, and one meaning for each name."""

import ast
from importlib.util import resolve_name

import pytest

import featsel as fs
from tests.tools import ROOT

PACKAGE = ROOT / "featsel"
# Each may import itself and whatever comes before it.
ORDER = ["core", "fast", "evaluation", "methods", "verdict", "advice", "course", "cli"]
ALLOWED = {name: set(ORDER[: place + 1]) for place, name in enumerate(ORDER)}
ALLOWED |= {"tables": {"core", "tables"}, "datasets": {"core"}, "selector": ALLOWED["methods"]}
for name in ORDER[4:]:
    ALLOWED[name] = (
        ALLOWED[name] | {"tables"} | ({"datasets", "selector"} if name != "verdict" else set())
    )
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text(encoding="utf-8")
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imported_names(module, source):
    """Full names, however the import is spelled: relative, aliased, lazy or as a string."""
    nodes, package = list(ast.walk(ast.parse(source))), module.rpartition(".")[0]
    aliases = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
            aliases |= {
                alias.asname or "featsel"
                for alias in node.names
                if alias.name == "featsel"
                or (alias.name.startswith("featsel.") and not alias.asname)
            }
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            ("import_module", "__import__")
        ):
            yield resolve_name(ast.literal_eval(node.args[0]), package)
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
            yield f"featsel.{node.attr}"


def folders_imported(module, source):
    for name in imported_names(module, source):
        package, first, *_ = [*name.split("."), "__init__"]
        if package == "featsel" and not first.startswith("__"):
            yield first if first in ALLOWED else getattr(fs, first).__module__.split(".")[1]


@pytest.mark.parametrize("module", MODULES)
def test_imports_run_one_way(module):
    assert set(folders_imported(module, MODULES[module])) <= ALLOWED[module.split(".")[1]]


@pytest.mark.parametrize(
    "source",
    [
        "import featsel.verdict.report",
        "import featsel.verdict.report as report",
        "from featsel.verdict.report import select",
        "from featsel import verdict",
        "from featsel import select",
        "from ..verdict import report",
        "from .. import select",
        "def f():\n    import featsel as fs\n    fs.select",
        "import featsel.core\nfeatsel.verdict.report",
        "importlib.import_module('featsel.verdict')",
        "import_module('..verdict', __package__)",
        "__import__('featsel.verdict')",
    ],
)
def test_every_spelling_of_an_import_is_seen(source):
    assert "verdict" in folders_imported("featsel.methods.rfe", source)


def test_nothing_else_is_loose():
    assert {path.stem for path in PACKAGE.glob("*.py")} == {
        "__init__",
        "cli",
        "datasets",
        "selector",
    }


def test_no_private_part_of_scikit_learn_is_named():
    for module, source in MODULES.items():
        names = [name for name in imported_names(module, source) if name.startswith("sklearn")]
        assert not [name for name in names if "._" in name], module


def test_each_method_cites_its_source():
    functions = filter(callable, (getattr(fs, name) for name in fs.__all__ if name.islower()))
    methods = [f for f in functions if f.__module__.startswith("featsel.methods")]
    assert len(methods) > 20
    assert [method.__name__ for method in methods if "References\n" not in method.__doc__] == []
