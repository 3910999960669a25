"""Finishes an import with what the rules add to any importer's result."""

from ..diagnostics import finding
from .imported import Imported
from .request import Request


def with_rules(imported: Imported, request: Request) -> Imported:
    for keys, rule in request.rules.each():
        if keys and not rule.is_used() and (place := rule.at()):
            imported.diagnostics.append(finding("unused-rule", place, "This rule matches nothing."))
    return imported
