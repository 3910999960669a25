"""`service-catalog export`"""

import argparse
import sys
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
    from ..adapters.export.settings import host_from
    from ..adapters.export.site import Export
    from ..adapters.mkdocs.config import find_config

    config_file, options = find_config(arguments.config_file), current_options(arguments)
    host = host_from(_settings(config_file), _say)
    export = Export(arguments.folder, options, host, is_plain=arguments.plain)
    problems = [found for found in export.plan.diagnostics if found.severity != "note"]
    if has_errors(problems) or (arguments.strict and problems):
        raise InputError(*problems)
    for problem in problems:
        _say(str(problem))
    # With no mkdocs.yml, nothing says what the generator will understand.
    attr_list = bool(config_file and {"attr_list", "extra", "pymdownx.extra"} & host.dialect.names)
    _say(f"Exported {counted(export.write(attr_list=attr_list), 'page')} to {arguments.folder}.")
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
