"""The shape of a runbook."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Protocol

from ..model.insights import Risk
from ..model.platform import Key
from ..model.secrets import MASK
from .fields import Field, fields_of
from .listings import holds_other_code
from .risk import ORDER, risk_of

FENCE_MARK = "\ue001steps{}\ue001"
"""Stands in a runbook's body where a shell fence was."""


def is_path(reference: str) -> bool:
    """Whether an entry of `see_also` is a path in the repository, and not a URL or a label such as ADR-002."""
    return bool(re.fullmatch(r"[^\s:]*(?:/[^\s:]*|\.[A-Za-z]\w*(?:#\S*)?)|[^:]*/[^:]*\.[A-Za-z]\w{1,3}", reference))


@dataclass(frozen=True)
class Step:
    command: str = ""
    """Empty for a step that is only an instruction."""
    text: str = ""
    expect: str = ""
    is_markdown: bool = False
    """A shell comment is plain text; `text` and `expect` of a mapping are prose."""
    stated_risk: Risk | None = None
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

    @property
    def risk(self) -> Risk | None:
        return self.stated_risk or (risk_of(self.command) if self.command else None)


class Source(Protocol):
    """A group of steps as it was written."""

    def steps(self) -> list[Step]: ...


@dataclass(frozen=True)
class Given:
    ready: list[Step]

    def steps(self) -> list[Step]:
        return self.ready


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


@dataclass(frozen=True)
class Runbook:
    title: str
    id: str = ""
    symptoms: str = ""
    cause: str = ""
    body: str = ""
    """Markdown with a FENCE_MARK for each group of steps. Without a body there is at most one group."""
    sources: Sequence[Source] = ()
    """One for each group of steps. Splitting parses shell, which most readers of a runbook can do without."""
    see_also: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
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

    @property
    def groups(self) -> list[list[Step]]:
        return _with_secret_fields([source.steps() for source in self.sources])

    @property
    def steps(self) -> list[Step]:
        return [step for group in self.groups for step in group]

    @property
    def fields(self) -> dict[str, tuple[Field, ...]]:
        """By command, for those that have any."""
        return fields_of(step.command for step in self.steps)

    @property
    def varies(self) -> bool:
        return self.is_generated and any(step.environments for step in self.steps)

    @property
    def risk(self) -> Risk | None:
        steps = self.steps
        worst = max((step.risk for step in steps if step.risk), key=ORDER.index, default=None)
        if worst != "read" or not self.body:
            return worst
        expected = "\n".join(step.expect for step in steps)
        return "unknown" if holds_other_code(self.body, expected, self.is_commonmark) else worst
