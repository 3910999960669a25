"""The one pass over the runbooks of a service or a file, which the checks and the pages both read."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import json

from ..model.platform import Key
from .commands import Analysis
from .mentions import Mention
from .risk import worst
from .runbook import Runbook, Step, analyse_steps


class Named(NamedTuple):
    """A namespace or an object that commands name."""

    kind: str
    name: str
    first: tuple[Key, ...]
    """The path of the first step that does."""
    times: int


class Hazard(NamedTuple):
    code: str
    path: tuple[Key, ...]
    message: str
    """`{holder}` stands for the name of the service or the file."""


class RunbooksAnalysis(NamedTuple):
    """It depends on the runbooks alone, so it is kept until their file changes."""

    names: list[Named]
    hazards: list[Hazard]
    runbooks: dict[str, str]
    """By anchor, each one's `Runbook.analysed`."""


def analyse_runbooks(runbooks: list[Runbook]) -> RunbooksAnalysis:
    paths: dict[Mention, list[tuple[Key, ...]]] = {}
    hazards: list[Hazard] = []
    encoded = {}
    for runbook, (analysed, commands) in zip(runbooks, analyse_steps(runbooks), strict=True):
        encoded[runbook.anchor] = json.encode(analysed).decode()
        for step, found in commands:
            for mention in found.mentions:
                paths.setdefault(mention, []).append(step.path)
            hazards += _hazards(runbook, step, found)
    names = [Named(each.kind, each.name, found[0], len(found)) for each, found in paths.items()]
    return RunbooksAnalysis(names, hazards, encoded)


def _hazards(runbook: Runbook, step: Step, found: Analysis) -> Iterator[Hazard]:
    # The secrets of a file are reported as it is read.
    if step.is_masked and not runbook.is_file:
        message = "A command of {holder} holds a secret, which is masked. Change it, and write a <placeholder>."
        yield Hazard("secret-in-value", (*step.path, "run"), message)
    if found.slip:
        message = f"A command of {{holder}} would not run as meant: {found.slip}"
        yield Hazard("broken-command", (*step.path, "run"), message)
    # To vouch for a command that we do not know is what `risk` is for.
    if step.risk and found.risk != "unknown" and worst(step.risk, found.risk) != step.risk:
        message = f'A step of {{holder}} says "risk: {step.risk}", but its command looks like "{found.risk}".'
        yield Hazard("understated-risk", (*step.path, "risk"), message)
