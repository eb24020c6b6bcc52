import errno
import runpy

import pytest
from numba.core import caching

from lrs._engine.compile import kernel

SOURCE = """
from lrs._engine.compile import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def odd(x):
    return double(x) + 1
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel as a new process would find it, with its cache under tmp_path."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", "")
    (tmp_path / "loops.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "loops.py"), run_name="__main__")["odd"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 50])
def test_a_cache_file_cut_short_is_replaced(load, tmp_path, suffix, kept):
    assert load()(1) == 3
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert load()(2) == load()(2) == 5
    assert file.stat().st_size > kept


def test_loops_compile_when_the_disk_is_full(load, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", full)
    assert load()(1) == 3


def test_loops_compile_where_no_cache_can_be_written(monkeypatch):
    def refuse(self):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda x: x + 1)(1) == 2
