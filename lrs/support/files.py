"""Writing that never leaves half a file, and never reuses a folder by accident."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of ``path`` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Replace a file at one stroke. Text is written as UTF-8."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def new_folder(path: Path) -> Path:
    """Make the folder ``path``, or the first of ``path-2``, ``path-3``, ... that is not taken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder, attempt = path, 1
    while True:
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            attempt += 1
            folder = path.with_name(f"{path.name}-{attempt}")
