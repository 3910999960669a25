"""Which pages the site has, and whether they fit in among the user's own files. Nothing is rendered yet."""

import os
import posixpath
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ..checks.levels import leveled
from ..checks.review import Review
from ..diagnostics import Diagnostic, Location, finding, in_file_order
from ..model.platform import runbook_name
from ..model.slugs import claim
from ..pages.context import Attachment, Page
from ..prose.converter import Converter, Dialect
from ..prose.links import Targets
from ..urls import Layout, folder_names, own_names, type_names
from .kinds import KINDS
from .link_check import broken_links
from .overrides import misnamed_overrides


@dataclass(frozen=True)
class HostFile:
    url: str
    destination: str
    file: Path


@dataclass(frozen=True)
class Host:
    """The site that our pages join."""

    files: Mapping[str, HostFile] = field(default_factory=dict)
    """By path in its docs folder."""
    dialect: Dialect = field(default_factory=Dialect)
    directory_urls: bool = True
    site_url: str = ""
    site_name: str = "Service catalog"
    gives_way: bool = True
    """Whether a page of ours can take the place of the file that it is made from."""

    @cached_property
    def sources(self) -> dict[Path, str]:
        """By the file itself."""
        return {Path(os.path.abspath(found.file)): source for source, found in self.files.items()}


def host_in(docs: Path | None, ours: Collection[Path] = ()) -> Host:
    """The files of a docs folder as MkDocs would publish them by default."""
    urls = Layout("", True, {})
    files = {}
    for file in docs.rglob("*") if docs else ():
        assert docs
        source = file.relative_to(docs).as_posix()
        if file.is_file() and file not in ours and "/." not in f"/{source}":
            url = urls.url_of(source)
            files[source] = HostFile(url, unquote(url) + ("index.html" if url[-1:] in ("", "/") else ""), file)
    return Host(files)


def _layout(review: Review, host: Host) -> Layout:
    # The alerts that insights name have had their addresses longest.
    alerts = own_names((name, name, name) for name in dict.fromkeys([*review.alerts, *review.joined.by_name]))
    files = sorted((each.file for each in review.platform.runbook_files), key=lambda file: len(file.parts))
    runbooks = own_names((file, runbook_name(file), f"{file.parent.name}-{file.stem}") for file in files)
    pages = ((file, name) for file, name in runbooks.items() if host.gives_way and file.suffix != ".mdx")
    homes = {f"runbooks/{name}": host.sources[file] for file, name in pages if file in host.sources}
    layers, types = folder_names(review.platform.layers), type_names(review.types.all)
    folders = folder_names(review.platform.teams)
    teams = {owner: folders[key] for owner, key in review.platform.team_keys.items()}
    teams[""] = claim("no-owner", set(folders.values()))
    apis = own_names((name, name, name) for name in review.platform.apis)
    return Layout(review.options.prefix, host.directory_urls, layers, types, {}, alerts, runbooks, homes, teams, apis)


class Plan:
    def __init__(self, review: Review, host: Host) -> None:
        self.review, self.host, self.convert = review, host, Converter(host.dialect)
        self.layout = layout = _layout(review, host)
        self._theirs = {file.destination.casefold(): file for file in host.files.values()}
        self.pages: dict[str, Page] = {}
        """By folder below the prefix."""
        self.attachments: dict[str, Attachment] = {}
        """By path below the prefix."""
        clashes = [clash for kind in KINDS for each in kind(review, layout) for clash in self._add(each)]

        urls = {source: file.url for source, file in host.files.items()}
        urls |= {layout.path(path): layout.url_of(layout.path(path)) for path in self.attachments}
        for folder, target in (*self.redirects.items(), *((folder, folder) for folder in self.pages)):
            urls[layout.path(folder, "index.md")] = layout.url(target)
        self.targets = Targets(layout, urls)
        links = broken_links(review.platform, self.targets, self.convert, review.options.kept("links"))
        found_here = leveled([*links, *misnamed_overrides(review.options.templates), *clashes], review)
        self.diagnostics = in_file_order([*review.diagnostics, *found_here])

    @property
    def redirects(self) -> dict[str, str]:
        """From each former folder to its page."""
        return {posixpath.dirname(path): each.leads_to for path, each in self.attachments.items() if each.leads_to}

    def _add(self, ours: Page | Attachment) -> Iterator[Diagnostic]:
        name = ours.folder if isinstance(ours, Page) else ours.path
        destination = self.layout.path(name, "index.html") if isinstance(ours, Page) else self.layout.path(name)
        theirs = None if name in self.layout.homes else self._theirs.get(destination.casefold())
        if theirs and not name:
            return
        if theirs and ours.is_new:
            folder, last = posixpath.split(name)
            self.layout.moved[name] = name = posixpath.join(folder, f"catalog-{last}")
            message = f"This file is published as {destination}, so the generated one is at {self.layout.path(name)}."
            yield finding("moved-aside", Location(theirs.file), message)
        elif theirs:
            message = (
                f"This file and a generated one would both be published as {destination}. "
                "Rename it, or move the generated pages into a folder with the prefix option."
            )
            yield finding("url-collision", Location(theirs.file), message)
        if isinstance(ours, Page):
            self.pages[name] = ours if name == ours.folder else replace(ours, folder=name)
        else:
            self.attachments[name] = ours
