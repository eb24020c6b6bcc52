import pytest

from lrs.support.files import new_folder, replacing, write


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write(path := tmp_path / "a.txt", "α")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text("utf-8") == "α"


def test_a_new_folder_is_never_an_old_one(tmp_path):
    assert [new_folder(tmp_path / "runs/a").name for _ in range(3)] == ["a", "a-2", "a-3"]
