"""Reads a file of rules."""

import os
from dataclasses import replace
from pathlib import Path

from ..diagnostics import InputError, Location, finding, in_file_order
from ..model.rules import RULES_FILE, Rules
from . import limits
from .document import read_bytes
from .edge import Edge, real, refuse_stray_link, top_above
from .validation import validate
from .yaml_document import parse_yaml


def read_rules(file: Path) -> Rules:
    return parse_rules(file, read_bytes(file, limits.INSIGHTS_BYTES))


def parse_rules(file: Path, content: bytes) -> Rules:
    """Any fault is an error, since an import without the rule would write a catalog that has lost facts."""
    document = parse_yaml(file, content, limits.INSIGHTS_BYTES)
    rules, problems = validate(Rules, document.data, document.root, file.name)
    if faults := in_file_order([*document.diagnostics, *problems]):
        said = (replace(f, severity="error", message=f.message.replace(", which is not shown.", ".")) for f in faults)
        raise InputError(*said)
    rules.place_in(document.root)
    return rules


def rules_for(catalog: Path, named: Path | None) -> Rules:
    """Those in the file that is named, else those beside the catalog, if there are any."""
    if named:
        refuse_stray_link(named)
        return read_rules(named)
    folder = real(catalog.parent)
    file = catalog.parent / RULES_FILE
    if not os.path.lexists(file):
        return Rules()
    if why := Edge(top_above(folder) or folder, [folder]).why_not(folder / RULES_FILE):
        message = f"{RULES_FILE} {why}. Put the file itself in the repository, or name it with --rules."
        raise InputError(finding("unreadable-file", Location(file), message))
    return read_rules(file)


def refuse_rules_outside(file: Path, catalog: Path, source: Path) -> None:
    """For a file that a catalog names. That path is not the user's own, as a pull request can change it."""
    top = top_above(real(catalog.parent))
    if top and all(Edge(each, [file]).why_not(real(file)) for each in (top, source)):
        message = f"Its import reads {file.name} from outside the repository. Move that file here, and import anew."
        raise InputError(finding("unreadable-file", Location(catalog), message))
