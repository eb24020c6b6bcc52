"""What a researcher brings to a run: settings, tables, files of their own, and algorithms."""

import runpy
import sys
import zlib
from pathlib import Path
from typing import Any

import lrs
from lrs import datasets
from lrs.compendium.settings import settings_of


def _items(value: Any) -> list[str]:
    """A parameter that is a list, or a text with commas."""
    items = value if isinstance(value, list | tuple) else str(value).split(",")
    return [str(item).strip() for item in items]


def table_sources(tables: Any) -> dict[str, str]:
    """For each table that the parameter `tables` picks, its name among the papers' or its path.

    A file is named by its stem, and marked if one of the papers' tables has that name.

    >>> table_sources("wine, sonar")
    {'wine': 'wine', 'sonar': 'sonar'}
    """
    sources: dict[str, str] = {}
    for item in datasets.names() if tables is None else _items(tables):
        path = Path(item).expanduser().absolute()
        if item and item not in datasets.REGISTRY and path.exists():
            stem = Path(path.name.removesuffix(".gz")).stem
            name = f"{stem} (own)" if stem in datasets.REGISTRY else stem
            if sources.setdefault(name, str(path)) != str(path):
                raise ValueError(f"two files would both be called {name!r}; rename one")
        elif path.suffix:
            raise ValueError(f"there is no file {path}")
        else:
            sources |= {name: datasets.registry.lookup(name).name for name in item.split()}
    if not sources:
        raise ValueError(f"tables must be names or files, such as wine,mine.csv, not {tables!r}")
    return sources


def algorithm_sources(algorithms: Any) -> list[str]:
    """Each `FILE.py:FUNCTION` of the parameter `algorithms`, with its file's full path."""
    sources = []
    for item in _items(algorithms) if algorithms else []:
        file, _, function = item.rpartition(":")
        if not file or not function.isidentifier():
            raise ValueError(f"an algorithm is given as FILE.py:FUNCTION, not {item!r}")
        sources.append(f"{Path(file).expanduser().absolute()}:{function}")
    return sources


class Bench:
    """The parameters that every chapter takes, checked and loaded.

    `tables` names the chosen tables. `own` holds the files among them, without the rows that have
    no decision, and `algorithms` the researcher's functions, both by name. `digests` has a
    checksum of each function's file, so that an edit is measured anew.
    """

    def __init__(
        self,
        profile: str,
        tables: Any = None,
        decision: Any = None,
        algorithms: Any = None,
        **settings: int | None,
    ) -> None:
        self.profile, self.settings = profile, settings_of(profile, **settings)
        self.tables, self.own, self.algorithms = table_sources(tables), {}, {}
        self.digests: dict[str, int] = {}
        for name, source in self.tables.items():
            if name not in datasets.REGISTRY:
                try:
                    table = lrs.read_table(source, decision)
                    self.own[name] = table.take((table.labels >= 0).nonzero()[0])
                except ValueError as error:
                    raise ValueError(f"{Path(source).name}: {error}") from None
        for source in algorithm_sources(algorithms):
            file, _, name = source.rpartition(":")
            if name in self.digests:
                raise ValueError(f"two algorithms are called {name!r}; rename one")
            self.algorithms[name] = _function(file, name)
            self.digests[name] = zlib.crc32(Path(file).read_bytes())


def _function(file: str, name: str) -> Any:
    sys.path.append(str(Path(file).parent))  # for its neighbours; last, so that they hide none
    try:
        function = runpy.run_path(file).get(name)
    except (Exception, SystemExit) as error:
        raise ValueError(f"{file} does not load: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise ValueError(f"{file} has no function {name!r}")
    return function
