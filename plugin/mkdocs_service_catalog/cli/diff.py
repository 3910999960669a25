"""`service-catalog diff`"""

import argparse
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

from ..diagnostics import InputError
from .arguments import Commands, add_command, add_format, add_inputs, current_options
from .output import print_json, print_text

if TYPE_CHECKING:
    from ..model.options import Fingerprints, Options
    from ..model.platform import Platform


def register(commands: Commands) -> None:
    summary = "compare the working tree with a git revision, and show what that affects"
    parser = add_command(commands, "diff", summary, run, "diff HEAD", "diff origin/main --format markdown")
    parser.add_argument("revision", metavar="REV", help="a commit, branch or tag")
    add_inputs(parser)
    add_format(parser, "markdown", "json")


def run(arguments: argparse.Namespace) -> int:
    from ..changes.difference import difference
    from ..changes.report import as_data, as_markdown, as_text
    from ..changes.secrecy import masked_again
    from ..checks.review import sound_review
    from ..checks.subject import Subject
    from ..loading.revision import load_revision, masker_of_both
    from ..model.platform import Platform

    options = current_options(arguments, is_compared=True)
    new = sound_review(options)
    try:
        old = (_imported_at if options.refresh else load_revision)(options, arguments.revision)
    except InputError as error:
        # A change that mends a broken catalog must not fail for what it mends.
        print(f"The catalog at {arguments.revision} cannot be read, so all counts as new:\n{error}", file=sys.stderr)
        old = None
    before, after, diagnostics = old or Platform({}, [], ""), new.platform, new.diagnostics
    if options.refresh:
        after = replace(after, fingerprints=_fingerprints(options))
    elif old and any(service.facts.environments for service in after.services.values()):
        before, after = _with_fingerprints(options, arguments.revision, before, after)
    if any(service.secrets for side in (before, after) for service in side.services.values()):
        mask = masker_of_both(options, arguments.revision)
        before, after = masked_again(before, mask), masked_again(after, mask)
        diagnostics = [replace(diagnostic, message=mask(diagnostic.message)) for diagnostic in diagnostics]
    found = difference(Subject(options, before), Subject(options, after), diagnostics)
    if arguments.format == "json":
        print_json(as_data(found))
    else:
        print_text((as_markdown if arguments.format == "markdown" else as_text)(found, arguments.revision))
    return 0


def _imported_at(options: "Options", revision: str) -> "Platform | None":
    from ..importers.refresh import refreshed
    from ..loading.inputs import Inputs
    from ..loading.insights_file import insights_files
    from ..loading.platform import load_from
    from ..loading.revision import checked_out
    from ..loading.runbook_files import runbook_files

    with checked_out(options, revision) as (then, copied_from):
        if then is None:
            return None
        then = refreshed(then, copied_from)
        inputs = Inputs(then)
        platform = load_from(then, insights_files(then.insights), inputs.read, runbook_files(then.runbooks, inputs))[0]
        top, clone = copied_from
        files = (
            replace(each, file=clone / each.file.relative_to(top)) if each.file.is_relative_to(top) else each
            for each in platform.runbook_files
        )
        return replace(platform, runbook_files=list(files), fingerprints=_fingerprints(then))


def _with_fingerprints(options: "Options", revision: str, old: "Platform", new: "Platform") -> tuple["Platform", ...]:
    """A stored catalog keeps no trace of a private value, so only the manifests can tell that one has changed."""
    from ..folders import Refusal
    from ..importers.refresh import refreshed
    from ..loading.revision import checked_out

    options = replace(options, refresh=True)
    try:
        if not (now := _fingerprints(refreshed(options))):
            return old, new
        with checked_out(options, revision) as (then, copied_from):
            earlier = _fingerprints(refreshed(then, copied_from)) if then else {}
    except (InputError, Refusal) as error:
        print(f"The import cannot be repeated:\n{error}", file=sys.stderr)
        return old, new
    return replace(old, fingerprints=earlier), replace(new, fingerprints=now)


def _fingerprints(options: "Options") -> "Fingerprints":
    return {key: taken for fresh in options.fresh.values() for key, taken in fresh.fingerprints.items()}
