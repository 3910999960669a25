"""What is worked out for one environment, as values that are equal where environments agree."""

from msgspec import Struct

from .classes import Taken
from .inventory import Problem, Target
from .paths import PathTest

_ABOVE_ANY_PRIORITY, _ABOVE_ANY_RANK = 10**20, 10**6


class Finding(Struct, frozen=True):
    slug: str
    place: tuple[str, int]
    about: Target
    problem: Problem


class Running(Struct, frozen=True):
    """A controller."""

    slug: str
    name: str
    is_inferred: bool


class Control(Struct, frozen=True):
    class_name: str
    controller_name: str
    running: tuple[Running, ...]
    is_broken: bool

    @classmethod
    def of(cls, taken: Taken) -> "Control":
        running = tuple(Running(held.service.slug, held.id.name, held.record.inferred) for held in taken.controllers)
        return cls(taken.class_name, taken.controller_name, running, taken.problem is not None)


class Destination(Struct, frozen=True):
    target: Target
    port: str
    slugs: tuple[str, ...]
    """The services behind it, if they are known. A Service may select the pods of several."""
    is_inferred: bool
    reason: str
    """Why it does not resolve."""
    share: str
    """Such as `90%`, where the rule has weights."""
    is_idle: bool
    """Its weight is 0."""

    @property
    def slug(self) -> str:
        return next(iter(self.slugs), "")

    @property
    def answers(self) -> bool:
        return not self.reason and not self.is_idle


class Way(Struct, frozen=True):
    """How requests for a hostname and some paths reach their backends."""

    hostname: str
    paths: tuple[str, ...]
    route: Target
    slug: str
    parent: Target | None
    gateway_slug: str
    listeners: tuple[str, ...]
    is_certain: bool
    reason: str
    """Why it does not attach."""
    control: Control
    destinations: tuple[Destination, ...]
    tests: tuple[PathTest, ...]
    redirect: str
    from_values: bool
    hides_backend: bool
    """It names no backend, though it has one: a chart adds it, or whoever wrote the catalog left it out."""
    response: str
    unread: tuple[str, ...]
    priority: int | None
    """The higher wins, ahead of the longer path. None where only paths decide."""
    order: str
    """Given for AWS's load balancer, whose priority is its negative."""
    entry_points: tuple[str, ...]
    overridden_by: Target | None = None
    """The route of a rule that takes all of its requests."""

    @property
    def servers(self) -> tuple[str, ...]:
        """The services that answer. The route's holder stands in for a backend that Git does not show."""
        slugs = [slug for found in self.destinations if found.answers for slug in found.slugs or [self.slug]]
        return (
            ()
            if self.reason or self.overridden_by
            else tuple(dict.fromkeys([self.slug] if self.hides_backend else slugs))
        )

    def match_length(self, path: str) -> int:
        """How closely it matches a plain request for a path, or 0. Of a hostname's ways, the highest takes it."""
        rank = max((test.rank for test in self.tests if not test.conditions and test.takes(path)), default=0)
        return rank and rank + (_ABOVE_ANY_PRIORITY + (self.priority or 0)) * _ABOVE_ANY_RANK


class Reconciled(Struct, frozen=True):
    """One of Kong's objects."""

    about: Target
    slug: str
    control: Control


Answer = Finding | Way | Reconciled
