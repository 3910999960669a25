"""Finishes any import with the links of its rules, and with the rules and options that would reveal more."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain

from ..diagnostics import Location, counted, finding
from ..loading.rules_file import unused_in
from ..model.options import sounds_like_production
from ..model.places import deployments_of, is_among
from ..model.proposals import FILL_IN, Proposals, RulesReport, UnusedRule
from ..model.rules import Rules
from ..model.tree import Tree
from .extract.links import add_links
from .imported import Entry, Imported, without_empty
from .request import Request
from .sources.layout import Layout

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_REMEDY = re.compile(r"(?<=mport with )(?:--checkout \S+=DIR|--own-source \S*[^\s.]|--branch \S*[^\s.])")
_FEWEST_JUDGED = 10
_BLIND_SHARE = 0.9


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
