"""Imports run one way, and nothing heavy loads before it is needed."""

import ast
import re
import subprocess
import sys

import pytest

from lrs.support.paths import ROOT

# From the bottom up. A part may import only from itself and from the layers below its own.
LAYERS = [
    {"support"},
    {"_engine"},
    {"thresholds", "table"},
    {"approximation"},
    {"reduction"},
    {"induction", "datasets", "reading"},
    {"papers", "estimators", "distributed"},
    {"compendium", "report"},
    {"cli"},
    {"__main__"},
]
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer}


def imported(path):
    """The dotted names that a file imports from lrs, wherever in the file it does so."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("lrs."))
        elif isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "lrs":
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    for path in set((ROOT / "lrs").rglob("*.py")) - {ROOT / "lrs" / "__init__.py"}:
        part = path.relative_to(ROOT / "lrs").parts[0].removesuffix(".py")
        used = {name.split(".")[1] for name in imported(path)} - {"__version__", part}
        assert {other for other in used if LEVEL[other] >= LEVEL[part]} == set(), path


def test_compiled_code_lives_in_the_engine():
    for path in (ROOT / "lrs").rglob("*.py"):
        if path.parent.name != "_engine":
            assert not re.search(
                r"_engine\.compile|(import|from) numba", path.read_text("utf-8")
            ), path


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import lrs, lrs.cli", "pandas numba numpy"),
        ("from lrs import *", "matplotlib sklearn IPython dask papermill"),
    ],
)
def test_what_stays_unloaded(code, absent):
    listing = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert "lrs" in loaded
    assert not set(absent.split()) & set(loaded)
