"""Arguments of `lrs analyze`."""

import argparse
import signal
from fractions import Fraction
from pathlib import Path
from typing import Any

_KINDS = ["maximum_distribution", "positive_region", "generalized_decision", "distribution"]


def add(subparsers: argparse._SubParsersAction) -> None:
    """Declare the command."""
    parser = subparsers.add_parser(
        "analyze",
        help="report which columns of your table matter, and which cases can be decided",
        description="Report which columns of your table matter, which cases can be decided, and "
        "by what rules. Writes a page, two CSV files and the executed notebook into a new folder.",
    )
    parser.set_defaults(run=run)
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV, xlsx, Parquet or ARFF file")

    def option(name: str, metavar: Any, help: str, **more: Any) -> None:
        group.add_argument(name, metavar=metavar, help=help, **more)

    group = parser.add_argument_group("the question")
    option("--decision", "COLUMN", "the outcome to explain (default: the last column)")
    option("--decision-bins", "N", "cut a measured outcome into N equally full ranges", type=int)
    option("--concept", "CLASS", "the one class that you care about (default: all)")
    option("--alpha", "SHARE", "accept from this share of a class up (default: 0.7)", type=number)
    option("--beta", "SHARE", "reject from this share down (default: 0.3)", type=number)
    costs = ("ACCEPT", "REJECT", "DEFER")
    text = "derive both from the costs of a wrong accept, a wrong reject and a deferral"
    option("--costs", costs, text, type=number, nargs=3)
    option("--out", "FOLDER", "a new or empty folder (default: lrs-<name of FILE>)", type=Path)

    group = parser.add_argument_group("the method")
    text = f"the kind of reduct: {', '.join(_KINDS)} (default: the first)"
    option("--preserve", "KIND", text, choices=_KINDS)
    option("--tolerance", "SHARE", "the share of rows that may be noise (default: 0)", type=number)
    text = "how numbers are cut into intervals: caim (the default) or equal_frequency"
    option("--discretizer", "METHOD", text, choices=["caim", "equal_frequency"])
    option("--bins", "N", "cut into N intervals of equal frequency (default there: 10)", type=int)

    group = parser.add_argument_group("the file (repeat any of the first six for more)")
    option("--ignore", "COLUMN", "leave this column out", action="append")
    option("--categories", "COLUMN", "take its values as categories, as typed", action="append")
    option("--keep", "COLUMN", "use it, though it looks like an id, date or text", action="append")
    option("--ignore-case", "COLUMN", "take A and a in it as one label", action="append")
    option("--missing", "TEXT", "a value that means missing", action="append")
    option("--skip", "LINE", "a line to leave out, or a range such as 1-7", action="append")
    option("--header", "LINE", "the line of the column names; 0 for none", type=int)
    option("--decimal", "MARK", "the decimal mark: . or ,", choices=[".", ","])
    option("--encoding", "NAME", "such as cp1252 (default: UTF-8)")
    option("--sheet", "NAME", "the sheet of a workbook")


def run(arguments: argparse.Namespace) -> None:
    from lrs.report.command import analyze

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up, as on Ctrl-C
    try:
        analyze(vars(arguments), arguments.out)
    finally:
        signal.signal(signal.SIGTERM, before)


def number(text: str) -> float:
    """A decimal, a fraction or a percentage.

    >>> number("0.8"), number("3/4"), number("5%")
    (0.8, 0.75, 0.05)
    """
    try:
        return float(Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except ArithmeticError:
        raise ValueError(text) from None
