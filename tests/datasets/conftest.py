"""A stand-in for UCI on loopback. Its tables are made up, in the real ones' shapes."""

import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from lrs.datasets import REGISTRY, download


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        reply = self.server.replies.get(self.path, 404)
        if callable(reply):
            reply(self)
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.begin(len(reply))
            self.wfile.write(reply)

    def begin(self, length):
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`replies` maps a path to its bytes, to an HTTP status, or to a function of the handler."""

    def __init__(self, authority):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"{'https' if authority else 'http'}://127.0.0.1:{self.server_port}"
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.replies, self.requests, self.closing = {}, [], threading.Event()

    @staticmethod
    def table(name):
        dataset = REGISTRY[name]
        random = np.random.default_rng(0)
        frame = pd.DataFrame(random.integers(9, size=(dataset.rows, dataset.attributes)))
        frame[0] = random.random(dataset.rows)  # 17 digits, which must survive
        frame["target"] = random.permutation(np.repeat(dataset.classes, dataset.counts))
        return frame.add_prefix("uci_")

    def serve(self, name, frame=None):
        """Offer a table as UCI does, and return the path of its file."""
        dataset = REGISTRY[name]
        frame = self.table(name) if frame is None else frame
        if dataset.archive:
            buffer, path = BytesIO(), f"/static/public/{dataset.archive}"
            parts = np.array_split(np.arange(len(frame)), len(dataset.members))
            with ZipFile(buffer, "w") as archive:
                for member, rows in zip(dataset.members, parts, strict=True):
                    archive.writestr(member, frame.iloc[rows].to_csv(header=False, index=False))
            self.replies[path] = buffer.getvalue()
            return path
        path = f"/static/{dataset.uci_id}/data.csv"
        roles = dict.fromkeys(frame.columns, "Feature") | {frame.columns[-1]: "Target"}
        data = {
            "uci_id": dataset.uci_id,
            "name": dataset.title,
            "data_url": self.url + path,
            "variables": [{"name": column, "role": role} for column, role in roles.items()],
        }
        description = json.dumps({"status": 200, "data": data})
        self.replies[f"/api/dataset?id={dataset.uci_id}"] = description.encode()
        self.replies[path] = frame.to_csv(index=False).encode()
        return path


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LRS_DATA_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def authority():
    """Who signs the stand-in's certificate. With none, it speaks plain HTTP."""


@pytest.fixture(autouse=True)
def uci(cache, authority, monkeypatch):
    earlier = set(threading.enumerate())
    with StandIn(authority) as server:
        monkeypatch.setattr(download, "UCI", server.url)
        monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)  # its thread would never end
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv("LRS_OFFLINE", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()
    for thread in set(threading.enumerate()) - earlier:  # requests that timed out
        thread.join(5)
