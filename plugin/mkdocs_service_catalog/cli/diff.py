"""`service-catalog diff`"""

import argparse
import sys

from .arguments import Commands, add_command, add_format, add_inputs, current_options
from .output import print_json, print_text


def register(commands: Commands) -> None:
    summary = "compare the working tree with a git revision, and show what that affects"
    parser = add_command(commands, "diff", summary, run, "diff HEAD", "diff origin/main --format markdown")
    parser.add_argument("revision", metavar="REV", help="a commit, branch or tag")
    add_inputs(parser)
    add_format(parser, "markdown", "json")


def run(arguments: argparse.Namespace) -> int:
    from ..changes.report import as_data, as_markdown, as_text
    from ..revisions import compared_with

    options = current_options(arguments, is_compared=True)
    found = compared_with(options, arguments.revision, lambda note: print(note, file=sys.stderr))
    if arguments.format == "json":
        print_json(as_data(found))
    else:
        print_text((as_markdown if arguments.format == "markdown" else as_text)(found, arguments.revision))
    return 0
