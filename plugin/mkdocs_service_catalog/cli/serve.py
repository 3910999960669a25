"""`service-catalog serve`"""

import argparse
import logging

from .arguments import Commands, add_command, add_inputs


def register(commands: Commands) -> None:
    examples = ("serve", "serve --dev-addr 127.0.0.1:9000")
    parser = add_command(commands, "serve", "preview the site, and reload it when a file changes", run, *examples)
    add_inputs(parser)
    parser.add_argument("-a", "--dev-addr", metavar="IP:PORT", help="where to listen (default: 127.0.0.1:8000)")


def run(arguments: argparse.Namespace) -> int:
    from ..adapters.mkdocs.running import speaking
    from ..adapters.mkdocs.serving import serve_site

    with speaking(logging.INFO):
        serve_site(arguments.config_file, arguments.catalog, arguments.dev_addr)
    return 0
