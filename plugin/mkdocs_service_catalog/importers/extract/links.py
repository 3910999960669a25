"""Gives each service the links that the rules' patterns make of its facts."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ...model.catalog import Facts
from ...model.link_patterns import filled
from ...model.places import environment_of, stands_for_any
from ...model.placing import is_unseen, states
from ...model.platform import Place, Service
from ...model.rules import LinkRule
from ...model.tools import tool_of
from ...model.workloads import Container, Workload
from ..imported import Entry
from .pods import JOBS
from .scoped import joined

Fields = dict[str, str]

_NOWHERE = Place(Path(), lambda _: 1)
_STATED = ("namespace", "source", "chart")


def add_links(slug: str, entry: Entry, rules: Sequence[LinkRule], environments: list[str]) -> None:
    """The entry is as it will be stored, so no link has a value that is private."""
    service = Service(slug, Facts.model_validate(entry), _NOWHERE)
    places = {place: _fields(service, place) for place in service.places_in(environments)}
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


def _fields(service: Service, place: str) -> Fields:
    facts, tool = service.facts_in(place), tool_of(service, place)
    workloads = _main(service.slug, [] if is_unseen(service, place) else tool.workloads)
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


def _main(slug: str, workloads: list[Workload]) -> list[Workload]:
    """Those that are named as the service is, else those that keep running, else all."""
    return [w for w in workloads if w.name == slug] or [w for w in workloads if w.kind not in JOBS] or workloads


def _agreed(values: Iterable[str]) -> str:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else ""
