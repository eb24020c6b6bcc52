"""`lrs datasets`: list the papers' tables, or fetch those that are absent."""

import argparse
import sys
from itertools import groupby


def add(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "datasets",
        help="list the papers' tables, or download those that are absent",
        description="List the papers' tables, or download those that are absent. "
        "Downloads go to the folder LRS_DATA_DIR, or else to your cache.",
    )
    parser.add_argument(
        "action", nargs="?", choices=["list", "fetch"], default="list", help="default: list"
    )
    parser.add_argument("names", nargs="*", default=[], metavar="NAME", help="default: every table")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from lrs import datasets

    names = args.names or datasets.names()
    missing = datasets.ensure(names) if args.action == "fetch" else {}
    listing = datasets.listing(names)
    print(listing.to_string(index=False))
    print(f"\nDownloads are kept in {datasets.data_dir()}")
    if args.action == "list" and (listing["status"] == "absent").any():
        print("`lrs datasets fetch` downloads the absent tables.")
    for reason, tables in groupby(missing, missing.get):
        print(f"lrs: cannot fetch {', '.join(tables)}: {reason}", file=sys.stderr)
    return 1 if missing else 0
