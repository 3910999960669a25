"""What the lookup and the triage run on, and what goes into an incident pack."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from ..model.platform import Service
from ..pages.context import Context
from ..pages.document import Document, Ref
from ..pages.parts.alerts import meaning_of, with_placeholders
from ..pages.parts.routes import hosts_of
from ..pages.parts.unknowns import may_need_more
from ..urls import PageLink
from .addresses import addresses
from .triage import triage_environments, triage_links


@dataclass(frozen=True)
class Directory:
    services: list[dict[str, Any]]
    """As the scripts read them, but for their `url` and `runbooks`. They name each other by position."""
    environments: list[str]
    books: dict[str, list[str]]
    """By slug, the folders of the pages whose runbooks are listed under it."""
    files: dict[str, dict[str, Any]]
    """By folder, each Markdown runbook's `names` and `services`."""
    alerts: dict[str, dict[str, Any]]
    """By folder, each alert that has a page."""


@dataclass(frozen=True, kw_only=True)
class PackDocument(Document):
    directory: Directory
    contents: list[Ref]
    upstreams: list[Ref]
    """The services of other owners that it holds too."""
    files: list[PageLink]
    folders: list[str]
    """The pages that have a part in it, in order."""
    owner: str
    """Empty for the pack of the whole platform."""


_LONGEST_TEXT = 300


def directory_of(context: Context, slugs: Container[str]) -> Directory:
    review = context.review
    services = [service for service in review.platform.by_name if service.slug in slugs]
    index = {service.slug: number for number, service in enumerate(services)}
    books: dict[str, list[str]] = {slug: [] for slug in index}
    for folder, page in context.pages.items():
        if page.holder in books:
            books[page.holder].append(folder)
    entries = [
        {
            "slug": service.slug,
            "name": service.name,
            "aliases": service.insights.aliases,
            "owner": service.owner,
            **({"ownerNote": service.owner_note} if service.owner_note else {}),
            "contact": service.contact,
            "enabled": service.facts.enabled,
            **triage_links(service.slug, review.graph, index),
            "hosts": hosts_of(review, service.slug),
            "routes": context.once(addresses)[service.slug],
            **_names_in_labels(service),
            **({"mayNeedMore": True} if service.slug in context.once(may_need_more) else {}),
        }
        for service in services
    ]
    layout, files, alerts = context.layout, {}, {}
    for written in (written for written in review.joined.files if _concerns(written.services, index)):
        about = {"names": [written.file.name], "services": [index[s] for s in written.services if s in index]}
        files[layout.at(layout.runbook_folder(written.file.file))] = about
    for name, alert in review.joined.by_name.items():
        folder = layout.at(layout.alert_folder(name))
        if folder in context.pages and _concerns(alert.services, index):
            meaning, texts = meaning_of(context, name), (defined.rule.description for defined in alert.rules)
            alerts[folder] = {
                "name": name,
                "severity": ", ".join(meaning.severities),
                "summary": meaning.summary,
                "text": with_placeholders(next(filter(None, texts), ""))[:_LONGEST_TEXT],
                "services": [index[slug] for slug in alert.services if slug in index],
            }
    return Directory(entries, context.once(triage_environments), books, files, alerts)


def _concerns(services: list[str], index: Container[str]) -> bool:
    """What is of no service concerns everyone."""
    return not services or any(slug in index for slug in services)


def _names_in_labels(service: Service) -> dict[str, list[str]]:
    """What an alert's labels may call it."""
    facts = service.facts
    checked = (check.name for check in facts.health_checks if check.kind in ("Deployment", "StatefulSet", "DaemonSet"))
    spaces = [
        facts.namespace,
        *(w.namespace for w in facts.workloads),
        *(e.namespace for e in facts.environments.values()),
    ]
    names = {
        "workloads": sorted({*(workload.name for workload in facts.workloads), *checked} - {"", service.slug}),
        "namespaces": sorted(set(spaces) - {""}),
    }
    return {key: found for key, found in names.items() if found}
