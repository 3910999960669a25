"""Loads what is known about programs. `data/shell.yaml` describes the format."""

import re
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import yaml

from ...model.insights import Risk

_DATA = Path(__file__).with_name("data")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INHERITED_WORDS = ("values", "flags", "dry_run", "writes")
_OWN_WORDS = ("reads", "groups", "code", "attached")
_HARMLESS_FILE = re.compile(r"/dev/(?:null|stdout|stderr|tty|fd/[12])")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:(?:\[\w*\])?\+?=(.*))?", re.DOTALL)

ORDER: tuple[Risk, ...] = ("read", "unknown", "change", "destructive")
_WORST_FIRST = ORDER[::-1]

Patterns = tuple[tuple[re.Pattern[str], Risk], ...]


@dataclass(frozen=True)
class Rule:
    risk: Risk = "unknown"
    values: frozenset[str] = frozenset()
    flags: frozenset[str] = frozenset()
    dry_run: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    writes: frozenset[str] = frozenset()
    code: frozenset[str] = frozenset()
    attached: frozenset[str] = frozenset()
    options: Patterns = ()
    operands: Patterns = ()
    strict: bool = False
    one_dash: bool = False
    any_case: bool = False
    runs: str = ""
    skip: int = 0
    alone: Risk = "unknown"
    language: str = ""
    commands: dict[str, Any] = field(default_factory=dict)
    inherited: dict[str, Any] = field(default_factory=dict)
    _subcommands: dict[str, "Rule"] = field(default_factory=dict)

    @cached_property
    def _globs(self) -> list[str]:
        return [name for name in self.commands if "*" in name]

    @cached_property
    def has_options_first(self) -> bool:
        return self.runs in ("command", "joined", "xargs") or self.language in ("redis", "shell")

    def subcommand(self, word: str) -> "Rule | None":
        name = word.lower() if self.any_case else word
        if name not in self.commands:
            name = next((glob for glob in self._globs if fnmatchcase(name, glob)), "")
        if name and name not in self._subcommands:
            self._subcommands[name] = _rule(self.commands[name], self.inherited)
        return self._subcommands.get(name)


@cache
def data(name: str) -> dict[str, Any]:
    loaded: dict[str, Any] = yaml.load((_DATA / f"{name}.yaml").read_bytes(), _LOADER)
    return loaded


@cache
def words(name: str, key: str) -> frozenset[str]:
    return frozenset(data(name)[key].split())


@cache
def programs() -> Rule:
    """Each program is a subcommand of this rule."""
    files = [data(path.stem) for path in sorted(_DATA.glob("*.yaml"))]
    return Rule(commands={name: rule for file in files for name, rule in _commands(file.get("programs", {})).items()})


def _commands(written: dict[str, Any]) -> dict[str, Any]:
    # Worst first, because the first pattern that matches counts.
    found = {name: {"risk": risk} for risk in _WORST_FIRST for name in written.get(risk, "").split()}
    return found | {name: rule for names, rule in written.get("commands", {}).items() for name in names.split()}


def _rule(written: dict[str, Any], parent: dict[str, Any]) -> Rule:
    known = {item.name: written[item.name] for item in fields(Rule) if item.name in written}
    if unknown := written.keys() - known.keys() - set(ORDER):
        raise ValueError(f"unknown keys in a rule: {sorted(unknown)}")
    own: dict[str, Any] = {key: frozenset(written.get(key, "").split()) for key in (*_INHERITED_WORDS, *_OWN_WORDS)}
    inherited: dict[str, Any] = {key: own[key] | parent.get(key, frozenset()) for key in _INHERITED_WORDS}
    inherited["values"] = (inherited["values"] - own["flags"]) | own["writes"] | own["code"]
    inherited["dry_run"] -= own["flags"]
    inherited["options"] = _patterns(written.get("options", {})) + parent.get("options", ())
    inherited |= {key: written.get(key, parent.get(key, False)) for key in ("one_dash", "any_case")}
    compiled: dict[str, Any] = {"operands": _patterns(written.get("operands", {})), "commands": _commands(written)}
    return Rule(**(known | own | inherited | compiled), inherited=inherited)


def _patterns(written: dict[Risk, str]) -> Patterns:
    return tuple((re.compile("|".join(text.split()), re.DOTALL), risk) for risk, text in written.items())


def risk_of_file(path: str) -> Risk:
    """Of writing to it."""
    if _HARMLESS_FILE.fullmatch(path):
        return "read"
    return "destructive" if re.match(r"/dev/(?:sd|nvme|xvd|vd|mapper/)", path) else "change"


@cache
def _variables(key: str) -> re.Pattern[str]:
    return re.compile("|".join(data("shell")["variables"][key].split()))


def risk_of_variable(assignment: str, is_for_command: bool = False) -> Risk:
    match = _ASSIGNMENT.fullmatch(assignment)
    if not match:
        return "read" if assignment in ("-r", "-x", "-a", "-A", "-p", "-v") else "unknown"
    name, value = match[1], match[2] or ""
    # A value that holds options would bring them into a later command unseen.
    if re.match(r"""[("']*(?:[^$`]*\s)?["']?--?[A-Za-z]""", value):
        return "unknown"
    # So would an address with a query, to which a later command adds a harmless path.
    if re.match(r"""["']?https?://[^\s?#]*[?#]""", value):
        return "unknown"
    if _variables("harmless").fullmatch(name):
        return "read"
    return "unknown" if is_for_command or _variables("steering").fullmatch(name) else "read"


def worst(*risks: Risk) -> Risk:
    for risk in _WORST_FIRST:
        if risk in risks:
            return risk
    return "read"
