"""Reads a file of rules."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..diagnostics import Diagnostic, InputError, Location, finding, in_file_order
from ..model.platform import Place
from ..model.proposals import FILL_IN, RULES_FILE, UnusedRule
from ..model.rules import Rule, Rules
from . import limits
from .document import read_bytes
from .edge import Edge, real, refuse_stray_link, top_above
from .validation import validate
from .yaml_document import parse_yaml

_UNUSED = {
    "charts": 'This rule matches nothing: no values of a chart "{}" were read.',
    "kinds": 'This rule matches nothing: no object is of the kind "{}".',
    "environments": 'This rule matches nothing: no environment "{}" was imported.',
    "clusters": 'This rule matches nothing: no entry, generator or Application has the cluster "{}".',
    "plugins": 'This rule matches nothing: no Application uses a plugin "{}".',
    "groups": 'This rule matches nothing: no service is at "{}", or an earlier rule takes it.',
    "links": "This rule gives no service a link to {}: a field is not known, or the rule is not the first that holds.",
}


def read_rules(file: Path) -> Rules:
    return parse_rules(file, read_bytes(file, limits.INSIGHTS_BYTES))


def parse_rules(file: Path, content: bytes) -> Rules:
    """Any fault is an error, since an import without the rule would write a catalog that has lost facts."""
    document = parse_yaml(file, content, limits.INSIGHTS_BYTES)
    rules, problems = validate(Rules, document.data, document.root, file.name)
    problems += _unfilled(document.data, document.root)
    if faults := in_file_order([*document.diagnostics, *problems]):
        said = (replace(f, severity="error", message=f.message.replace(", which is not shown.", ".")) for f in faults)
        raise InputError(*said)
    rules.place_in(document.root)
    rules.proposals.sections.update(document.data or ())
    return rules


def _unfilled(data: Any, place: Place) -> Iterator[Diagnostic]:
    if data == FILL_IN:
        yield finding(
            "wrong-type", place.at(), f"Replace {FILL_IN} with the real {place.path[-1] if place.path else 'rules'}."
        )
    for key, value in data.items() if isinstance(data, dict) else enumerate(data if isinstance(data, list) else []):
        yield from _unfilled(value, place.child(key))


def rules_for(catalog: Path, named: Path | None) -> Rules:
    """Those in the file that is named, else those beside the catalog, if there are any."""
    file, folder = named or catalog.parent / RULES_FILE, real(catalog.parent)
    if named:
        refuse_stray_link(named)
    elif not os.path.lexists(file):
        if os.path.lexists(other := file.with_suffix(".yml")):
            message = f"This file would not be read. Call it {RULES_FILE}, or name it with --rules."
            raise InputError(finding("unreadable-file", Location(other), message))
        return Rules()
    elif why := Edge(top_above(folder) or folder, [folder]).why_not(folder / RULES_FILE):
        message = f"{RULES_FILE} {why}. Put the file itself in the repository, or name it with --rules."
        raise InputError(finding("unreadable-file", Location(file), message))
    rules = read_rules(file)
    rules.belong_to(catalog)
    return rules


def refuse_rules_outside(file: Path, catalog: Path, source: Path) -> None:
    """For a file that a catalog names. That path is not the user's own, as a pull request can change it."""
    top = top_above(real(catalog.parent))
    if top and all(Edge(each, [file]).why_not(real(file)) for each in (top, source)):
        message = f"Its import reads {file.name} from outside the repository. Move that file here, and import anew."
        raise InputError(finding("unreadable-file", Location(catalog), message))


def unused_in(rules: Rules, reported: Iterable[UnusedRule]) -> Iterator[Diagnostic]:
    """Passes over what the file no longer has."""
    unused = {(*each.keys, each.name): each for each in reported}
    for keys, rule in rules.each():
        for part in ((), *rule.parts):
            if (found := unused.get((*map(str, keys), *part, rule.subject))) and (place := rule.at(*part)):
                hint = f' Did you mean "{found.meant}"?' if found.meant else ""
                yield finding("unused-rule", place, _why_unused(keys[0] if keys else "", rule, part) + hint)


def _why_unused(section: str, rule: Rule, part: tuple[str, ...]) -> str:
    if part[1:]:
        return f"No manifest takes {part[1]} from here: none asks the cluster for it, or Git or a closer rule sets it."
    if part:
        return f'No value of "{rule.subject}" is at the path that "{part[0]}" gives.'
    return _UNUSED[section].format(rule.subject or "its code")
