"""Finishes any import with the links of its rules, and with the rules and options that would reveal more."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from ..diagnostics import Location, counted, finding
from ..loading.rules_file import unused_in
from ..model.catalog import Facts
from ..model.link_patterns import filled
from ..model.options import sounds_like_production
from ..model.places import deployments_of, environment_of, is_among, stands_for_any
from ..model.placing import is_unseen, states
from ..model.platform import Place, Service
from ..model.proposals import FILL_IN, Proposals, RulesReport, UnusedRule
from ..model.rules import LinkRule, Rules
from ..model.tools import tool_of
from ..model.tree import Tree
from ..model.workloads import Container, Workload
from .extract.pods import JOBS
from .extract.scoped import joined
from .imported import Entry, Imported, without_empty
from .request import Request
from .sources.layout import Layout

Fields = dict[str, str]

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_REMEDY = re.compile(r"(?<=mport with )(?:--checkout \S+=DIR|--own-source \S*[^\s.]|--branch \S*[^\s.])")
_FEWEST_JUDGED = 10
_BLIND_SHARE = 0.9
_NOWHERE = Place(Path(), lambda _: 1)
_STATED = ("namespace", "source", "chart")


def with_rules(imported: Imported, request: Request) -> Imported:
    rules = request.rules
    # Backstage's entities are deployed nowhere, and the rules beside their catalog are for another.
    if not request.entries:
        return imported
    layout = Layout(request)
    for entry in imported.services.values():
        # Plain manifests and Compose take no other layer from their folders, so they do not ask.
        entry |= without_empty({"layer": layout.ruled(entry.get("source", ""), "layer")})
    environments = sorted(request.entries, key=sounds_like_production, reverse=True)
    for slug, entry in imported.services.items() if rules.links else ():
        add_links(slug, entry, rules.links, environments)
    for rule in rules.environments:
        if rule.name in request.entries:
            rule.mark_used()
    for cluster in rules.clusters:
        if any(cluster.is_at(name, entry) for name, entries in request.entries.items() for entry in entries):
            cluster.mark_used()
    _propose_variables(imported.services, environments, rules.proposals)
    report = RulesReport(
        file=rules.path_from_catalog,
        unused=list(_unused(rules, _names(imported.services, request))),
        # An option may be out of the user's reach for good, and must not hide each rule.
        proposal=min(rules.proposals.best_first(), key=lambda each: not each.rule, default=None),
    )
    imported.diagnostics += unused_in(rules, report.unused)
    imported.head["rules"] = report.model_dump(exclude_defaults=True)
    return imported


def _names(services: Mapping[str, Entry], request: Request) -> dict[str, Collection[str]]:
    """By section, what its rules could have meant."""
    entries = list(map(Tree, services.values()))
    return {
        "charts": {entry.text("chart").rpartition("/")[2] for entry in entries},
        "kinds": {resource.text("kind") for entry in entries for resource in entry.each("resources")},
        "environments": request.entries,
        "variables": {name for _, name in request.rules.proposals.variables},
    }


def _unused(rules: Rules, names: Mapping[str, Collection[str]]) -> Iterator[UnusedRule]:
    def meant(name: str, section: str) -> str:
        known = names.get(section, ())
        return "" if name in known else next(iter(get_close_matches(name, sorted(known), 1, 0.7)), "")

    for keys, rule in rules.each():
        start = list(map(str, keys))
        if keys and not rule.is_used():
            yield UnusedRule(keys=start, name=rule.subject, meant=meant(rule.subject, keys[0]))
            continue
        for part in (part for part in rule.parts if not rule.is_used(*part)):
            likely = meant(part[-1], part[0]) if part[1:] else ""
            yield UnusedRule(keys=[*start, *part], name=rule.subject, meant=likely)


def _propose_variables(services: Mapping[str, Entry], environments: list[str], proposals: Proposals) -> None:
    """For one environment at a time, production first: a value that is right for one may be false for the next."""
    for environment in environments if proposals.variables else ():
        lacking: defaultdict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        for slug, entry in services.items():
            for what, text in _with_holes(Tree(entry), environment):
                names = frozenset(_VARIABLE.findall(text))
                if all((environment, name) in proposals.variables for name in names):
                    lacking[what, names].append(slug)
        for what, names in lacking:
            rule = {"name": environment, "variables": dict.fromkeys(sorted(names), FILL_IN)}
            helped = (slugs for (other, needed), slugs in lacking.items() if other == what and needed <= names)
            for slug in chain.from_iterable(helped):
                proposals.add_rule(slug, what, "environments", rule)
        if lacking:
            return


def _with_holes(entry: Tree, environment: str) -> Iterator[tuple[str, str]]:
    def here(*keys: str) -> list[Tree]:
        return [
            each for each in entry.each(*keys) if is_among(environment, each.texts("environments") or [environment])
        ]

    deployment, routes = entry.at("environments", environment), here("routing", "routes")
    if deployment.get("deployed") is False:
        return
    facts = {
        "hostnames": [
            *(name for route in routes for name in route.texts("hostnames")),
            *(rule.text("hostname") for route in routes for rule in route.each("rules")),
        ],
        "images": [each.text("image") for workload in here("workloads") for each in workload.each("containers")],
        "manifests": [deployment.text("source") or entry.text("source")],
    }
    yield from ((what, text) for what, texts in facts.items() for text in texts if _VARIABLE.search(text))


def with_remedies(imported: Imported, request: Request) -> Imported:
    """Tells what other repositories hide from an import, and refuses to pass off one that saw next to nothing."""
    remedies = Counter[str]()
    services = {slug: Tree(entry) for slug, entry in imported.services.items()}
    for slug, entry in services.items():
        places = [entry, *deployments_of(entry)]
        reasons = [place.text("not_inspected") for place in places]
        caveats = [caveat.text("text") for place in places for caveat in place.each("caveats")]
        for option in set(_REMEDY.findall(" ".join(reasons + caveats))):
            if option.startswith("--checkout"):
                request.rules.proposals.add_option(slug, "workloads", option)
            remedies[option] += 1
    unseen = sum(bool(entry.text("not_inspected")) and not entry.each("workloads") for entry in services.values())
    # Once a catalog has recorded as much, it is what the repository is like, and no news.
    is_news = len(request.uninspected) < _BLIND_SHARE * len(request.slugs) or not request.slugs
    if len(services) >= _FEWEST_JUDGED and unseen >= _BLIND_SHARE * len(services):
        best = min(remedies, key=lambda option: (-remedies[option], option), default="")
        remedy = f"Import with {best}." if best else "The notes on them say why."
        message = f"{unseen:,} of {counted(len(services), 'service')} were not inspected. {remedy}"
        found = finding("not-inspected", Location(request.path), message)
        imported.diagnostics.append(replace(found, severity="error") if is_news else found)
    return imported


def add_links(slug: str, entry: Entry, rules: Sequence[LinkRule], environments: list[str]) -> None:
    """The entry is as it will be stored, so no link has a value that is private."""
    service = Service(slug, Facts.model_validate(entry), _NOWHERE)
    places = {place: _link_fields(service, place) for place in service.places_in(environments)}
    by_text: dict[str, list[LinkRule]] = {}
    for rule in (rule for rule in rules if not rule.role):
        by_text.setdefault(rule.text, []).append(rule)
    for text, alike in by_text.items():
        urls = {place: _url(alike, fields) for place, fields in places.items()}
        each = {place: [{"text": text, "url": url}] if url else [] for place, url in urls.items()}
        if links := joined(each, in_order=True):
            entry.setdefault("rule_links", []).extend(links)
    if not entry.get("code_url"):
        for_code = [rule for rule in rules if rule.role == "code"]
        if address := _agreed(filter(None, [_url(for_code, fields) for fields in places.values()])):
            entry["code_url"] = address


def _url(rules: list[LinkRule], fields: Fields) -> str:
    """A later rule is no fallback for one that lacks a field: it may be meant for other environments."""
    for rule in rules:
        if all(any(fnmatchcase(fields[name], each) for each in wanted) for name, wanted in rule.only.items()):
            if url := filled(rule.url, fields):
                rule.mark_used()
            return url
    return ""


def _link_fields(service: Service, place: str) -> Fields:
    facts, tool = service.facts_in(place), tool_of(service, place)
    workloads = _main_workloads(service.slug, [] if is_unseen(service, place) else tool.workloads)
    firsts = (next((c for c in each.containers if not c.init and not c.auxiliary), Container()) for each in workloads)
    container = Container(image=_agreed(each.image for each in firsts))
    registry, _, path = container.repository.partition("/")
    has_registry = path and ("." in registry or ":" in registry or registry == "localhost")
    stated = {key: getattr(facts, key) if states(service, place, key) else "" for key in _STATED}
    # An ApplicationSet makes Applications under other names.
    deployer = tool.origin if tool.origin and tool.origin.kind != "ApplicationSet" else None
    return stated | {
        "name": service.slug,
        "layer": facts.layer,
        "environment": environment_of(place),
        "cluster": "" if stands_for_any(facts.cluster) else facts.cluster,
        "namespace": _agreed(each.namespace for each in workloads) or stated["namespace"],
        # One that is only read from values has no kind, and may be named after a key.
        "workload": _agreed(each.name if each.kind else "" for each in workloads),
        "image": container.repository,
        "image_path": path if has_registry else container.repository,
        "image_name": container.repository.rpartition("/")[2],
        "tag": "" if ":" in container.version else container.version,
        "deployer_name": deployer.name if deployer else "",
        "deployer_namespace": deployer.namespace if deployer else "",
    }


def _main_workloads(slug: str, workloads: list[Workload]) -> list[Workload]:
    """Those that are named as the service is, else those that keep running, else all."""
    return [w for w in workloads if w.name == slug] or [w for w in workloads if w.kind not in JOBS] or workloads


def _agreed(values: Iterable[str]) -> str:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else ""
