"""What an import says of its rules, and the steps that would reveal more."""

from collections.abc import Hashable, Mapping
from typing import Any

import yaml
from pydantic import Field

from ..diagnostics import counted
from .fields import Code, Many, Record, Text


class Proposal(Record):
    """A rule or an option that would show more of the repository."""

    reveals: Text
    """What the pages would gain, such as `hostnames`."""
    services: int = Field(1, ge=1)
    """How many would gain it."""
    rule: Code = ""
    """As YAML. It holds keys and names, and never a value."""
    option: Text = ""
    """For the import, where no rule helps."""

    def said(self, rules_file: str) -> str:
        gain = f"To reveal the {self.reveals} of {counted(self.services, 'service')}"
        return f"{gain}, add to {rules_file}: {self.rule}" if self.rule else f"{gain}, import with {self.option}"


class UnusedRule(Record):
    """A rule that matched nothing."""

    keys: Many[Text]
    """Those that lead to it in the file of rules."""
    name: Text = ""
    """What it was to match, which tells whether it is still there."""


class RulesReport(Record):
    """What the import made of its rules."""

    file: Text = ""
    """The file of rules, from the catalog's folder."""
    unused: Many[UnusedRule] = Field(default_factory=list)
    """Those that matched nothing."""
    proposals: Many[Proposal] = Field(default_factory=list)
    """What would reveal more, best first."""


class Proposals:
    """Counts the services that each step would help. Threads may add to it, but a forked worker's are lost."""

    def __init__(self) -> None:
        self._helped: dict[tuple[str, str, str], set[Hashable]] = {}

    def add_rule(self, service: Hashable, reveals: str, section: str, rule: Mapping[str, Any]) -> None:
        """`service` is anything that is the same for one service in each environment, such as its origin."""
        text = yaml.safe_dump({section: [dict(rule)]}, default_flow_style=True, sort_keys=False, width=10_000)
        self._helped.setdefault((reveals, text.strip()[1:-1], ""), set()).add(service)

    def add_option(self, service: Hashable, reveals: str, option: str) -> None:
        self._helped.setdefault((reveals, "", option), set()).add(service)

    def best_first(self) -> list[Proposal]:
        ranked = sorted((-len(services), step) for step, services in self._helped.items())
        return [
            Proposal(reveals=reveals, services=-count, rule=rule, option=option)
            for count, (reveals, rule, option) in ranked
        ]
