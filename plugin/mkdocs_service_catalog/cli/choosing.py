"""Lets the user choose, where `import auto` cannot."""

import sys
from collections.abc import Callable
from dataclasses import replace

from ..diagnostics import some
from ..importers.registry import IMPORTERS
from ..importers.request import Request
from ..importers.sources.auto.choices import Choice, Choices


def chosen(choices: Choices, command: Callable[[Choice], str]) -> Choice | None:
    """None where nobody is there to ask, or the user takes none."""
    if not choices.doubt:
        return choices.best[0]
    candidates = choices.best
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        request = "Run the one that is right. The likeliest is first" if len(candidates) > 1 else "To go on, run this"
        print(f"{choices.doubt} {request}:", file=sys.stderr, flush=True)
        print("\n".join(map(command, candidates)))
        return None
    numbered = {str(number): choice for number, choice in enumerate(candidates, 1)}
    listed = "".join(f"\n  {number}. {_described(choice)}" for number, choice in numbered.items())
    print(f"{choices.doubt}{listed}", file=sys.stderr)
    while True:
        print("Which is right? Type its number, or q for none: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        answer = line.strip().rstrip(".").lower()
        if answer in numbered:
            return numbered[answer]
        if not line or answer == "q":
            return None


def _described(choice: Choice) -> str:
    entries = choice.request.entries
    paths = dict.fromkeys(path for here in entries.values() for path in here)
    return f"{choice.importer}: {some(entries, 6)}, from {some(paths)}" if entries else choice.importer


def with_options(choice: Choice, asked: Request) -> Request:
    """The choice, with those options of `import auto` that its importer takes."""
    takes = IMPORTERS[choice.importer].options
    return replace(
        choice.request,
        checkouts=asked.checkouts if "--checkout" in takes else {},
        rules_file=asked.rules_file if "--rules" in takes else None,
        pull_charts=asked.pull_charts and "--pull-charts" in takes,
        names_only=asked.names_only and "--variable-names-only" in takes,
        shown=asked.shown if "--show-variable" in takes else [],
        seconds=asked.seconds,
    )
