"""Renders one Application's sources, as Argo CD's repository server would."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from ....diagnostics import Diagnostic, InputError
from ....model.secrets import public_url
from ....model.tree import Tree
from ...extract.values.objects import read_from_values
from ...extract.values.release import Release
from ...manifest import Manifest
from ...render.boundary import Boundary, NotInspected, kustomization_in
from ...render.charts import is_chart
from ...render.helm import Install
from ...render.values import Inputs, KeyPath, merged, values_in
from ...render.workshop import Workshop
from ..folders import Folders, Part, Settings
from ..patterns import alternatives
from ..releases import Installed
from .helm import HelmValues
from .kustomize import edited, remote_patches, spec_of
from .own import Own


@dataclass
class Synced:
    installed: Installed = field(default_factory=Installed)
    folders: list[str] = field(default_factory=list)
    faults: list[Diagnostic] = field(default_factory=list)
    """In files that Argo CD cannot read either."""
    is_broken: bool = False
    """Argo CD could not render it either."""


def sources_of(application: Manifest) -> list[Tree]:
    return application.spec.each("sources") or [application.spec.at("source")]


class Renderer:
    def __init__(self, application: Manifest, file: Path | None, own: Own, tools: Workshop) -> None:
        self._application, self._file, self._own, self._tools = application, file, own, tools
        self._root = tools.checkout.root
        self._boundary, self._folders = Boundary(tools.checkout.edge), Folders(self._root, tools)
        self._namespace = application.spec.text("destination", "namespace")
        self._synced = Synced()
        self._at: KeyPath = ()
        """The place in the Application of the source that is being rendered."""

    def render(self) -> Synced:
        installed = self._synced.installed
        for number, source in enumerate(sources_of(self._application)):
            self._at = ("spec", "sources", number) if self._application.spec.each("sources") else ("spec", "source")
            try:
                self._render(source)
            except NotInspected as problem:
                installed.problem = installed.problem or str(problem)
                self._synced.is_broken |= problem.broken
            except InputError as error:
                self._synced.faults += error.diagnostics
        # Of two sources with the same object, the later wins.
        installed.applied = list(
            {(*a.manifest.identity, a.from_values and id(a)): a for a in installed.applied}.values()
        )
        return self._synced

    def _render(self, source: Tree) -> None:
        url, path = source.text("repoURL"), source.text("path")
        if source.text("chart") or url.startswith("oci://"):
            self._remote_chart(source)
        elif not url:
            raise NotInspected("It names no source with a repoURL.")
        elif path or not source.text("ref"):
            if (problem := self._own.problem_with(url, source.text("targetRevision"))) and source.has("helm"):
                self._from_values(source, path.rstrip("/").rpartition("/")[2], "")
            if problem:
                raise NotInspected(problem)
            self._folder(source, self._boundary.inside(self._root / path.lstrip("/")))

    def _folder(self, source: Tree, folder: Path) -> None:
        if not folder.is_dir():
            raise NotInspected(f"Its path {source.text('path')} is not a folder of the repository.", broken=True)
        self._synced.folders.append(folder.relative_to(self._root).as_posix())
        files = (folder / name for name in (".argocd-source.yaml", f".argocd-source-{self._application.name}.yaml"))
        held = (values_in(file.name, self._boundary.content(file)) for file in files if self._boundary.has(file))
        source = Tree(merged([source.data, *held]))
        if source.has("plugin"):
            raise NotInspected(f"The plugin {source.text('plugin', 'name') or 'that it names'} makes its manifests.")
        is_plain = source.flag("directory", "recurse") or source.text("directory", "include") + source.text(
            "directory", "exclude"
        )
        if is_plain or not (is_chart(folder) or kustomization_in(folder)):
            self._directory(source.at("directory"), folder)
        elif is_chart(folder) and not (source.get("kustomize") and kustomization_in(folder)):
            values, unread = self._values(source, folder)
            if unread:
                raise NotInspected(f"It takes values from {unread[0]}, which is not in this repository.")
            self._take(self._folders.install(folder, self._settings(source, values)))
        else:
            overrides = source.at("kustomize")
            spec = spec_of(overrides, folder, self._boundary, self._filled)
            unread = [public_url(url) for url in remote_patches(overrides, folder)]
            self._synced.installed.caveats += [f"Its remote patch {url} was not read." for url in unread]
            edit = partial(edited, overrides=overrides) if overrides.mapping() else None
            self._take(self._folders.render(folder, Settings(self._namespace, overrides=spec, edit=edit)))

    def _take(self, part: Part) -> None:
        self._synced.installed.add(part.installed)
        self._synced.faults += part.diagnostics
        self._synced.is_broken |= part.is_broken

    def _directory(self, settings: Tree, folder: Path) -> None:
        for file in self._files_in(settings, folder):
            content = self._boundary.content(file)
            if b"+argocd:skip-file-rendering" in content:
                continue
            part = Part(file) if file.suffix == ".jsonnet" else self._folders.render(file, Settings(self._namespace))
            if file.suffix == ".jsonnet" or (part.diagnostics and b"{{" in content):
                kind = "Jsonnet" if file.suffix == ".jsonnet" else "a template"
                part = Part(file, Installed(problem=f"{file.name} is {kind}, which an import does not run."))
            self._take(part)

    def _files_in(self, settings: Tree, folder: Path) -> Iterator[Path]:
        patterns = {key: alternatives(settings.text(key)) for key in ("include", "exclude")}

        def matches(name: str, key: str) -> bool:
            return any(fnmatchcase(name, pattern) for pattern in patterns[key])

        start = f"{folder.relative_to(self._root).as_posix()}/".removeprefix("./")
        for name in (path[len(start) :] for path in self._tools.checkout.files if path.startswith(start)):
            is_within = settings.flag("recurse") or "/" not in name
            is_chosen = (not settings.text("include") or matches(name, "include")) and not matches(name, "exclude")
            if is_within and is_chosen and name.endswith((".yaml", ".yml", ".json", ".jsonnet")):
                held = filter(self._boundary.has, [folder / name])
                yield from filter(os.path.isfile, map(self._boundary.inside, held))

    def _remote_chart(self, source: Tree) -> None:
        url, chart, version = source.text("repoURL").rstrip("/"), source.text("chart"), source.text("targetRevision")
        if not chart:
            url, _, chart = url.rpartition("/")
        url = url if "://" in url else f"oci://{url}"
        self._synced.installed.charts.append({"chart": chart, "chart_version": version, "repo_url": public_url(url)})
        if self._tools.helm.may_pull:
            try:
                archive, values = self._tools.helm.pull(url, chart, version), self._remote_values(source)
                settings = self._settings(source, values)
                install = Install(archive, self._tools.checkout.edge, settings.release, settings.namespace, values)
                rendered = self._tools.helm.render(install)
                self._synced.installed.add(Installed.of(rendered, settings.release, settings.namespace, self._file))
                return
            except NotInspected as problem:
                self._synced.installed.problem = str(problem)
        self._from_values(source, chart, version)

    def _from_values(self, source: Tree, chart: str, version: str) -> None:
        settings = self._settings(source, self._remote_values(source))
        release = Release(settings.release, settings.namespace, chart, version, Tree(settings.inputs.read()))
        self._synced.installed.applied += read_from_values(release, self._file)

    def _remote_values(self, source: Tree) -> Inputs:
        values, unread = self._values(source, None)
        self._synced.installed.caveats += [f"It also takes values from {name}, which were not read." for name in unread]
        return values

    def _values(self, source: Tree, folder: Path | None) -> tuple[Inputs, list[str]]:
        references = {
            each.text("ref"): self._own.problem_with(each.text("repoURL"), each.text("targetRevision"))
            for each in sources_of(self._application)
        }
        reader = HelmValues(self._tools.checkout.edge, folder, references, self._filled)
        return reader.of(source.at("helm"), (*self._at, "helm")), reader.unread

    def _settings(self, source: Tree, values: Inputs) -> Settings:
        namespace = source.text("helm", "namespace") or self._namespace
        return Settings(namespace, source.text("helm", "releaseName") or self._application.name, values)

    def _filled(self, text: str) -> str:
        """With Argo CD's build environment. The revision changes with each commit, and stays a variable."""
        known = {
            "NAME": self._application.name,
            "NAMESPACE": self._namespace,
            "PROJECT_NAME": self._application.spec.text("project"),
        }
        pattern = r"\$\{ARGOCD_APP_(\w+)\}|\$ARGOCD_APP_(\w+)"
        return re.sub(
            pattern, lambda name: known.get(name[1] or name[2], f"${{ARGOCD_APP_{name[1] or name[2]}}}"), text
        )
