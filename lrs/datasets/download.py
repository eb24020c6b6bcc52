"""Requests to the UCI repository, each with a deadline."""

import json
import ssl
from concurrent.futures import Future
from io import BytesIO
from threading import Thread
from urllib.error import HTTPError
from urllib.request import urlopen
from zipfile import ZipFile

import certifi
import pandas as pd

from lrs.datasets.registry import Dataset

UCI = "https://archive.ics.uci.edu"
PROBE_SECONDS = 5.0
DOWNLOAD_SECONDS = 120.0


def unreachable() -> str | None:
    """Why UCI cannot be reached, or None if it answers."""
    try:
        _get(f"{UCI}/api/dataset", PROBE_SECONDS)
    except HTTPError:
        pass  # even a refusal is an answer
    except Exception as error:
        return f"UCI cannot be reached: {error}"
    return None


def download(dataset: Dataset) -> pd.DataFrame:
    """The table as UCI serves it, verified."""
    if dataset.archive:
        archive = ZipFile(BytesIO(_get(f"{UCI}/static/public/{dataset.archive}", DOWNLOAD_SECONDS)))
        parts = [parse(archive.read(member), header=None) for member in dataset.members]
        return dataset.verified(pd.concat(parts, ignore_index=True))
    about = json.loads(_get(f"{UCI}/api/dataset?id={dataset.uci_id}", DOWNLOAD_SECONDS))["data"]
    frame = parse(_get(about["data_url"], DOWNLOAD_SECONDS))
    names = [
        variable["name"]
        for role in ("Feature", "Target")
        for variable in about["variables"]
        if variable["role"] == role
    ]
    return dataset.verified(frame[names])


def parse(text: bytes, header: int | None = 0) -> pd.DataFrame:
    """CSV, with each number as its nearest float, which pandas 3.0's own parser does not give."""
    return pd.read_csv(BytesIO(text), header=header, engine="pyarrow")


def _get(url: str, seconds: float) -> bytes:
    """The whole reply, or a TimeoutError.

    A socket's time-out would catch neither a hanging name look-up nor a trickle. A late request is
    left behind on a daemon thread, which writes nothing.
    """
    trusted = ssl.create_default_context()  # the system's roots, or those in SSL_CERT_FILE
    trusted.load_verify_locations(certifi.where())  # python.org's macOS build has no others
    outcome: Future[bytes] = Future()

    def request() -> None:
        try:
            with urlopen(url, timeout=2 * seconds, context=trusted) as reply:
                outcome.set_result(reply.read())
        except Exception as error:
            if isinstance(error, HTTPError):
                error.close()  # it holds the connection
            outcome.set_exception(error)

    Thread(target=request, daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise TimeoutError(f"no complete answer within {seconds:g} s") from None
