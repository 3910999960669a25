"""How results are printed."""

import io
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..diagnostics import Diagnostic, counted

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "36"}
_MOST_ALIKE = 5
_MOST_NAMED = 5
_NEVER_SUMMED = ("proposed-rule", "unused-rule", "left-out", "secret-in-value")
"""Each of these says something of its own, for the reader to paste, to run or to revoke."""


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def print_text(text: str) -> None:
    # Windows gives a pipe or a file an encoding that lacks our arrows and most names.
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(encoding="utf-8")
    print(text)


def summed_up(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """For people to read. Many notes of one code become their first, which counts the rest and comes at the end."""
    found, alike = list(diagnostics), defaultdict[str, list[Diagnostic]](list)
    for note in (each for each in found if each.severity == "note" and each.code not in _NEVER_SUMMED):
        alike[note.code].append(note)
    repeated = {code: notes for code, notes in alike.items() if len(notes) > _MOST_ALIKE}
    single = [each for each in found if each.severity != "note" or each.code not in repeated]
    return [*single, *map(_summary, sorted(repeated.values(), key=len))]


def _summary(notes: list[Diagnostic]) -> Diagnostic:
    first, *others = notes
    names = list(dict.fromkeys(note.services[0] if note.services else note.location.shown for note in others))
    named = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        named += f" and {counted(len(names) - _MOST_NAMED, 'other')}"
    return replace(first, message=f"{first.message} ({len(others):,} more like this, for {named}. --all lists each.)")


def coloured(severity: str) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_COLOURS[severity]}m{severity}\x1b[0m" if wanted else severity
