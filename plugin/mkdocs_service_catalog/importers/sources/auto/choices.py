"""The imports that fit a repository."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...checkout import Checkout, is_aside
from ...request import Request
from ..compose.files import FILE_NAMES, files_in
from ..flux.likely_entries import likely_entries
from .argocd import argocd_request
from .manifests import manifests_requests
from .survey import Survey, in_order, is_stage, stages_of

Choice = tuple[str, Request]
"""An importer, and what to ask of it."""


@dataclass(frozen=True)
class Choices:
    best: list[Choice]
    """If there are several, only the user can tell."""
    others: list[Choice]
    """They describe something beside the platform."""


def choices_in(request: Request) -> Choices:
    """A tool that deploys from Git knows most, and Backstage's files least."""
    survey = Survey(Checkout(request))
    argocd = argocd_request(survey, request)
    deployers = [*_flux(survey, request), *([("argocd", argocd)] if argocd else [])]
    plain = [] if deployers else [("manifests", each) for each in manifests_requests(survey, request)]
    ranks = [deployers, [*plain, *_compose(survey, request)], list(_backstage(survey, request))]
    ranks = ranks if any(ranks) else [list(_rules(survey, request))]
    if not all(_is_aside(choice) for rank in ranks for choice in rank):
        ranks = [[choice for choice in rank if not _is_aside(choice)] for rank in ranks]
    best, *others = [rank for rank in ranks if rank] or [[]]
    return Choices(best, [choice for rank in others for choice in rank])


def _is_aside(choice: Choice) -> bool:
    entries = [entry for entries in choice[1].entries.values() for entry in entries]
    return bool(entries) and all(map(is_aside, entries))


def _named_entries(entries: list[str]) -> dict[str, list[str]]:
    names = [Path(entry).name or "cluster" for entry in entries]
    names = [entry.replace("/", "-") for entry in entries] if len(set(names)) < len(names) else names
    return {name: [entries[names.index(name)]] for name in in_order(names)}


def _flux(survey: Survey, request: Request) -> Iterator[Choice]:
    entries = survey.main(likely_entries(survey.root))
    # A base is applied through the clusters that build on it.
    entries = [e for e in entries if not any(e in survey.overlays.get(other, ()) for other in entries)]
    entries = [
        user
        for entry in entries
        for user in [u for u, read in survey.overlays.items() if entry in read and is_stage(posixpath.basename(u))]
        or [entry]
    ]
    if not entries and (releases := survey.main(survey.holding(r"^apiVersion:\s*\W?helm\.toolkit\.fluxcd\.io/"))):
        entries = [posixpath.commonpath([posixpath.dirname(name) for name in releases]) or "."]
    if entries:
        yield "flux", Request(request.path, _named_entries(list(dict.fromkeys(entries))))


def _compose(survey: Survey, request: Request) -> Iterator[Choice]:
    folders = {posixpath.dirname(name) or "." for name in survey.texts if posixpath.basename(name) in FILE_NAMES}
    folders = {"."} if "." in folders or files_in(survey.root, survey.checkout) else set(survey.main(folders))
    defaults = {
        folder: [file.relative_to(survey.root).as_posix() for file in files]
        for folder in sorted(folders)
        if (files := files_in(survey.root / folder, survey.checkout))
    }
    # Where a folder's `.env` names files elsewhere, those alone would be read without it.
    named = {f: ",".join(files) if (posixpath.dirname(files[0]) or ".") == f else f for f, files in defaults.items()}
    entries = {name: [named[folder] for folder in listed] for name, listed in stages_of(defaults).items()}
    for base, *_ in defaults.values() if len(defaults) == 1 else ():
        pattern = re.escape(base.rpartition(".")[0]) + r"[-._]([\w-]+)\.ya?ml"
        for found in (m for m in map(re.compile(pattern).fullmatch, survey.texts) if m and is_stage(m[1])):
            # A file whose services all name what they run stands alone. Any other overrides the base.
            entries[found[1]] = [found[0] if _stands_alone(survey.texts[found[0]]) else f"{base},{found[0]}"]
    alone = [name for name in survey.texts if re.fullmatch(r"(?:docker-)?compose[-._][\w-]+\.ya?ml", name)]
    if not defaults:
        entries = {name: [",".join(files)] for name, files in stages_of(alone).items()}
    if defaults or alone:
        yield "compose", Request(request.path, entries)


def _stands_alone(text: str) -> bool:
    services = re.split(r"(?m)^\S", text.partition("services:")[2])[0]
    indent = re.search(r"(?m)^ +(?=[^\s#])", services)
    each = re.split(rf"(?m)^{indent[0]}[^\s#].*", services)[1:] if indent else []
    return len(each) > 1 and all(re.search(r"\b(?:image|build|extends|<<):", service) for service in each)


def _backstage(survey: Survey, request: Request) -> Iterator[Choice]:
    if survey.main(survey.holding(r"^apiVersion:\s*\W?backstage\.io/")):
        yield "backstage", Request(request.path)


def _rules(survey: Survey, request: Request) -> Iterator[Choice]:
    """A repository may hold the alerts of a platform, and none of its workloads."""
    if files := survey.main(name for name in survey.holding(r"^[\s-]*alert:") if not survey.chart_of(name)):
        folder = posixpath.commonpath([posixpath.dirname(name) for name in files]) or "."
        yield "manifests", Request(request.path, {"default": [folder]})
