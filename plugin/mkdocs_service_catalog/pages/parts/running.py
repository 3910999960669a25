"""What runs, how it is reached, and how that differs between environments."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeVar

from ...kubernetes.running import Aspect, Identity, Image
from ...model.placing import Placed

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Citation:
    """Where a fact was written."""

    file: str = ""
    line: int = 0
    url: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Cited(Placed[T]):
    citations: tuple[Placed[Citation], ...] = ()
    """Each names its environments, unless it is the place for all that the fact holds in."""


Lines = list[Cited[Aspect]]


@dataclass(frozen=True)
class Address:
    hostname: str
    path: str = ""
    url: str = ""
    """Only where a browser could open it."""
    is_internal: bool = False
    network: str = ""

    def __str__(self) -> str:
        return self.hostname + self.path


@dataclass(frozen=True)
class Check:
    kind: str
    name: str
    namespace: str
    api_version: str


@dataclass(frozen=True)
class Overview:
    facts: dict[str, list[Placed[tuple[str, ...]]]]
    """Those that an environment may state for itself. That of `chart` has its version and repository too."""
    images: list[Cited[Image]]
    more_images: int
    reading: str
    """How any of the images was read, where its object was not rendered."""
    addresses: list[Cited[Address]]
    checks: list[Placed[Check | None]]
    """None stands for all that it applies."""
    caveats: list[Placed[str]]


@dataclass(frozen=True)
class WorkloadView:
    identity: Identity
    environments: tuple[str, ...]
    reading: str
    headline: Lines
    """How many run, or when."""
    rows: dict[str, dict[str, Lines]]
    """By label, then by container, which is named only where there are several."""


@dataclass(frozen=True)
class Private:
    """What is told of a value that is not published, or only in part."""

    is_whole: bool
    variant: str
    """Tells it from others of the same name."""
    file: str
    url: str


@dataclass(frozen=True)
class Setting:
    text: str
    is_source: bool
    containers: tuple[str, ...]
    """Empty where all have it. For a chart that is not rendered, the sections of its values that set it."""
    private: Private | None = None


@dataclass(frozen=True)
class WorkloadsView:
    running: list[WorkloadView]
    jobs: list[WorkloadView]
    total: int
    variables: dict[str, list[Cited[Setting]]]
    variable_total: int


@dataclass(frozen=True)
class Cell:
    value: str | None
    """None is not set, which differs from empty."""
    deployed: bool = True
    inspected: bool = True
    private: Private | None = None
    citations: tuple[Placed[Citation], ...] = ()
    clusters: "tuple[Placed[Cell], ...]" = ()
    """Where the clusters of its environment differ, each value with those that have it. The rest is of the first."""


@dataclass(frozen=True)
class Row:
    parameter: str
    cells: list[Cell]
    """One for each environment."""
    differs: bool
    is_parameter: bool = True
    lines: tuple[Placed[Cell], ...] = ()
    """Where those are too many for columns, each value with the places that have it."""
