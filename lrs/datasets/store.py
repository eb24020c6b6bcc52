"""The tables on disk: bundled with the package, or downloaded on first need."""

import gzip
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path
from tqdm import tqdm

import lrs
from lrs.datasets.download import download, parse, unreachable
from lrs.datasets.registry import lookup
from lrs.support.files import write
from lrs.support.paths import ROOT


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
    names = [name for name in dict.fromkeys(names) if not lookup(name).bundled]
    for name in filter(is_present, names):
        read_frame(name)
    absent = [name for name in names if not is_present(name)]
    if os.environ.get("LRS_OFFLINE", "0") not in ("", "0"):
        return dict.fromkeys(absent, "downloads are turned off by LRS_OFFLINE")
    if absent and (reason := unreachable()):
        return dict.fromkeys(absent, reason)
    missing: dict[str, str] = {}
    for at, name in enumerate(tqdm(absent, "Downloading", leave=False, disable=None)):
        try:
            text = download(lookup(name)).to_csv(index=False)
        except TimeoutError as error:
            return missing | dict.fromkeys(absent[at:], f"UCI timed out: {error}")
        except Exception as error:  # a bad reply can raise almost any exception
            missing[name] = f"the download failed ({error!r})"
            continue
        try:
            write(_path(name), gzip.compress(text.encode()))
        except OSError as error:
            missing[name] = f"it cannot be saved ({error}); set LRS_DATA_DIR to another folder"
    return missing


def read_frame(name: str) -> pd.DataFrame:
    """The table's raw values, verified. It is downloaded first if it is absent."""
    dataset, path = lookup(name), _path(name)
    if not path.is_file() and (missing := ensure([name])):
        raise Unavailable(f"there is no {path}, and {missing[name]}")
    packed = path.read_bytes()
    try:
        text = gzip.decompress(packed)
        if not dataset.bundled:
            return dataset.verified(parse(text))
        if hashlib.sha256(text).hexdigest() != dataset.sha256:
            raise ValueError("its checksum is wrong")
        return parse(text)
    except Exception as error:  # gzip and the parser have several kinds each
        cure = "restore it or reinstall" if dataset.bundled else "delete it to download it again"
        raise Unavailable(f"{path} is damaged ({str(error).strip()}); {cure}") from error


def load_dataset(name: str) -> "lrs.DecisionTable":
    """One of the papers' tables, with its raw values. The decision is "class".

    >>> table = load_dataset("wine")
    >>> len(table), len(table.attributes)
    (178, 13)
    """
    return lrs.DecisionTable(read_frame(name), decision="class")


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
        read_frame(name)
    except Unavailable:
        return "damaged"
    return "bundled" if lookup(name).bundled else "downloaded"
