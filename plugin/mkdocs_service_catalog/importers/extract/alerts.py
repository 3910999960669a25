"""Alerting rules, wherever they are written."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...diagnostics import Diagnostic, InputError
from ...loading.outline import Node, outline_of
from ...model.tree import Tree
from ..checkout import Checkout, is_aside
from ..found import Applied
from ..imported import Entry, without_empty
from ..manifest import Manifest, manifests_in
from ..tracing.sheets import leaves_under
from ..tracing.tracer import Tracer
from .meanings import CHART, sections_in
from .unread import documents_in
from .written import cited

_RULE_KINDS = ("PrometheusRule", "VMRule")
_RULE_FILE = re.compile(rb"^groups:.*\balert:", re.MULTILINE | re.DOTALL)
_ANNOTATIONS = {
    "summary": ("summary", "title"),
    "description": ("description", "message"),
    "runbook_url": ("runbook_url", "runbook", "runbookurl", "playbook", "playbook_url"),
    "dashboard_url": ("dashboard_url", "dashboard", "dashboardurl", "grafana_url", "grafana"),
}


def alerts_in(manifests: Iterable[Manifest]) -> list[str]:
    files = [manifest for manifest in manifests if manifest.kind in _RULE_KINDS]
    rules = (rule for file in files for group in file.spec.each("groups") for rule in group.each("rules"))
    return sorted({rule.text("alert") for rule in rules} - {""})


def rules_in(objects: Iterable[Applied], tracer: Tracer | None = None) -> list[Entry]:
    """With no tracer, they do not say where they were written."""
    found: list[Entry] = []
    for applied in objects:
        manifest = applied.manifest
        trees = [manifest.spec] if manifest.kind in (*_RULE_KINDS, CHART) else []
        for text in manifest.mapping("data").values() if manifest.kind == "ConfigMap" else ():
            trees += _documents(text.encode())
        for rule in (rule for tree in trees for rule in _rules(tree)):
            name = rule.text("alert")
            found.append(_rule(rule, tracer.mention(applied, ["rules", name, "alert"], name) if tracer else None))
    return found


def rules_in_files(checkout: Checkout, problems: list[Diagnostic] | None = None) -> Iterator[Entry]:
    """Those in files as Prometheus itself reads them."""
    for name in (name for name in checkout.files if name.endswith((".yaml", ".yml", ".rules")) and not is_aside(name)):
        content = checkout.content(name)
        if b"alert:" in content and _RULE_FILE.search(content.removeprefix(BOM_UTF8)):
            documents = documents_in(checkout.root / name, content, [] if problems is None else problems)
            leaves = reversed(leaves_under(outline_of(name, content)))
            places = {leaf.node.text: leaf.node for leaf in leaves if leaf.node.key == "alert"}
            rules = (rule for tree in documents for rule in _rules(tree))
            yield from ({**_rule(rule, places.get(rule.text("alert"))), "file": name} for rule in rules)


def _documents(content: bytes) -> list[Tree]:
    """Text that is no YAML is some other program's."""
    with suppress(InputError):
        return list(manifests_in(Path("rules.yaml"), content)) if b"alert:" in content and b"expr:" in content else []
    return []


def _rules(tree: Tree) -> Iterator[Tree]:
    """Charts take rules under keys of their own, and some as text."""
    of_group: dict[int, dict[str, str]] = {}
    for _, each in sections_in(tree):
        of_group |= {id(rule.data): each.mapping("labels") for rule in each.each("rules")}
        if each.text("alert") and each.text("expr"):
            yield Tree(each.data | {"labels": of_group.get(id(each.data), {}) | each.mapping("labels")})
        else:
            texts = (text for text in each.mapping().values() if "alert:" in text)
            yield from (rule for text in texts for inner in _documents(text.encode()) for rule in _rules(inner))


def _rule(rule: Tree, place: Node | None) -> Entry:
    labels, notes = rule.mapping("labels"), {key.lower(): text for key, text in rule.mapping("annotations").items()}
    annotations = {key: next(filter(None, map(notes.get, names)), "").strip() for key, names in _ANNOTATIONS.items()}
    head = {"alert": rule.text("alert").strip(), "expr": rule.text("expr").strip(), "for": rule.text("for")}
    return without_empty(
        {**head, "severity": labels.pop("severity", ""), "labels": labels, **annotations, **cited(place)}
    )
