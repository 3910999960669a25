"""Finds services and runbooks by words."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...checks.subject import Subject
from ...model.platform import Service
from ...model.tools import tool_of
from ...pages.parts.routes import hosts_of
from ...runbooks.runbook import Runbook
from ...urls import Layout

_WORD = re.compile(r"[^\W_]+")
_QUOTED = re.compile(r'`([^`]{3,})`|["“]([^"“”`]{3,})["”]')
_PLACEHOLDER = re.compile(r"<[^<>]*>|\$?\{[^{}]*\}|\.{3}|…|\*")
_IGNORED = frozenset("a an the and or of to in on at by for from with is are was be it its this that not no".split())
LONGEST_TEXT = 200_000


class Match(NamedTuple):
    score: float
    reason: str
    slug: str
    folder: str
    anchor: str
    title: str


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in _WORD.findall(text.casefold()) if word not in _IGNORED]


def _phrase(text: str) -> str:
    return f" {' '.join(_words(text))} "


def services_for(query: str, subject: Subject) -> list[Service]:
    """Those that have every word, an exact name first."""
    wanted, exact = _words(query), subject.platform.find(query)

    def texts(service: Service) -> tuple[str, str]:
        images = (c.image for workload in service.facts.workloads for c in workload.containers)
        others = [service.owner, service.layer, *service.tags, *service.facts.alerts, *hosts_of(subject, service.slug)]
        names = " ".join([service.slug, service.name, *service.insights.aliases])
        return _phrase(names), _phrase(" ".join([names, *others, *images, service.intro, service.insights.purpose]))

    each = ((service, *texts(service)) for service in subject.platform.by_name)
    found = [(service, names) for service, names, text in each if all(f" {word}" in text for word in wanted)]
    found.sort(key=lambda pair: (pair[0] is not exact, -sum(f" {word}" in pair[1] for word in wanted)))
    return [service for service, _ in found]


def runbooks_for(text: str, subject: Subject, layout: Layout, *, only_whole: bool = False) -> list[Match]:
    """Best first. A service that the text names offers its first response, unless only the whole text counts."""
    text = text[:LONGEST_TEXT]
    phrase, words = _phrase(text), _words(text)
    terms, named = {*words, *pairwise(words)}, _named_in(phrase, subject)
    held = [(slug, f"services/{slug}", runbook) for slug, runbooks in subject.runbooks.items() for runbook in runbooks]
    held += ((next(iter(w.services), ""), layout.runbook_folder(w.file.file), w.runbook) for w in subject.joined.files)
    books = [(slug, folder, runbook, _terms(runbook)) for slug, folder, runbook in held]
    if only_whole:
        return [
            Match(1, "it quotes this text", slug, folder, runbook.anchor, runbook.title)
            for slug, folder, runbook in held
            if phrase in _phrase(f"{runbook.title} {runbook.symptoms} {runbook.cause} {runbook.body}")
        ]
    counts = Counter(term for *_, own in books for term in own & terms)
    is_only_a_name = subject.platform.find(text) is not None
    matches = []
    for slug, folder, runbook, own in books:
        score = sum(math.log(1 + len(books) / counts[term]) for term in own & terms) / math.log(1 + len(books))
        reasons = {
            "it answers this alert": 100 * any(_phrase(alert) in phrase for alert in runbook.alerts),
            "its title is given": 20 * (len(runbook.title) > 8 and _phrase(runbook.title) in phrase),
            "it quotes this error": 5 * any(all(piece in phrase for piece in pieces) for pieces in _quotes(runbook)),
            "it has some of these words": float(len(own & terms) > min(2, len(words) - 1)),
            "it is of this service": float(is_only_a_name and slug in named),
        }
        if weight := max(reasons.values()):
            reason = max(reasons, key=reasons.__getitem__)
            matches.append(
                Match(score + weight + 3 * (slug in named), reason, slug, folder, runbook.anchor, runbook.title)
            )
    for name, alert in subject.joined.by_name.items():
        if not alert.claims and not alert.files and _phrase(name) in phrase:
            slug, reason = next(iter(alert.services), ""), "it is this alert, which no runbook answers"
            matches.append(Match(50, reason, slug, layout.alert_folder(name), "", name))
    for slug in (slug for slug in named if tool_of(subject.platform.services[slug]).has_first_response):
        matches.append(
            Match(3.5, "the text names this service", slug, f"services/{slug}", "first-response", "First response")
        )
    return sorted(matches, key=lambda match: -match.score)


def _named_in(phrase: str, subject: Subject) -> list[str]:
    """The longest name wins, so `gateway-api-crds` does not also name `gateway`."""
    found = []
    for name, slug in sorted(((_phrase(slug), slug) for slug in subject.platform.services), key=lambda p: -len(p[0])):
        if name.strip() and name in phrase:
            phrase = phrase.replace(name, " ")
            found.append(slug)
    return found


def _terms(runbook: Runbook) -> set[str | tuple[str, str]]:
    words = _words(f"{runbook.title} {runbook.symptoms} {runbook.cause} {runbook.body[:1000] * runbook.is_file}")
    return {*words, *pairwise(words)}


def _quotes(runbook: Runbook) -> Iterator[list[str]]:
    """Each error that it quotes, as the pieces between its placeholders."""
    for quote in map("".join, _QUOTED.findall(f"{runbook.title} {runbook.symptoms} {runbook.body * runbook.is_file}")):
        if len(_words(quote)) > 1 or re.search("[a-z][A-Z]|[A-Z]{4}", quote):
            yield [_phrase(piece) for piece in _PLACEHOLDER.split(quote) if _words(piece)] or ["\0"]
