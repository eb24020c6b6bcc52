"""A line of progress that appears only once a search has run for a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

DELAY = 2.0  # seconds


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
    """Gives a function to call with the state of the work. Logs and pipes see nothing."""
    start, bars = monotonic(), list[Any]()

    def report(text: str) -> None:
        if not bars and monotonic() - start >= DELAY and _watched():
            from tqdm import tqdm

            bars.append(tqdm(desc=title, bar_format="{desc}{postfix}", leave=False))
        for bar in bars:
            bar.set_postfix_str(f"{text}, {monotonic() - start:.0f} s", refresh=False)
            bar.update()

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()


def _watched() -> bool:
    in_jupyter = type(sys.stderr).__module__.startswith("ipykernel")
    return in_jupyter or (sys.stderr is not None and sys.stderr.isatty())
