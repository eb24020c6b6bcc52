"""pyproject.toml, the lock, environment.yml and CITATION.cff say the same."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from itertools import chain

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import lrs
from lrs.support.paths import IN_CHECKOUT, ROOT

# conda-forge's plain matplotlib adds Qt, which nothing here needs.
CONDA_NAMES = {"matplotlib-base": "matplotlib"}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


PROJECT = tomllib.loads(read("pyproject.toml"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
WANTED = [Requirement(line) for line in chain(PROJECT["dependencies"], *EXTRAS.values())]


def test_an_editable_install_uses_the_checkout():
    assert IN_CHECKOUT
    assert (ROOT / "tests" / "test_packaging.py").samefile(__file__)


def test_the_lock_satisfies_pyproject():
    lines = [line for line in read("requirements.lock").splitlines() if not line.startswith("#")]
    pins = [Requirement(line) for line in lines]
    assert all(str(pin.specifier).startswith("==") and pin.url is None for pin in pins)
    for wanted in WANTED:
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == wanted.name]
        assert versions, f"{wanted.name} is not locked: run `make lock`"
        holds = any if wanted.marker else all
        assert holds(version in wanted.specifier for version in versions), wanted


def test_the_conda_environment_agrees_with_pyproject():
    *conda, pip = yaml.safe_load(read("environment.yml"))["dependencies"]
    *pypi, project = pip["pip"]
    assert project == "--editable ."
    found = [Requirement(line) for line in conda + pypi]
    for requirement in found:
        requirement.name = CONDA_NAMES.get(requirement.name, canonicalize_name(requirement.name))
    tools = [Requirement("pip"), Requirement("python" + PROJECT["requires-python"])]
    # conda picks what each system can run, and its dask comes with the extras.
    wanted = [f"{one.name}{one.specifier}" for one in WANTED + tools if not one.marker]
    assert sorted(map(str, found)) == sorted(wanted)


def test_what_the_package_imports_is_declared():
    modules = set()
    for path in (ROOT / "lrs").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.split(".")[0])
    declared = {Requirement(line).name for line in PROJECT["dependencies"] + EXTRAS["dask"]}
    providers = packages_distributions()
    undeclared = {
        module
        for module in modules - sys.stdlib_module_names - {"lrs", "distributed"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
    assert not undeclared


def test_the_citation_has_this_version_and_both_papers():
    citation = yaml.safe_load(read("CITATION.cff"))
    assert citation["version"] == lrs.__version__
    assert [paper["doi"] for paper in citation["references"]] == [
        "10.3233/JIFS-232767",
        "10.1007/978-3-030-52705-1_12",
    ]
