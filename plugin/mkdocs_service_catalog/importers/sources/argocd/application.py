"""Renders one Application's sources, as Argo CD's repository server would."""

import os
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
from ...found import feed
from ...manifest import Manifest
from ...render.boundary import Boundary, NotInspected
from ...render.values import Inputs, values_in
from ...render.workshop import Workshop
from ..folders import Folders, Part, Settings
from ..patterns import alternatives
from ..releases import Installed
from .helm import HelmValues
from .kustomize import edited, remote_patches, spec_of
from .own import Own
from .source import expanded, is_synced, kube_version_in, patched, sources_of, tool_for, unfollowed


@dataclass
class Synced:
    installed: Installed = field(default_factory=Installed)
    folders: list[str] = field(default_factory=list)
    faults: list[Diagnostic] = field(default_factory=list)
    """In files that Argo CD cannot read either."""
    is_broken: bool = False
    """Argo CD could not render it either."""


class Renderer:
    def __init__(self, application: Manifest, name: str, file: Path | None, own: Own, tools: Workshop) -> None:
        """`name` is what Argo CD calls it, which has its namespace in front where that is not Argo CD's own."""
        self._application, self._name, self._file, self._own, self._tools = application, name, file, own, tools
        self._root = tools.checkout.root
        self._boundary, self._folders = Boundary(tools.checkout.edge), Folders(self._root, tools)
        self._namespace = application.spec.text("destination", "namespace")
        self._synced = Synced()

    def render(self) -> Synced:
        installed = self._synced.installed
        installed.caveats += unfollowed(self._application.spec, "spec")
        for source in sources_of(self._application):
            try:
                self._render(source)
            except NotInspected as problem:
                installed.problem = installed.problem or str(problem)
                self._synced.is_broken |= problem.broken
            except InputError as error:
                self._synced.faults += error.diagnostics
        # Of two sources with the same object, the later wins.
        objects = {(*a.manifest.identity, a.from_values and id(a)): a for a in installed.applied}.values()
        installed.applied = [each for each in objects if is_synced(each.manifest)]
        installed.watched += [each.manifest for each in objects if not is_synced(each.manifest)]
        installed.caveats = list(dict.fromkeys(installed.caveats))
        return self._synced

    def _render(self, source: Tree) -> None:
        url, path = source.text("repoURL"), source.text("path")
        is_artifact = url.startswith("oci://") and not source.text("chart")
        if is_artifact and (path.strip("./") or any(map(source.has, ("kustomize", "directory", "plugin")))):
            raise NotInspected(f"It reads the OCI artifact {public_url(url)}.")
        if source.text("chart") or is_artifact:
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
        source = self._overridden(source, folder)
        tool = tool_for(source, folder)
        if tool == "plugin":
            raise NotInspected(f"The plugin {source.text('plugin', 'name') or 'that it names'} makes its manifests.")
        if tool == "directory":
            self._directory(source.at("directory"), folder)
        elif tool == "helm":
            inputs, unread = self._inputs(source, folder)
            if unread:
                raise NotInspected(f"It takes values from {unread[0]}, which is not in this repository.")
            self._take(self._folders.install(folder, self._settings(source, inputs)))
        else:
            self._kustomization(source, folder)

    def _overridden(self, source: Tree, folder: Path) -> Tree:
        """By the folder's own files, which cannot change where the source is."""
        for file in (folder / ".argocd-source.yaml", folder / f".argocd-source-{self._name}.yaml"):
            if self._boundary.has(file) and file.is_file():
                held = values_in(file.name, self._boundary.content(file))
                patch = {key: held[key] for key in held if key not in ("repoURL", "path", "targetRevision", "chart")}
                self._synced.installed.caveats += unfollowed(Tree(patch), "source", "source.")
                source = Tree(patched(source.data, patch))
        return source

    def _kustomization(self, source: Tree, folder: Path) -> None:
        overrides, fill = source.at("kustomize"), partial(self._filled, source)
        unread = [public_url(url) for url in remote_patches(overrides, folder)]
        self._synced.installed.caveats += [f"Its remote patch {url} was not read." for url in unread]
        settings = Settings(
            self._namespace,
            inputs=Inputs(kube_version=kube_version_in(overrides), api_versions=tuple(overrides.texts("apiVersions"))),
            overrides=spec_of(overrides, folder, self._boundary, fill),
            edit=partial(edited, overrides=overrides, fill=fill) if overrides.mapping() else None,
        )
        self._take(self._folders.render(folder, settings))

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
            is_read = settings.flag("disableExtensionFilter") or name.endswith((".yaml", ".yml", ".json", ".jsonnet"))
            if is_within and is_chosen and is_read:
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
                archive, settings = self._tools.helm.pull(url, chart, version), self._remote_settings(source)
                rendered = self._tools.helm.render(settings.install_of(archive, self._tools.checkout.edge))
                installed = Installed.of(rendered, settings.release, settings.namespace, self._file)
                feed(installed.applied, *settings.inputs.paths)
                self._synced.installed.add(installed)
                return
            except NotInspected as problem:
                self._synced.installed.problem = str(problem)
        self._from_values(source, chart, version)

    def _from_values(self, source: Tree, chart: str, version: str) -> None:
        settings = self._remote_settings(source)
        namespace, values = settings.release_namespace or settings.namespace, Tree(settings.inputs.read())
        objects = list(read_from_values(Release(settings.release, namespace, chart, version, values), self._file))
        feed(objects, *settings.inputs.paths)
        self._synced.installed.applied += objects

    def _remote_settings(self, source: Tree) -> Settings:
        inputs, unread = self._inputs(source, None)
        self._synced.installed.caveats += [f"It also takes values from {name}, which were not read." for name in unread]
        return self._settings(source, inputs)

    def _inputs(self, source: Tree, folder: Path | None) -> tuple[Inputs, list[str]]:
        references = {
            each.text("ref"): self._own.problem_with(each.text("repoURL"), each.text("targetRevision"))
            for each in sources_of(self._application)
        }
        reader = HelmValues(self._tools.checkout.edge, folder, references, partial(self._filled, source))
        return reader.of(source.at("helm")), reader.unread

    def _settings(self, source: Tree, inputs: Inputs) -> Settings:
        release = source.text("helm", "releaseName") or self._application.name
        return Settings(self._namespace, release, inputs, release_namespace=source.text("helm", "namespace"))

    def _filled(self, source: Tree, text: str) -> str:
        return expanded(text, self._name, self._application, source)
