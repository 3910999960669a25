"""Alerts, and runbooks that are pages of their own."""

from dataclasses import dataclass
from typing import NamedTuple

from ..model.link_patterns import RuleLink
from .document import Document, Lead, Ref


class Responder(NamedTuple):
    """A service, with whom to call."""

    slug: str
    name: str
    enabled: bool
    owner: str
    owner_note: str
    contact: str
    upstreams: list[Ref]
    has_first_response: bool
    links: list[RuleLink]


class Meaning(NamedTuple):
    """What an alert says, with placeholders for its templates."""

    name: str
    folder: str
    severities: list[str]
    summary: str


@dataclass(frozen=True)
class RuleView:
    severity: str
    duration: str
    expr: str
    summary: str
    description: str
    labels: dict[str, str]
    links: dict[str, str]
    """Text to URL, which may still have a placeholder."""
    environments: list[str]
    file: str
    url: str


@dataclass(frozen=True, kw_only=True)
class RunbookDocument(Document):
    services: list[Responder]
    more_services: int
    meanings: list[Meaning]

    @property
    def summary(self) -> str:
        return self.meanings[0].summary if len(self.meanings) == 1 else ""


@dataclass(frozen=True, kw_only=True)
class AlertDocument(Document):
    rules: list[RuleView]
    services: list[Responder]
    more_services: int
    leads: list[Lead]
    """To each runbook that answers it."""
