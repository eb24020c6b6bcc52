"""Arguments of `lrs reproduce`."""

import argparse
from ast import literal_eval
from pathlib import Path


def add(subparsers: argparse._SubParsersAction) -> None:
    """Declare the command."""
    parser = subparsers.add_parser(
        "reproduce",
        help="rerun the notebooks and compare the results with the recorded ones",
        description="Rerun the notebooks into a new folder, and compare the deterministic results "
        "with the recorded ones. The exit status is 1 if a notebook fails or they differ.",
    )
    parser.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a number, a name or the start of one (default: every chapter)",
    )
    parser.add_argument(
        "--profile",
        choices=["quick", "standard", "paper", "recorded"],
        help="quick: 1 repeat on samples of 3,000 rows; standard (the default): 2 repeats on whole "
        "tables; paper: 100 repeats, for hours; recorded: only redraw the recorded run",
    )
    parser.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set seed, repeats, max_rows, tables or a notebook's own parameter",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="a new or empty folder, or an earlier run's to resume it (default: new, under runs/)",
    )
    parser.add_argument(
        "--in-place",
        action="store_true",
        help="replace the checkout's records, figures and notebook outputs with this run",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from lrs.compendium.plan import Plan
    from lrs.compendium.reproduce import reproduce

    parameters = {name: _value(text) for name, text in arguments.parameters}
    plan = Plan(
        arguments.notebooks, arguments.profile, parameters, arguments.out, arguments.in_place
    )
    return 0 if reproduce(plan) else 1


def _value(text: str) -> object:
    """A Python literal, or else the text itself.

    >>> _value("5"), _value("[0.5, 1]"), _value("wine,sonar")
    (5, [0.5, 1], 'wine,sonar')
    """
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError):
        return text
