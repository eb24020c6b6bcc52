import socket
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

import lrs
from lrs.cli import main
from lrs.datasets import REGISTRY, Unavailable, download, ensure, is_present, read_frame

DOWNLOADED = [name for name, dataset in REGISTRY.items() if not dataset.bundled]
BOTH_ROUTES = pytest.mark.parametrize("name", ["page_blocks", "wall_following"])


def cut_off(handler):
    handler.begin(10_000)
    handler.wfile.write(b"1,2,3\n")


def stall(handler):
    handler.server.closing.wait()


def trickle(handler):
    handler.begin(10**6)
    while not handler.server.closing.wait(0.01):
        handler.wfile.write(b" ")


def refused(name, cache):
    """Why the table was refused, having checked that nothing of it was kept."""
    reason = ensure([name])[name]
    assert not list(cache.glob("*"))
    assert "\n" not in reason
    return reason


@pytest.mark.parametrize("name", DOWNLOADED)
def test_a_table_downloads_once_and_loses_nothing(name, uci, cache):
    uci.serve(name)
    expected = uci.table(name).set_axis([*REGISTRY[name].columns, "class"], axis=1)
    pd.testing.assert_frame_equal(read_frame(name), expected, check_exact=True)
    assert [path.name for path in cache.iterdir()] == [f"{name}.csv.gz"]

    uci.requests.clear()
    assert ensure([name]) == {}
    assert list(lrs.load_dataset(name).classes) == REGISTRY[name].classes
    assert uci.requests == []


@BOTH_ROUTES
@pytest.mark.parametrize("reply", [404, 503, b"", b"<html>Sign in</html>", cut_off])
def test_a_broken_file_is_not_kept(name, reply, uci, cache):
    uci.replies[uci.serve(name)] = reply
    assert refused(name, cache).startswith("the download failed")


@pytest.mark.parametrize(
    "reply", [500, b"", b"<html>Sign in</html>", b'{"status": 404}', b"[]", cut_off]
)
def test_a_broken_description_is_reported(reply, uci, cache):
    uci.serve("page_blocks")
    uci.replies["/api/dataset?id=78"] = reply
    assert refused("page_blocks", cache).startswith("the download failed")


@BOTH_ROUTES
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frame: frame.iloc[:-1], "rows"),
        (lambda frame: frame.iloc[:, 1:], "columns"),
        (lambda frame: frame.assign(uci_target=frame["uci_target"][0]), "class counts"),
        (lambda frame: frame.assign(uci_0=frame["uci_0"].shift()), "empty"),
        (lambda frame: frame.assign(uci_1="?"), "not numbers"),
    ],
)
def test_another_table_is_not_kept(name, spoil, cause, uci, cache):
    uci.serve(name, spoil(uci.table(name)))
    assert cause in refused(name, cache)


def test_an_archive_without_its_member_is_not_kept(uci, cache):
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("README", "moved")
    uci.replies[uci.serve("wall_following")] = buffer.getvalue()
    assert "sensor_readings_24.data" in refused("wall_following", cache)


def test_one_failure_does_not_stop_the_rest(uci):
    uci.serve("waveform")
    assert list(ensure(["page_blocks", "wine", "waveform"])) == ["page_blocks"]
    assert is_present("waveform")


@BOTH_ROUTES
@pytest.mark.parametrize("reply", [stall, trickle])
def test_a_slow_download_times_out_once(name, reply, uci, cache, monkeypatch):
    monkeypatch.setattr(download, "DOWNLOAD_SECONDS", 0.3)
    uci.replies[uci.serve(name)] = reply
    missing = ensure([name, "waveform"])
    assert "timed out" in missing[name]
    assert missing["waveform"] == missing[name]
    assert "/api/dataset?id=107" not in uci.requests
    assert not list(cache.glob("*"))


@pytest.mark.parametrize("reply", [stall, trickle])
def test_a_silent_server_is_found_out_once(reply, uci, monkeypatch):
    monkeypatch.setattr(download, "PROBE_SECONDS", 0.2)
    uci.replies["/api/dataset"] = reply
    missing = ensure(REGISTRY)
    assert missing == dict.fromkeys(
        DOWNLOADED, "UCI cannot be reached: no complete answer within 0.2 s"
    )
    assert uci.requests in ([], ["/api/dataset"])


def test_offline_names_the_missing_tables(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setattr(download, "UCI", url)
        assert list(ensure(REGISTRY)) == DOWNLOADED
        with pytest.raises(Unavailable, match=r"avila\.csv\.gz, and UCI cannot be reached"):
            lrs.load_dataset("avila")


def test_downloads_can_be_turned_off(uci, cache, monkeypatch):
    uci.serve("waveform")
    monkeypatch.setenv("LRS_OFFLINE", "1")
    assert "LRS_OFFLINE" in refused("waveform", cache)
    assert uci.requests == []
    monkeypatch.setenv("LRS_OFFLINE", "0")
    assert ensure(["waveform"]) == {}


def test_a_folder_that_cannot_be_written_is_named(uci, cache):
    uci.serve("waveform")
    cache.write_text("a file, which stops even root")
    assert "LRS_DATA_DIR" in ensure(["waveform"])["waveform"]


def test_an_interrupted_write_leaves_nothing(uci, cache, monkeypatch):
    def half_written(path, content):
        with path.open("wb") as file:
            file.write(content[:2])
        raise KeyboardInterrupt

    uci.serve("waveform")
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(KeyboardInterrupt):
        ensure(["waveform"])
    assert not list(cache.iterdir())


def test_the_command_fetches_what_it_can(uci, capsys):
    uci.serve("waveform")
    assert main(["datasets", "fetch", "waveform", "avila"]) == 1
    out, err = capsys.readouterr()
    assert [line.split()[-1] for line in out.splitlines()[1:3]] == ["downloaded", "absent"]
    assert err.startswith("lrs: cannot fetch avila: the download failed")
    assert main(["datasets", "fetch", "waveform"]) == 0
