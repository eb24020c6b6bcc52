"""Imports run one way, and nothing heavy loads before it is needed."""

import ast
import subprocess
import sys

import pytest

from lrs.paths import ROOT

# A module may import only those named before it.
ORDER = """
    paths messages _compile _threads _progress thresholds dictionary encoding granules packing
    discretize columns table approximation runs shards scoring partition
    heuristics relabel search reduction
    hitting separation exact counts live trie induction matching datasets reading papers
    estimators distributed compendium report cli __main__
""".split()  # noqa: SIM905


def imported(path):
    """The dotted names that a file imports from lrs, wherever in the file it does so."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("lrs."))
        elif isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "lrs":
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    for path in set((ROOT / "lrs").rglob("*.py")) - {ROOT / "lrs" / "__init__.py"}:
        rank = ORDER.index(path.relative_to(ROOT / "lrs").parts[0].removesuffix(".py"))
        used = {name.split(".")[1] for name in imported(path)} - {"__version__"}
        assert used <= set(ORDER[: rank + 1]), path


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
