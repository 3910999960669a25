"""Reads files that no deployer applies, and says which of these and of the texts inside objects cannot be read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ...diagnostics import Diagnostic, InputError, Location, finding
from ..found import Applied
from ..manifest import Manifest, manifests_in
from .pods import CONTAINER
from .route_rules import matches_by_host

_TEMPLATE = re.compile(rb"^[ \t]*\{[{%]|[:-] +\{\{", re.MULTILINE)
_WORTH_READING = re.compile(r"^groups:(?s:.*)\balert:|^ingress:(?s:.*)\bhostname:", re.MULTILINE)


def documents_in(file: Path, content: bytes, problems: list[Diagnostic]) -> list[Manifest]:
    """A template is no YAML until something renders it, so that it cannot be read is no mistake."""
    try:
        return list(manifests_in(file, content))
    except InputError as error:
        if not _TEMPLATE.search(content):
            problems += error.diagnostics
        elif "templates" not in file.parts:
            problems.append(finding("not-inspected", Location(file), "This file is a template, and was not read."))
        return []


def unread_in(objects: Iterable[Applied], root: Path) -> Iterator[Diagnostic]:
    """Alerting rules and hostnames that are missing from the catalog for a slip in a text."""
    for applied in objects:
        manifest = applied.manifest
        for what in _unread(manifest):
            message = f"{what} of {manifest.noun} {manifest.name} cannot be read, so what it defines is left out."
            yield replace(finding("not-inspected", Location(applied.file or root), message), severity="warning")


def _unread(manifest: Manifest) -> Iterator[str]:
    for key, text in manifest.mapping("data").items() if manifest.kind == "ConfigMap" else ():
        try:
            list(manifests_in(Path(key), text.encode(errors="replace")) if _WORTH_READING.search(text) else ())
        except InputError as error:
            yield f"Line {error.diagnostics[0].location.line} of {key}"
    rules = [route.text("match") for route in manifest.spec.each("routes")] if manifest.kind == "IngressRoute" else []
    if manifest.kind == CONTAINER:
        rules += (rule for key, rule in manifest.marks.items() if re.fullmatch(r"traefik\..*\.routers\..*\.rule", key))
    if any(rule and "${" not in rule and not matches_by_host(rule) for rule in rules):
        yield "A rule for Traefik"
