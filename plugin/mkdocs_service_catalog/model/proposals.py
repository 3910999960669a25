"""What an import says of its rules, and the steps that would reveal more."""

from collections.abc import Hashable, Mapping
from typing import Annotated, Any

import yaml
from pydantic import Field, StringConstraints

from ..diagnostics import counted
from .fields import NO_ITEMS, Many, Record, Text
from .secrets import mask_text, without_tokens

RULES_FILE = "catalog-rules.yaml"
FILL_IN = "FILL_IN"
"""Stands in a proposed rule for what only the user knows. The file is refused until it is replaced."""


class Proposal(Record):
    """A rule or an option that would show more of the repository."""

    reveals: Text
    """What the pages would gain, such as `hostnames`."""
    services: int = Field(1, ge=1)
    """How many would gain it."""
    section: Annotated[Text, StringConstraints(pattern="^[a-z]*$")] = ""
    """The list of rules that it belongs in, such as `charts`."""
    is_first: bool = False
    """True where the file lacks that list."""
    rule: Text = ""
    """As one line of YAML. It holds keys and names, and never a value."""
    option: Text = ""
    """For the import, where no rule helps."""

    def advice(self, rules_file: str) -> str:
        gain = f"To reveal the {self.reveals} of {counted(self.services, 'service')}"
        if not self.rule:
            return f"{gain}, import with {self.option}"
        place = f"to {rules_file}" if self.is_first else f'under "{self.section}:" in {rules_file}'
        return f"{gain}, add this {place}{f', replace {FILL_IN},' if FILL_IN in self.rule else ''} and import again:"

    @property
    def lines(self) -> tuple[str, ...]:
        """To paste."""
        heading = [f"{self.section}:"] if self.is_first else []
        return (*heading, f"  - {self.rule}") if self.rule else ()

    def said(self, rules_file: str) -> str:
        return "\n".join([self.advice(rules_file), *self.lines])


class UnusedRule(Record):
    """A rule, or one key of a rule, that matched nothing."""

    keys: Many[Text]
    """Those that lead to it in the file of rules."""
    name: Text = ""
    """What the rule was to match, which tells whether it is still there."""
    meant: Text = ""
    """A name like that, which the repository has."""


class RulesReport(Record):
    """What the import made of its rules."""

    file: Text = ""
    """The file of rules, from the catalog's folder, if there was one."""
    unused: Many[UnusedRule] = NO_ITEMS
    """Those that matched nothing."""
    proposal: Proposal | None = None
    """The rule that would reveal most, or else the option."""


class Proposals:
    """Counts the services that each step would help. Threads may add to it, but a forked worker's are lost."""

    def __init__(self) -> None:
        self._helped: dict[tuple[str, str, str, str], set[Hashable]] = {}
        self.sections: set[str] = set()
        """Those that the file has."""
        self.variables: set[tuple[str, str]] = set()
        """Each variable that a rule could set and none does, after its environment."""

    def add_rule(self, service: Hashable, reveals: str, section: str, rule: Mapping[str, Any]) -> None:
        """`service` is anything that is the same for one service in each environment, such as its origin."""
        self._helped.setdefault((reveals, section, _as_line(rule), ""), set()).add(service)

    def add_option(self, service: Hashable, reveals: str, option: str) -> None:
        self._helped.setdefault((reveals, "", "", option), set()).add(service)

    def best_first(self) -> list[Proposal]:
        ranked = sorted(self._helped.items(), key=lambda pair: (-len(pair[1]), pair[0]))
        return [
            Proposal(
                reveals=reveals,
                services=len(services),
                section=section,
                is_first=bool(rule) and section not in self.sections,
                rule=rule,
                option=option,
            )
            for (reveals, section, rule, option), services in ranked
            # A mapping may have tokens for keys, and an address may hold a password.
            if without_tokens(rule) == rule and mask_text(option) == option
        ]


def _as_line(rule: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(rule), default_flow_style=True, sort_keys=False, width=10_000).strip()
