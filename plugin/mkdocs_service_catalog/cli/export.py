"""`service-catalog export`"""

import argparse
import posixpath
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..bundled import bundled
from ..diagnostics import InputError, counted, has_errors
from ..folders import Refusal
from .arguments import Commands, add_command, add_inputs, current_options


def register(commands: Commands) -> None:
    summary = "write the pages as Markdown files, for Zensical or MkDocs without the plugin"
    parser = add_command(
        commands, "export", summary, run, "export docs", "export docs/catalog --strict", "export notes --plain"
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a docs folder, or a folder inside one")
    add_inputs(parser)
    parser.add_argument("--plain", action="store_true", help="write Markdown without HTML, and llms.txt")
    parser.add_argument("-s", "--strict", action="store_true", help="fail on warnings")


def run(arguments: argparse.Namespace) -> int:
    from ..adapters.export.folder import Folder
    from ..adapters.export.settings import host_from
    from ..adapters.export.site import host_around, place_of, plain_files, release_home, themed_files
    from ..adapters.mkdocs.config import find_config
    from ..checks.review import review
    from ..site.building import Site
    from ..site.plan import Plan

    config_file = find_config(arguments.config_file)
    options = current_options(arguments)
    folder = Folder(arguments.folder)
    docs, below = place_of(folder.path, options.docs or Path("docs"))
    options = replace(options, docs=docs, prefix=below or options.prefix)
    release_home(folder, posixpath.join("" if below else options.prefix, "index.md"))
    host = host_around(folder, docs, below, host_from(_settings(config_file), _say))

    # Plain files lead to each other wherever they are, and not to the site.
    plan = Plan(review(options), replace(host, site_url="") if arguments.plain else host)
    problems = [found for found in plan.diagnostics if found.severity != "note"]
    if has_errors(problems) or (arguments.strict and problems):
        raise InputError(*problems)
    for problem in problems:
        _say(str(problem))

    site = Site(plan)
    site.render_all()
    # With no mkdocs.yml, nothing says what the generator will understand.
    attr_list = bool(config_file and {"attr_list", "extra", "pymdownx.extra"} & set(host.dialect.extensions))
    files = plain_files(site) if arguments.plain else themed_files(site, attr_list=attr_list)
    folder.update({path.removeprefix(f"{below}/"): content for path, content in files.items()})
    _say(f"Exported {counted(len(site.markdown if arguments.plain else plan.pages), 'page')} to {folder.path}.")
    return 0


def _settings(config_file: Path | None) -> dict[str, Any]:
    from ..adapters.mkdocs.config import read_settings

    file = config_file or bundled("site-config") / "mkdocs.yml"
    try:
        return read_settings(file, importing=True)
    except Refusal:
        _say(f"{file} names Python objects that cannot be imported, so Markdown extensions use their defaults.")
        return read_settings(file, importing=False)


def _say(message: str) -> None:
    print(message, file=sys.stderr)
