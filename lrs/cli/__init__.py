"""The `lrs` command. Its modules only parse arguments, and import the work when it is asked for."""

import argparse
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from lrs import __version__
from lrs.cli import analyze, datasets, reproduce


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"lrs: error: {message} (see `{self.prog} --help`)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A user's error is one line, not a traceback."""
    parser = _Parser(
        prog="lrs", description="Rough sets: rerun two papers, or analyse a table of your own."
    )
    parser.add_argument("--version", action="version", version=f"lrs {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (reproduce, analyze, datasets):
        module.add(subparsers)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments) or 0
    except (ValueError, OSError) as error:
        print("lrs: error:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except MemoryError:
        print("lrs: error: out of memory; try a sample of the rows", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lrs: interrupted", file=sys.stderr)
        return 130


def command() -> NoReturn:
    """The process `lrs`. Being terminated or hung up on tidies up as Ctrl-C does."""
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    sys.exit(main())
