"""Alerting rules, wherever they are written."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...diagnostics import Diagnostic, InputError
from ...model.tree import Tree
from ..checkout import Checkout, is_aside
from ..found import Applied
from ..imported import without_empty
from ..manifest import Manifest, manifests_in
from .conventions import mappings
from .pods import CHART
from .unread import documents_in

Rule = dict[str, Any]

_RULE_KINDS = ("PrometheusRule", "VMRule")
_RULE_FILE = re.compile(rb"^groups:.*\balert:", re.MULTILINE | re.DOTALL)
_ANNOTATIONS = {
    "summary": ("summary", "title"),
    "description": ("description", "message"),
    "runbook_url": ("runbook_url", "runbook", "runbookurl", "playbook", "playbook_url"),
    "dashboard_url": ("dashboard_url", "dashboard", "dashboardurl", "grafana_url", "grafana"),
}


def alerts_in(manifests: Iterable[Manifest]) -> list[str]:
    """The names, as the first release recorded them."""
    files = [manifest for manifest in manifests if manifest.kind in _RULE_KINDS]
    rules = (rule for file in files for group in file.spec.each("groups") for rule in group.each("rules"))
    return sorted({rule.text("alert") for rule in rules} - {""})


def rules_in(objects: Iterable[Applied], repository: Path) -> list[Rule]:
    found: list[Rule] = []
    for applied in objects:
        manifest, path = applied.manifest, applied.path_in(repository)
        trees = [manifest.spec] if manifest.kind in (*_RULE_KINDS, CHART) else []
        for text in manifest.mapping("data").values() if manifest.kind == "ConfigMap" else ():
            trees += _documents(text.encode())
        found += (_rule(rule, path) for tree in trees for rule in _rules(tree))
    return found


def has_rules(content: bytes) -> bool:
    """Whether it is a file of rules as Prometheus itself reads one."""
    return b"alert:" in content and bool(_RULE_FILE.search(content.removeprefix(b"\xef\xbb\xbf")))


def rules_in_files(checkout: Checkout, problems: list[Diagnostic] | None = None) -> Iterator[Rule]:
    for name in checkout.files:
        if (
            name.endswith((".yaml", ".yml", ".rules"))
            and not is_aside(name)
            and has_rules(content := checkout.content(name))
        ):
            documents = documents_in(checkout.root / name, content, [] if problems is None else problems)
            yield from (_rule(rule, name) for tree in documents for rule in _rules(tree))


def _documents(content: bytes) -> list[Tree]:
    """Text that is no YAML is some other program's."""
    with suppress(InputError):
        return list(manifests_in(Path("rules.yaml"), content)) if b"alert:" in content and b"expr:" in content else []
    return []


def _rules(tree: Tree) -> Iterator[Tree]:
    """Charts take rules under keys of their own, and some as text."""
    of_group: dict[int, dict[str, str]] = {}
    for _, each in mappings(tree, skip=None):
        of_group |= {id(rule.data): each.mapping("labels") for rule in each.each("rules")}
        if each.text("alert") and each.text("expr"):
            yield Tree(each.data | {"labels": of_group.get(id(each.data), {}) | each.mapping("labels")})
        else:
            texts = (text for text in each.mapping().values() if "alert:" in text)
            yield from (rule for text in texts for inner in _documents(text.encode()) for rule in _rules(inner))


def _rule(rule: Tree, path: str) -> Rule:
    labels, notes = rule.mapping("labels"), {key.lower(): text for key, text in rule.mapping("annotations").items()}
    annotations = {key: next(filter(None, map(notes.get, names)), "").strip() for key, names in _ANNOTATIONS.items()}
    head = {"alert": rule.text("alert").strip(), "expr": rule.text("expr").strip(), "for": rule.text("for")}
    return without_empty(
        {**head, "severity": labels.pop("severity", ""), "labels": labels, **annotations, "file": path}
    )
