"""Command-line options that every benchmark shares."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from benchmarks.insights import invent_insights
from benchmarks.real_prose import RealProse
from benchmarks.shapes import SHAPES


def add_catalog_options(parser: ArgumentParser) -> None:
    parser.add_argument("--services", type=positive, default=400, help="size of the catalog (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same files (default: %(default)s)")
    parser.add_argument("--shape", choices=SHAPES, default="platform", help="dependency graph (default: %(default)s)")
    parser.add_argument(
        "--prose", metavar="DIR", type=_real_prose, default=invent_insights, help="multiply these insights files"
    )


def _real_prose(folder: str) -> RealProse:
    try:
        return RealProse(Path(folder))
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def parse_options(name: str, description: str | None) -> Namespace:
    parser = ArgumentParser(prog=f"python -m benchmarks.{name}", description=description)
    add_catalog_options(parser)
    parser.add_argument("--runs", type=positive, default=3, help="runs of each kind (default: %(default)s)")
    args = parser.parse_args()
    print(
        f"{args.services:,} services, shape {args.shape}, seed {args.seed}, {args.runs} runs, {os.cpu_count()} cores\n"
    )
    return args


def positive(text: str) -> int:
    number = int(text)
    if number < 1:
        raise ArgumentTypeError("must be at least 1")
    return number
