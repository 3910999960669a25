"""Service level objectives as Sloth, Pyrra and OpenSLO define them, and Grafana's dashboards."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal

from ...diagnostics import Diagnostic
from ...model.tree import Tree
from ..checkout import Checkout, is_aside
from ..found import Environment
from ..imported import Entry, Origin, without_empty
from ..manifest import Manifest
from .scoped import joined
from .unread import documents_in

# These two are not Kubernetes objects, so nothing applies them.
_LOOSE = re.compile(rb"(?:apiVersion|version): *[\"']?(?:openslo(?:\.com)?/v|prometheus/v1)")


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
