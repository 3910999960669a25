"""`service-catalog check`"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

from ..diagnostics import Diagnostic, InputError, counted, in_file_order
from .arguments import Commands, add_command, add_format, add_inputs, current_options
from .output import coloured, print_json, print_text, summed_up


def register(commands: Commands) -> None:
    examples = ("check", "check --strict --format github")
    parser = add_command(commands, "check", "report every problem, without building the site", run, *examples)
    add_inputs(parser)
    add_format(parser, "json", "github")
    parser.add_argument("-s", "--strict", action="store_true", help="fail on warnings")
    parser.add_argument("--all", action="store_true", help="list each note, also where many are alike")


def run(arguments: argparse.Namespace) -> int:
    from ..adapters.export.folder import exported_in
    from ..checks.review import review
    from ..site.plan import Plan, host_in

    try:
        options = current_options(arguments)
        found = Plan(review(options), host_in(options.docs, exported_in(options.docs))).diagnostics
    except InputError as error:
        found = in_file_order(error.diagnostics)

    if arguments.format == "json":
        print_json([_data(diagnostic) for diagnostic in found])
    elif arguments.format == "github":
        for diagnostic in found:
            print_text(_annotation(diagnostic))
    else:
        for diagnostic in found if arguments.all else summed_up(found):
            print_text(diagnostic.said(coloured(diagnostic.severity)))
    counts = Counter(diagnostic.severity for diagnostic in found)
    summary = ", ".join(counted(counts[kind], kind) for kind in ("error", "warning", "note") if counts[kind])
    print(f"{summary or 'No problems'}.", file=sys.stderr)
    return 1 if counts["error"] or (arguments.strict and counts["warning"]) else 0


def _whole(found: Diagnostic) -> str:
    return "\n".join([found.message, *found.snippet])


def _data(found: Diagnostic) -> dict[str, str | int]:
    place: dict[str, str | int] = {"file": found.location.shown, "line": found.location.line}
    return {"severity": found.severity, "code": found.code, **place, "message": _whole(found)}


def _annotation(found: Diagnostic) -> str:
    """A workflow command. GitHub wants the path from the top of the repository, whatever the working directory."""

    def escaped(text: str, characters: str = "%\r\n") -> str:
        return "".join(f"%{ord(c):02X}" if c in characters else c for c in text)

    file, top = found.location.file.resolve(), Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    path = escaped(file.relative_to(top).as_posix() if file.is_relative_to(top) else found.location.shown, "%\r\n:,")
    level = "notice" if found.severity == "note" else found.severity
    return f"::{level} file={path},line={found.location.line},title={found.code}::{escaped(_whole(found))}"
