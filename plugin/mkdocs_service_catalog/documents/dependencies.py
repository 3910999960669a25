"""What a service needs, and what needs it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.insights import DependencyNote
from ..model.kubernetes import CustomResource
from .diagram import Drawing
from .document import Ref


@dataclass(frozen=True)
class Proof:
    sentence: str
    file: str
    """With the line, where that is known."""
    url: str
    environments: list[str]


@dataclass(frozen=True)
class Row:
    name: str
    service: Ref | None
    notes: list[DependencyNote]
    environments: list[str] = field(default_factory=list)
    """Empty where it holds in all."""
    is_written: bool = False
    evidence: list[Proof] = field(default_factory=list)
    more_evidence: int = 0


class Indirect(NamedTuple):
    service: Ref
    through: list[Ref | None]
    """The services between, from this page's side. None stands for a stretch that is left out."""
    environments: list[str]
    is_from_outside: bool
    """It still runs, but cannot be reached from outside."""


@dataclass(frozen=True)
class Side:
    direct: list[Row]
    direct_count: int
    indirect: list[Indirect]
    total: int
    other_notes: list[Row]
    """Notes that match no edge."""
    note: str

    @property
    def indirect_count(self) -> int:
        """Of those shown. One service has a row for each environment's own path."""
        return len({item.service.slug for item in self.indirect} - {r.service.slug for r in self.direct if r.service})

    @property
    def varies(self) -> bool:
        return any(row.environments for row in self.direct) or any(item.environments for item in self.indirect)


@dataclass(frozen=True)
class Rows:
    rows: list[Row]
    total: int


@dataclass(frozen=True)
class Implied:
    """A provider of custom types that the service should wait for."""

    provider: Ref
    resources: list[CustomResource]
    is_inferred: bool
    would_loop: bool


@dataclass(frozen=True)
class DependencyView:
    upstream: Side
    downstream: Side
    uses: Rows
    reached_through: Rows
    """The gateways and controllers that bring it requests from outside."""
    used_by: Rows
    way_in_for: Rows
    breaks: Side
    """All that stops while it is down: `used_by`, `way_in_for` and those behind them."""
    outside: Rows
    nowhere: Rows
    reconciles: Rows
    unknown: dict[str, list[str]]
    """Names that it waits for and that are not in the catalog, with their environments."""
    implied: list[Implied]
    drawing: Drawing | None

    @property
    def has_run_time(self) -> bool:
        parts = (self.uses, self.reached_through, self.used_by, self.way_in_for, self.outside, self.nowhere)
        return any(part.total for part in (*parts, self.reconciles))

    @property
    def has_found(self) -> bool:
        return any(row.evidence for row in (*self.uses.rows, *self.reached_through.rows))
