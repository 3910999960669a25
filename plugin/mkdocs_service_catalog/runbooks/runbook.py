"""A runbook and its steps."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple, Protocol

from msgspec import Struct, json
from msgspec.structs import replace

from ..model.insights import Risk
from ..model.platform import Key
from ..model.secrets import MASK
from .commands import Analysis, analyse
from .fields import fields_of
from .listings import holds_other_code
from .risk import Raising, worst

FENCE_MARK = "\ue001steps{}\ue001"
"""Stands in a runbook's body where a shell fence was."""


def is_path(reference: str) -> bool:
    """Whether an entry of `see_also` is a path in the repository, and not a URL or a label such as ADR-002."""
    return bool(re.fullmatch(r"[^\s:]*(?:/[^\s:]*|\.[A-Za-z]\w*(?:#\S*)?)|[^:]*/[^:]*\.[A-Za-z]\w{1,3}", reference))


class Step(Struct, frozen=True, gc=False, omit_defaults=True):
    """As it is written or generated. `Runbook.groups` fills in the rest, from `number` on."""

    command: str = ""
    """Empty for a step that is only an instruction."""
    text: str = ""
    expect: str = ""
    is_markdown: bool = False
    """A shell comment is plain text; `text` and `expect` of a mapping are prose."""
    risk: Risk | None = None
    """Where none is stated, `Runbook.groups` gives that of the command."""
    path: tuple[Key, ...] = ()
    """Where it stands in the insights."""
    about: str = ""
    """The slug of another service that the step looks at."""
    is_masked: bool = False
    """Its command held a secret, and has a field in its place."""
    environments: tuple[str, ...] = ()
    """Where it applies, if not everywhere."""
    is_variant: bool = False
    """It is the step before it, for other environments."""
    number: int = 0
    """The variants of a step share it."""
    html: str = ""
    no_context: str = ""
    raising: tuple[Raising, ...] = ()
    """These three are as in `Analysis`."""


class Source(Protocol):
    """A group of steps as it was written."""

    def steps(self) -> list[Step]: ...


class Given(Struct, frozen=True):
    ready: list[Step]

    def steps(self) -> list[Step]:
        return self.ready


class Runbook(Struct, frozen=True, eq=False):
    title: str
    id: str = ""
    symptoms: str = ""
    cause: str = ""
    body: str = ""
    """Markdown with a FENCE_MARK for each group of steps. Without a body there is at most one group."""
    sources: Sequence[Source] = ()
    """One for each group of steps. Splitting parses shell, which most readers of a runbook can do without."""
    see_also: list[str] = []
    alerts: list[str] = []
    anchor: str = ""
    is_generated: bool = False
    path: tuple[Key, ...] = ()
    environments: Sequence[str] = ()
    """Those that generated steps were made for."""
    remark: str = ""
    """How to read generated steps."""
    is_file: bool = False
    """It is a Markdown file of its own. Its `path`, and that of each step, is a line."""
    is_commonmark: bool = False
    """Its body is written for GitHub or Hugo, and not for MkDocs."""
    analysed: str = ""
    """What `analyse_steps` made of it, where that is kept. It stays JSON, as most rebuilds render few pages."""

    @property
    def groups(self) -> list[list[Step]]:
        return _analysed(self).groups

    @property
    def steps(self) -> list[Step]:
        return [step for group in self.groups for step in group]

    @property
    def risk(self) -> Risk | None:
        return _analysed(self).risk

    @property
    def generated_steps(self) -> Iterator[Step]:
        """Without the cost of analysing them."""
        return (step for source in self.sources if self.is_generated for step in source.steps())

    @property
    def varies(self) -> bool:
        return any(step.environments for step in self.generated_steps)


class Analysed(NamedTuple):
    risk: Risk | None
    groups: list[list[Step]]


@lru_cache(maxsize=128)
def _analysed(runbook: Runbook) -> Analysed:
    return json.decode(runbook.analysed, type=Analysed) if runbook.analysed else analyse_steps([runbook])[0][0]


def analyse_steps(runbooks: list[Runbook]) -> list[tuple[Analysed, list[tuple[Step, Analysis]]]]:
    """With each command's own analysis, which the checks compare with its step."""
    split = [_with_secret_fields([source.steps() for source in runbook.sources]) for runbook in runbooks]
    texts = [[step.command for group in groups for step in group if step.command] for groups in split]
    fields = [fields_of(own) for own in texts]
    commands = [[(text, found.get(text, ())) for text in own] for own, found in zip(texts, fields, strict=True)]
    analyses = analyse([command for own in commands for command in own])
    return [
        _completed(runbook, groups, {command[0]: analyses[command] for command in own})
        for runbook, groups, own in zip(runbooks, split, commands, strict=True)
    ]


def _completed(
    runbook: Runbook, groups: list[list[Step]], analyses: dict[str, Analysis]
) -> tuple[Analysed, list[tuple[Step, Analysis]]]:
    commands: list[tuple[Step, Analysis]] = []
    number = 0

    def completed(step: Step) -> Step:
        nonlocal number
        number += not step.is_variant
        if not step.command:
            return replace(step, number=number)
        found = analyses[step.command]
        commands.append((step, found))
        risk = step.risk or found.risk
        return replace(
            step, risk=risk, number=number, html=found.html, no_context=found.no_context, raising=found.raising
        )

    groups = [list(map(completed, group)) for group in groups]
    return Analysed(_risk(runbook, [step for group in groups for step in group]), groups), commands


def _risk(runbook: Runbook, steps: list[Step]) -> Risk | None:
    risks = {step.risk for step in steps if step.risk}
    if risks == {"read"} and runbook.body:
        expected = "\n".join(step.expect for step in steps)
        return "unknown" if holds_other_code(runbook.body, expected, runbook.is_commonmark) else "read"
    return worst(*risks) if risks else None


def _with_secret_fields(groups: list[list[Step]]) -> list[list[Step]]:
    """Each mask becomes a field of its own, as nothing tells any more which of them hide the same secret."""
    written = "\n".join(step.command for group in groups for step in group)
    if MASK not in written:
        return groups
    names = (f"<secret-{number}>" if number > 1 else "<secret>" for number in count(1))
    free = (name for name in names if name not in written)

    def with_fields(step: Step) -> Step:
        # After `<<<` a field needs a blank, to be seen as one.
        command = re.sub(MASK, lambda _: next(free), step.command.replace(f"<<<{MASK}", f"<<< {MASK}"))
        return replace(step, command=command, is_masked=True)

    return [[with_fields(step) if MASK in step.command else step for step in group] for group in groups]
