"""Downloads over HTTPS, from a stand-in whose root only one source of trust knows."""

import certifi
import pytest
import trustme

from lrs.datasets import ensure

BOTH_ROUTES = ["page_blocks", "wall_following"]


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.mark.parametrize("holder", ["certifi", "SSL_CERT_FILE", None])
def test_either_source_of_roots_is_enough(holder, authority, uci, tmp_path, monkeypatch):
    for name in ("certifi", "SSL_CERT_FILE"):
        (authority if name == holder else trustme.CA()).cert_pem.write_to_path(tmp_path / name)
    monkeypatch.setattr(certifi, "where", lambda: str(tmp_path / "certifi"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "SSL_CERT_FILE"))
    for name in BOTH_ROUTES:
        uci.serve(name)
    missing = ensure(BOTH_ROUTES)
    assert list(missing) == ([] if holder else BOTH_ROUTES)
    assert all("CERTIFICATE_VERIFY_FAILED" in reason for reason in missing.values())
