"""Alerting rules wherever they are written, objectives as Sloth, Pyrra and OpenSLO define them, and dashboards."""

import json
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from ...diagnostics import Diagnostic, InputError
from ...loading.outline import Node, outline_of
from ...model.tree import Tree
from ..checkout import Checkout, is_aside
from ..found import Applied, Environment
from ..imported import Entry, Origin, without_empty
from ..manifest import Manifest, manifests_in
from ..tracing.sheets import leaves_under
from ..tracing.tracer import Tracer
from .meanings import CHART, sections_in
from .scoped import joined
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
# These two are not Kubernetes objects, so nothing applies them.
_LOOSE = re.compile(rb"(?:apiVersion|version): *[\"']?(?:openslo(?:\.com)?/v|prometheus/v1)")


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


def add_objectives(
    entries: Mapping[str, Entry], environments: Mapping[str, Environment], slugs: dict[Origin, str], checkout: Checkout
) -> list[Diagnostic]:
    """An objective is of the service that it names, else of the one that applies it. Returns what cannot be read."""
    problems: list[Diagnostic] = []
    found: defaultdict[tuple[str, str], defaultdict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    loose = [pair for name in checkout.files for pair in _in_file(name, checkout, problems)]
    for name, here in environments.items():
        holders = {applied: slugs[origin] for origin, each in here.services.items() for applied in each.applied}
        for applied in dict.fromkeys([*holders, *here.objects]):
            for service, record in _objectives(applied.manifest):
                slug = service if service in entries else holders.get(applied, "")
                found[slug, "slos"][name].append(without_empty(record | {"file": applied.path_in(checkout.root)}))
            for title in _dashboards(applied.manifest):
                record = without_empty({"title": title, "file": applied.path_in(checkout.root)})
                found[holders.get(applied, ""), "dashboards"][name].append(record)
        for service, record in loose:
            found[service, "slos"][name].append(record)
    origins = {slug: origin for origin, slug in slugs.items()}
    for (slug, key), each in found.items():
        if entry := entries.get(slug):
            places = [name for name, here in environments.items() if origins[slug] in here.services]
            entry.update(without_empty({key: joined({name: each[name] for name in places}, in_order=True)}))
            alerts = {alert for record in entry.get(key, []) for alert in record.get("alerts", [])}
            entry.update(without_empty({"alerts": sorted({*entry.get("alerts", []), *alerts})}))
    return problems


def _in_file(name: str, checkout: Checkout, problems: list[Diagnostic]) -> Iterator[tuple[str, Entry]]:
    if name.endswith((".yaml", ".yml")) and not is_aside(name) and _LOOSE.search(content := checkout.content(name)):
        for each in filter(_is_loose, documents_in(checkout.root / name, content, problems)):
            pairs = _sloth(each) if each.text("version") else _open_slo(each)
            yield from ((service, without_empty(record | {"file": name})) for service, record in pairs)


def _is_loose(each: Manifest) -> bool:
    return each.text("version") == "prometheus/v1" or (each.group.startswith("openslo") and each.kind == "SLO")


def _objectives(each: Manifest) -> Iterator[tuple[str, Entry]]:
    if each.kind == "PrometheusServiceLevel":
        yield from _sloth(each.spec)
    elif each.kind == "ServiceLevelObjective" and each.group == "pyrra.dev":
        alerting = each.spec.at("alerting")
        is_silent = alerting.flag("disabled") or alerting.text("burnrates").lower() == "false"
        alerts = [] if is_silent else [alerting.text("name") or "ErrorBudgetBurn"]
        # `disabled` does not reach this one, and Pyrra writes none for a native histogram.
        if alerting.text("absent").lower() != "false" and not each.spec.has("indicator", "latencyNative"):
            alerts.append(alerting.text("absentName") or "SLOMetricAbsent")
        about = {key: each.spec.text(key).strip() for key in ("target", "window", "description")}
        yield "", {"name": each.name, **about, "alerts": alerts}


def _sloth(spec: Tree) -> Iterator[tuple[str, Entry]]:
    """The window is a flag of Sloth itself, which Git does not show here."""
    for slo in (slo for slo in spec.each("slos") if slo.text("name")):
        alerting = slo.at("alerting")
        silent = (any(alerting.flag(k, "disable") for k in (f"{a}Alert", f"{a}_alert")) for a in ("page", "ticket"))
        alerts = [] if all(silent) else list(filter(None, [alerting.text("name")]))
        about = {"target": slo.text("objective"), "description": slo.text("description").strip(), "alerts": alerts}
        yield spec.text("service"), {"name": slo.text("name"), **about}


def _open_slo(each: Manifest) -> Iterator[tuple[str, Entry]]:
    spec = each.spec
    first = next(iter(spec.each("timeWindow") + spec.each("timeWindows")), Tree(None))
    window = first.text("duration") or f"{first.text('count')} {first.text('unit')}".strip()
    about = {"window": window, "description": spec.text("description").strip()}
    for objective in spec.each("objectives") if each.name else ():
        try:
            target = objective.text("targetPercent") or f"{(Decimal(objective.text('target')) * 100).normalize():f}"
        except ArithmeticError:
            target = objective.text("target")
        names = (each.text("metadata", "displayName") or each.name, objective.text("displayName"))
        yield spec.text("service"), {"name": ": ".join(filter(None, names)), "target": target, **about}


def _dashboards(each: Manifest) -> Iterator[str]:
    if each.kind == "GrafanaDashboard" and each.name:
        yield _title(each.spec.text("json")) or each.name
    elif each.kind == "ConfigMap" and "grafana_dashboard" in each.marks:
        yield from filter(None, map(_title, each.mapping("data").values()))


def _title(text: str) -> str:
    with suppress(ValueError, RecursionError):
        return Tree(json.loads(text)).text("title")
    return ""
