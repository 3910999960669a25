"""What a source finds, for the extractors to read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from .imported import Origin
from .manifest import Manifest


class Section(NamedTuple):
    """The part of a file that is under some keys."""

    file: Path
    keys: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Applied:
    manifest: Manifest
    file: Path | None
    variables: dict[str, str] = field(default_factory=dict)
    """Those that it uses, as resolved."""
    from_values: bool = False
    """Nothing rendered it: it is what a chart's values stand for by convention."""
    inputs: "list[Path | Section | Applied]" = field(default_factory=list, repr=False)
    """What shaped it besides its file, the one that wins first: the object that asks for it, a ConfigMap or a file of
    values or variables, and the folder of a kustomization or a chart. Its facts are traced through these."""

    def path_in(self, repository: Path) -> str:
        file = self.file
        return file.relative_to(repository).as_posix() if file and file.is_relative_to(repository) else ""


def feed(objects: Iterable[Applied], *inputs: Path | Section | Applied | None) -> None:
    """These win over the inputs that the objects have so far."""
    for applied in objects:
        applied.inputs[:0] = [each for each in inputs if each is not None]


@dataclass(eq=False)
class Found:
    """A service in one environment, which names others by origin."""

    facts: dict[str, Any]
    applied: list[Applied]
    depends_on: list[Origin] = field(default_factory=list)
    part_of: Origin | None = None
    suspended: bool = False
    releases: list[Origin] = field(default_factory=list)
    """The HelmReleases that this service stands for."""
    secrets: list[Applied] = field(default_factory=list)
    """Redacted."""
    watched: list[Manifest] = field(default_factory=list)
    """Objects that give it no facts, though a change to one is a change to the service."""
    surrounding: list[Applied] = field(default_factory=list)
    """Objects of no service that decide where routes attach."""
    delegated: set[Applied] = field(default_factory=set)
    """Objects that it applies, and that another service stands for."""
    caveats: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    """Why the tool that deploys it would not."""
    declared: Applied | None = None
    """The object that asks for it, such as its Application."""

    def counts(self, applied: Applied) -> bool:
        """Whether a change to the object is a change to this service."""
        return not applied.from_values and applied not in self.delegated

    @property
    def is_seen(self) -> bool:
        """A service whose chart fails is not inspected, yet its other objects are known."""
        return bool(self.applied) or not self.facts.get("not_inspected")


@dataclass
class Environment:
    objects: list[Applied]
    """All that it holds, also what belongs to no service."""
    services: dict[Origin, Found]
    unowned: list[Manifest] = field(default_factory=list)
