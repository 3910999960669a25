"""Write a seeded service-catalog.json and its service-insights/ into a folder."""

import json
from argparse import ArgumentParser
from pathlib import Path

import yaml

from benchmarks.catalog import Catalog, invent_catalog
from benchmarks.insights import Writer, invent_insights
from benchmarks.options import add_catalog_options


def write_catalog(folder: Path, catalog: Catalog, seed: int, writer: Writer = invent_insights) -> None:
    insights = folder / "service-insights"
    insights.mkdir(parents=True)
    (folder / "service-catalog.json").write_text(json.dumps({"services": catalog}, indent=2) + "\n", encoding="utf-8")
    for slug, service in catalog.items():
        text = yaml.dump(writer(service, seed), Dumper=_BlockDumper, sort_keys=False, width=1000)
        (insights / f"{slug}.yaml").write_text(text, encoding="utf-8")


class _BlockDumper(yaml.SafeDumper):
    """Writes text of several lines as a block, the way people type it."""


def _represent_text(dumper: _BlockDumper, text: str) -> yaml.ScalarNode:
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


_BlockDumper.add_representer(str, _represent_text)


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.generate", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    add_catalog_options(parser)
    args = parser.parse_args()
    # Writing over a folder could destroy a real catalog, or leave insights of services that are gone.
    if args.folder.exists() and (not args.folder.is_dir() or any(args.folder.iterdir())):
        parser.error(f"{args.folder} is not an empty folder")
    write_catalog(args.folder, invent_catalog(args.services, args.seed, args.shape), args.seed, args.prose)


if __name__ == "__main__":
    main()
