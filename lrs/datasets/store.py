"""The tables on disk: bundled with the package, or downloaded on first need."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from platformdirs import user_cache_path
from tqdm import tqdm

from lrs.datasets.download import download, parse, unreachable
from lrs.datasets.registry import lookup
from lrs.support.files import write
from lrs.support.paths import ROOT

if TYPE_CHECKING:
    from lrs.table.decision_table import DecisionTable


class Unavailable(OSError):
    """A table is absent and cannot be downloaded, or its file is damaged."""


def data_dir() -> Path:
    """The folder for downloads: `LRS_DATA_DIR`, or else the user's cache."""
    return Path(os.environ.get("LRS_DATA_DIR") or user_cache_path("lrs-compendium")).expanduser()


def _path(name: str) -> Path:
    return (ROOT / "data" / "uci" if lookup(name).bundled else data_dir()) / f"{name}.csv.gz"


def is_present(name: str) -> bool:
    """Whether the table loads without a download.

    >>> is_present("wine")
    True
    """
    return _path(name).is_file()


def ensure(names: Iterable[str]) -> dict[str, str]:
    """Download the tables that are absent. Return those still missing, each with the reason.

    Being offline, or a download that times out, is found out once and holds for the rest.
    A damaged file raises `Unavailable` here, rather than minutes into a run.

    >>> ensure(["wine", "shuttle"])
    {}
    """
    absent = []
    for name in dict.fromkeys(names):
        if lookup(name).bundled:
            continue
        if is_present(name):
            _read(name)
        else:
            absent.append(name)
    if not absent:
        return {}
    switched_off = os.environ.get("LRS_OFFLINE", "0") not in ("", "0")
    offline = "downloads are turned off by LRS_OFFLINE" if switched_off else unreachable()
    missing = {}
    for name in tqdm(
        absent, "Downloading", unit="table", leave=False, disable=bool(offline) or None
    ):
        if offline:
            missing[name] = offline
            continue
        try:
            frame = download(lookup(name))
        except TimeoutError as error:
            missing[name] = offline = f"UCI timed out: {error}"
        except Exception as error:  # a bad reply can raise almost any exception
            missing[name] = f"the download failed ({type(error).__name__}: {str(error).strip()})"
        else:
            try:
                write(_path(name), gzip.compress(frame.to_csv(index=False).encode()))
            except OSError as error:
                missing[name] = f"it cannot be saved ({error}); set LRS_DATA_DIR to another folder"
    return missing


def read_frame(name: str) -> pd.DataFrame:
    """The table's raw values, verified. It is downloaded first if it is absent."""
    if not is_present(name) and (missing := ensure([name])):
        raise Unavailable(f"there is no {_path(name)}, and {missing[name]}")
    return _read(name)


def _read(name: str) -> pd.DataFrame:
    dataset, path = lookup(name), _path(name)
    try:
        text = gzip.decompress(path.read_bytes())
        if dataset.bundled and hashlib.sha256(text).hexdigest() != dataset.sha256:
            raise ValueError("its checksum is wrong")
        frame = parse(text)
        return frame if dataset.bundled else dataset.verified(frame)
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        cure = "restore it or reinstall" if dataset.bundled else "delete it to download it again"
        raise Unavailable(f"{path} is damaged ({str(error).strip()}); {cure}") from error


def load_dataset(name: str) -> "DecisionTable":
    """One of the papers' tables, with its raw values. The decision is "class".

    >>> table = load_dataset("wine")
    >>> len(table), len(table.attributes)
    (178, 13)
    """
    from lrs.table.decision_table import DecisionTable  # listing and fetching need no numba

    return DecisionTable(read_frame(name), decision="class")


def listing(names: Iterable[str]) -> pd.DataFrame:
    """The tables' shapes, and whether each is bundled, downloaded, absent or damaged.

    >>> print(listing(["wine"]).to_string(index=False))
    table  paper  rows  attributes  classes  status
     wine      2   178          13        3 bundled
    """
    return pd.DataFrame(
        [
            (d.name, d.paper, d.rows, d.attributes, len(d.classes), _status(d.name))
            for d in map(lookup, names)
        ],
        columns=["table", "paper", "rows", "attributes", "classes", "status"],
    )


def _status(name: str) -> str:
    if not is_present(name):
        return "absent"
    try:
        _read(name)
    except Unavailable:
        return "damaged"
    return "bundled" if lookup(name).bundled else "downloaded"
