"""Install the library alone in a clean environment, outside the checkout, and use it.

python -m uv run python -m tests.check_wheel [--python 3.15] [--from-git]

It downloads packages, so `.ci/run` calls it and pytest does not.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from featsel.course.authoring.handout import write_handout
from tests.course.leaks import found_in
from tests.tools import ROOT, readme_examples


def call(*command, cwd, expected=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == expected, (command, done.stdout, done.stderr)
    return done.stdout + done.stderr


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def install(folder, python, from_git):
    """The new environment's folder of programs."""
    uv = os.environ["UV"]  # `uv run` says where it is
    source = f"featsel-course @ git+{ROOT.as_uri()}"
    if not from_git:
        call(uv, "build", "--wheel", "--out-dir", folder, ROOT, cwd=folder)
        [source] = folder.glob("*.whl")
        zipfile.ZipFile(source).extractall(folder / "unpacked")
        assert not found_in(folder / "unpacked", "SOLUTION")
        assert not found_in(folder / "unpacked", "HIDDEN TESTS")
    call(uv, "venv", "--python", python, "env", cwd=folder)
    call(uv, "pip", "install", "--python", "env", source, cwd=folder)
    installed = call(uv, "pip", "list", "--python", "env", cwd=folder).lower()
    assert not [name for name in ("jupyter", "sphinx", "nbgrader", "ipython") if name in installed]
    return folder / "env" / ("Scripts" if os.name == "nt" else "bin")


def use(programs, folder):
    python, featsel = programs / "python", programs / "featsel"
    call(python, "-c", readme_examples(), cwd=folder)
    save = """
import featsel as fs
assert len(fs.datasets.load_watermelon()[0]) == 17
X, y, _ = fs.datasets.make_xor()
X.assign(y=y).to_csv("table.csv", index=False)
X.assign(y=y).to_excel("table.xlsx", index=False)
"""
    call(python, "-c", save, cwd=folder)
    for name in "table.csv", "table.xlsx":
        options = "--target", "y", "--report", f"{name}.html"
        assert call(featsel, "select", name, *options, cwd=folder).startswith("Keep 2 of 10")
    for command, extra in (["lab"], "lab"), (["grade", ".", "--out", "out"], "teach"):
        assert f'pip install ".[{extra}]"' in call(featsel, *command, cwd=folder, expected=2)

    # The tests build the checkout's student edition and open it in Lab. This one must equal it.
    call(featsel, "handout", "from_install", cwd=folder)
    write_handout(ROOT, folder / "from_checkout")
    ours, installed = contents(folder / "from_checkout"), contents(folder / "from_install")
    assert not [name for name in ours | installed if ours.get(name) != installed.get(name)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--from-git", action="store_true", help="install HEAD by its git URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        use(install(Path(name), options.python, options.from_git), Path(name))
    print("The installed library works, and writes the student edition.")
