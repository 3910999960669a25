"""Tells which sources are this repository, and finds the files of the others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ....model.secrets import public_url
from ...checkout import Checkout
from ...found import Applied
from ...manifest import Manifest
from ...remotes import address_of, checkout_flag
from ...render.boundary import NotInspected
from ...render.clones import Clones
from ..identity import Claim, elected, telling
from .source import sources_of, within
from .unknowns import OF_CLUSTER


class OwnSources:
    def __init__(self, checkout: Checkout, named: list[str], clones: Clones) -> None:
        self._checkout, self._clones = checkout, clones
        self._addresses = set(map(address_of, [*checkout.remotes, *named]))
        self._is_told = bool(named)
        self._revisions = {"", "HEAD", *checkout.branches}
        self._asked: defaultdict[str, set[str]] = defaultdict(set)

    def weigh(self, manifests: Iterable[Manifest]) -> None:
        """Takes for this repository what these objects show to be it, unless the user has named that."""
        if self._is_told:
            return
        for url, revision, path in (asked for manifest in manifests for asked in _asked_by(manifest)):
            if "{{" not in url and not self._clones.is_given(url) and ("{{" in revision or self._stands_for(revision)):
                self._asked[address_of(url)] |= telling(path)
        claims = {url: Claim(url, paths) for url, paths in self._asked.items() if url and url not in self._addresses}
        taken = {path for url in self._addresses for path in self._asked.get(url, ())}
        self._addresses.update(elected(claims, taken, self._checkout.root, self._checkout))

    def _stands_for(self, revision: str) -> bool:
        return revision.removeprefix("refs/heads/") in self._revisions or bool(OF_CLUSTER.fullmatch(revision))

    def is_here(self, url: str, revision: str) -> bool:
        """A repository or a revision that only a cluster's Secret names is taken to be this, if its paths fit."""
        return bool(OF_CLUSTER.fullmatch(url)) or (address_of(url) in self._addresses and self._stands_for(revision))

    def deploys(self, application: Manifest) -> bool:
        """Whether any of its sources is the working tree."""
        return any(self.is_here(url, revision) for url, revision, _ in _asked_by(application))

    def tree_of(self, url: str, revision: str) -> Checkout:
        """The working tree, or a clone at that revision."""
        if self.is_here(url, revision):
            return self._checkout
        if clone := self._clones.at(url, revision):
            return clone
        shown = public_url(url)
        if address_of(url) not in self._addresses:
            raise NotInspected(
                f"It reads another repository, {shown}. Import with {checkout_flag(url)} or --pull-charts, "
                f"or with --own-source {shown} if that is this one."
            )
        raise NotInspected(
            f"It reads the revision {revision}. Import with {checkout_flag(url)} or --pull-charts, "
            f"or with --branch {revision} if this checkout stands for that."
        )


def without_clones(objects: list[Applied], clones: Clones) -> list[Applied]:
    """No fact or finding may cite a file of another repository as if it were here."""

    def is_here(each: object) -> bool:
        return not isinstance(each, Path) or not clones.edge_of(each)

    return [
        each
        if all(map(is_here, (each.file, *each.inputs)))
        else replace(each, file=each.file if is_here(each.file) else None, inputs=list(filter(is_here, each.inputs)))
        for each in objects
    ]


def _asked_by(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    """Each path, after its repository and revision."""
    is_set = manifest.kind == "ApplicationSet"
    sources = sources_of(Manifest(manifest.spec.at("template").data or {}) if is_set else manifest)
    files = [name for source in sources for name in source.texts("helm", "valueFiles")]
    for source in (source for source in sources if not source.text("chart")):
        start = re.compile(rf"\${re.escape(source.text('ref'))}/")
        paths = [source.text("path"), *(start.sub("", name, count=1) for name in files if start.match(name))]
        yield from ((source.text("repoURL"), source.text("targetRevision"), path) for path in paths)
    for git in (each.at("git") for generator in manifest.spec.each("generators") for each in within(generator)):
        rules = (rule for rule in git.each("directories") + git.each("files") if not rule.flag("exclude"))
        yield from ((git.text("repoURL"), git.text("revision"), rule.text("path")) for rule in rules)
