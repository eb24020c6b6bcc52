"""Arguments of `lrs analyze` and `lrs predict`, which read a file in the same way."""

import argparse
import re
import sys

_KINDS = ["maximum_distribution", "positive_region", "generalized_decision", "distribution"]
_WHOLE, _MANY = {"type": int}, {"action": "append"}

# For each option: what it takes, what it means, and any more keywords for argparse.
QUESTION = {
    "decision": ("COLUMN", "the outcome to explain (default: the last column)"),
    "decision-bins": ("N", "cut a measured outcome into N equally full ranges", _WHOLE),
    "concept": ("CLASS", "the one class that you care about"),
    "alpha": ("SHARE", "accept from this estimate up, as in 3/4 or 80%% (default: 0.7)"),
    "beta": ("SHARE", "reject from this estimate down (default: 0.3)"),
    "costs": (
        ("ACCEPT", "REJECT", "DEFER"),
        "derive both from the costs of a wrong accept, a wrong reject and a deferral",
        {"nargs": 3},
    ),
    "keep": ("COLUMN", "use it, though it looks like an identifier, a date or text", _MANY),
    "out": ("FOLDER", "a new or empty folder (default: lrs-<name of FILE>)"),
}
FILE = {
    "ignore": ("COLUMN", "leave this column out", _MANY),
    "categories": ("COLUMN", "take its values as categories, as typed", _MANY),
    "ignore-case": ("COLUMN", "take A and a in it as one label", _MANY),
    "missing": ("TEXT", "a value that means missing", _MANY),
    "skip": ("LINE", "a line to leave out, or a range such as 1-7", _MANY),
    "header": ("LINE", "the line of the column names; 0 for none", _WHOLE),
    "decimal": ("MARK", "the decimal mark: . or ,"),
    "encoding": ("NAME", "such as cp1252 (default: UTF-8)"),
    "sheet": ("NAME", "the sheet of a workbook"),
}
FACTS = {
    "preserve": ("KIND", "the kind of reduct: %(choices)s", {"choices": _KINDS}),
    "tolerance": ("SHARE", "the share of rows that the reduct may take for noise (default: 0)"),
    "discretizer": ("METHOD", "how numbers are cut: caim (the default) or equal_frequency"),
    "bins": ("N", "cut into N intervals of equal frequency (default there: 10)", _WHOLE),
}


def add(subparsers: argparse._SubParsersAction) -> None:
    """Declare the two commands."""
    analyze = subparsers.add_parser(
        "analyze",
        help="learn short rules from your table, and test them on rows held out",
        description="Learn short rules from your table, and test them on rows held out. Writes a "
        "page, the model and two CSV files into a new folder.",
    )
    declare(analyze, "the question", QUESTION)
    declare(analyze, "the exact facts, which the rules do not depend on", FACTS)

    predict = subparsers.add_parser(
        "predict", help="decide the rows of a new file by a saved model"
    )
    predict.add_argument("model", metavar="MODEL", help="the model.json of `lrs analyze`")
    predict.add_argument("--out", default="decisions.csv", help="a new file (default: %(default)s)")

    for parser in (analyze, predict):
        parser.add_argument("file", metavar="FILE", help="text, a workbook, Parquet, ARFF or .mat")
        declare(parser, "the file (repeat any of the first five for more)", FILE)
        parser.set_defaults(run=run)


def declare(parser: argparse.ArgumentParser, title: str, options: dict) -> None:
    """Add a group of options."""
    group = parser.add_argument_group(title)
    for name, (metavar, text, *more) in options.items():
        group.add_argument(f"--{name}", metavar=metavar, help=text, **dict(*more))


def run(arguments: argparse.Namespace) -> None:
    """Do the work and print its lines. An error names options as the command line spells them."""
    from lrs.report.analyze import analyze
    from lrs.report.predict import predict
    from lrs.report.text import printable

    work = predict if "model" in arguments else analyze
    try:
        lines = work(vars(arguments))
    except (ValueError, OSError) as error:
        option = f"`({'|'.join(vars(arguments))})`"
        cause = re.sub(option, lambda name: "--" + name[1].replace("_", "-"), str(error))
        raise ValueError(printable(cause)) from error
    text, encoding = "\n".join(map(printable, lines)), sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
