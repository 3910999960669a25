"""`service-catalog build`"""

import argparse
import logging
import sys
from pathlib import Path

from ..diagnostics import Location
from .arguments import Commands, add_command, add_inputs


def register(commands: Commands) -> None:
    examples = ("build", "build --strict --catalog platform/service-catalog.json --site-dir public")
    parser = add_command(commands, "build", "build the site, with or without a mkdocs.yml", run, *examples)
    add_inputs(parser)
    parser.add_argument("-d", "--site-dir", type=Path, metavar="DIR", help="where to write it (default: site)")
    parser.add_argument("-s", "--strict", action="store_true", help="fail on warnings")
    parser.add_argument("-q", "--quiet", action="store_true", help="print only what fails the build")


def run(arguments: argparse.Namespace) -> int:
    from ..workers import without_collecting

    with without_collecting():
        from ..adapters.mkdocs.project import open_project
        from ..adapters.mkdocs.running import build_site, speaking

    level = logging.ERROR if arguments.quiet and not arguments.strict else logging.WARNING
    with speaking(level), open_project(arguments.config_file, arguments.catalog) as project:
        site = build_site(project, arguments.site_dir, arguments.strict)
    if not arguments.quiet:
        print(f"Built the site in {Location(site).shown}", file=sys.stderr)
    return 0
