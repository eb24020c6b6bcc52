import csv
import gzip

import numpy as np
import pytest

import lrs
from lrs.cli import main
from lrs.datasets import REGISTRY, Unavailable, data_dir, ensure, listing, names, read_frame, store
from lrs.support.paths import ROOT

BUNDLED = [name for name, dataset in REGISTRY.items() if dataset.bundled]


def test_the_registry_holds_both_papers_tables():
    assert (len(names(1)), len(names(2)), len(BUNDLED)) == (9, 12, 15)
    assert names() == names(1) + names(2)
    assert all(sum(dataset.counts) == dataset.rows for dataset in REGISTRY.values())
    with pytest.raises(ValueError, match="there is no paper"):
        names("1")


def test_only_the_bundled_tables_are_shipped():
    shipped = {path.name for path in (ROOT / "data" / "uci").glob("*.gz")}
    assert shipped == {f"{name}.csv.gz" for name in BUNDLED}


def test_every_table_is_credited():
    page = (ROOT / "data" / "README.md").read_text(encoding="utf-8").splitlines()
    for name, dataset in REGISTRY.items():
        line = next(line for line in page if line.startswith(f"| `{name}` |"))
        assert dataset.credit in line
        assert f"{dataset.rows:,} × {dataset.attributes} " in line
        assert dataset.doi is None or dataset.doi in line


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_table_matches_its_record(name, uci):
    table, dataset = lrs.load_dataset(name), REGISTRY[name]
    assert (len(table), len(table.attributes)) == (dataset.rows, dataset.attributes)
    assert table.to_frame()["class"].value_counts().to_dict() == dict(
        zip(dataset.classes, dataset.counts, strict=True)
    )
    assert uci.requests == []


@pytest.mark.parametrize("name", ["segment", "wilt", "wpbc"])
def test_each_number_is_its_nearest_float(name):
    with gzip.open(ROOT / "data" / "uci" / f"{name}.csv.gz", "rt") as file:
        _, *rows = csv.reader(file)
    expected = [[float(cell or "nan") for cell in row[:-1]] for row in rows]
    np.testing.assert_array_equal(read_frame(name).iloc[:, :-1], expected)


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Wine", "did you mean 'wine'"),
        ("../wine", "did you mean 'wine'"),
        ("", "choose from 'blood_transfusion', 'wilt'"),
    ],
)
def test_an_unknown_name_gets_a_suggestion_or_the_list(name, hint):
    with pytest.raises(ValueError, match=hint):
        lrs.load_dataset(name)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-100],
        lambda data: data[:500] + bytes(50) + data[550:],
        lambda data: b"not gzip",
        lambda data: gzip.compress(b"a,class\n1,1\n"),
        lambda data: gzip.compress(b"\xff\xfe\x00"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(spoil, uci, cache):
    damaged = spoil(gzip.compress(uci.table("page_blocks").to_csv(index=False).encode(), 1))
    cache.mkdir()
    (cache / "page_blocks.csv.gz").write_bytes(damaged)
    for use in (read_frame, lambda name: ensure([name])):
        with pytest.raises(Unavailable, match=r"page_blocks\.csv\.gz is damaged .* delete it"):
            use("page_blocks")
    assert listing(["page_blocks"])["status"].item() == "damaged"
    assert (cache / "page_blocks.csv.gz").read_bytes() == damaged


def test_an_edited_bundled_table_is_refused(tmp_path, monkeypatch):
    text = gzip.decompress((ROOT / "data/uci/wine.csv.gz").read_bytes())
    (tmp_path / "data/uci").mkdir(parents=True)
    (tmp_path / "data/uci/wine.csv.gz").write_bytes(gzip.compress(text.replace(b"14.23", b"14.3")))
    monkeypatch.setattr(store, "ROOT", tmp_path)
    with pytest.raises(Unavailable, match="checksum"):
        read_frame("wine")


def test_downloads_default_to_the_users_cache(monkeypatch):
    monkeypatch.setenv("LRS_DATA_DIR", "")
    assert data_dir().is_absolute()
    assert "lrs-compendium" in data_dir().parts


def test_the_command_lists_without_downloading(uci, cache, capsys):
    assert main(["datasets"]) == 0
    out = capsys.readouterr().out
    status = {line.split()[0]: line.split()[-1] for line in out.splitlines()[1:22]}
    assert status == {name: "bundled" if name in BUNDLED else "absent" for name in REGISTRY}
    assert str(cache) in out
    assert uci.requests == []
    assert not cache.exists()


def test_the_command_checks_every_name_before_it_downloads(uci, capsys):
    assert main(["datasets", "fetch", "avila", "iris"]) == 1
    assert "no table 'iris'" in capsys.readouterr().err
    assert uci.requests == []
