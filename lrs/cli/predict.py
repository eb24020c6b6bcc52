"""Arguments of `lrs predict`."""

import argparse

from lrs.cli.analyze import declare_file, tell


def add(subparsers: argparse._SubParsersAction) -> None:
    """Declare the command."""
    parser = subparsers.add_parser("predict", help="decide the rows of a new file by a saved model")
    parser.set_defaults(run=run)
    parser.add_argument("model", metavar="MODEL", help="the model.json of `lrs analyze`")
    parser.add_argument("--out", default="decisions.csv", help="a new file (default: %(default)s)")
    declare_file(parser)


def run(arguments: argparse.Namespace) -> None:
    from lrs.report.predict import predict

    tell(predict, arguments)
