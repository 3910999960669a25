"""What an Application's source gives Helm and kustomize.

No plugin is ever run: its source is read as the kustomization, chart or folder that it amounts to.
"""

import glob
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ....loading.catalog_file import typed
from ....loading.edge import Edge
from ....model.rules import PluginRule
from ....model.secrets import public_url
from ....model.tree import Tree, with_leaves
from ...imported import is_field_name
from ...manifest import Manifest
from ...render.boundary import Boundary, NotInspected
from ...render.overlay import with_named
from ...render.references import is_address
from ...render.values import Flag, Inputs, ValuesFile, values_in
from ..paths import alternatives
from ..releases import values_file
from .source import kube_version_in, tools_fitting

_ENCRYPTED = re.compile(r"(?:secrets?|sops)(?P<way>\+[\w-]+)?://(?P<rest>.*)", re.DOTALL)
"""The schemes of the helm-secrets plugin."""
_UNKNOWN = "${FROM_SECRET}"
_IMAGE = re.compile(r"(?:(?P<name>[^=]+)=)?(?P<newName>.*?)(?::(?P<newTag>[^:/@]+))?(?:@(?P<digest>.*))?")
_OTHER_TOOLS = ("helmfile.*", "jsonnetfile.json", "*.jsonnet", "cue.mod", "kcl.mod", "cdk8s.yaml", "Kptfile")
_ONLY_FILLS_IN = re.compile(r"(?:argocd-)?(?:vault(?:-plugin)?|avp|secret-replacer)(?:-v?[\d.]+)?")
_OF_THE_VAULT = re.compile(r"(?:AVP|VAULT)_\w+", re.IGNORECASE)
_KINDS = {"kustomize": "a plain kustomization", "helm": "a plain chart", "directory": "plain manifests"}
_OPTIONS = ("-f", "--values", "--set", "--set-string", "-n", "--namespace")


class HelmValues:
    """In rising precedence: `valueFiles`, then `valuesObject` or else `values`, then `parameters`."""

    def __init__(
        self, edge: Edge, folder: Path | None, references: Callable[[str], Edge | None], fill: Callable[[str], str]
    ) -> None:
        """`references` gives the repository of a `ref`, or None for no `ref`. `folder` is None for a remote chart."""
        self._edge, self._folder, self._references, self._fill = edge, folder, references, fill
        self.unread: list[tuple[str, str]] = []
        """The names of files, each with why."""
        self.caveats: list[str] = []
        self.watched: list[Manifest] = []
        """For each encrypted file, what changes with any of its values, so that `diff` sees that."""

    def of(self, helm: Tree) -> Inputs:
        may_lack = helm.flag("ignoreMissingValueFiles")
        listed = [(name, list(self._layers(name, may_lack))) for name in helm.texts("valueFiles")]
        # A file that is named outright keeps its place, whatever pattern also matches it.
        named = {file for name, files in listed if not glob.has_magic(name) for file in files}
        files = (file for name, files in listed for file in files if not (glob.has_magic(name) and file in named))
        layers = list(dict.fromkeys(files))
        if helm.has("valuesObject"):
            layers.append(ValuesFile.inline(helm.get("valuesObject")))
        elif helm.text("values"):
            layers.append(ValuesFile.inline(helm.text("values")))
        return Inputs(
            tuple(layers),
            # Of two of a kind with one name, only the later reaches Helm.
            tuple({(flag.kind, flag.key): flag for flag in self._flags(helm)}.values()),
            kube_version_in(helm),
            tuple(helm.texts("apiVersions")),
            with_crds=not helm.flag("skipCrds"),
            with_tests=not helm.flag("skipTests"),
            has_unknowns=bool(self.caveats),
        )

    def _flags(self, helm: Tree) -> Iterator[Flag]:
        for each in helm.each("parameters"):
            text = self._fill(each.text("value"))
            if not (text.startswith("{") and text.endswith("}")):
                text = re.sub(r"(?<!\\),", r"\\,", text)
            yield Flag("set-string" if each.flag("forceString") else "set", each.text("name"), text)
        for each in helm.each("fileParameters"):
            for file in self._files(each.text("path"), may_lack=False):
                yield Flag("set-file", each.text("name"), file.content.decode(errors="replace"), file.file)

    def _layers(self, name: str, may_lack: bool) -> Iterator[ValuesFile]:
        if not (encrypted := _ENCRYPTED.fullmatch(name)):
            # A wrapper around helm decrypts any file of SOPS, with no scheme.
            for file in self._files(name, may_lack):
                values = values_in(file.name, file.content) if b"ENC[" in file.content else {}
                yield from self._sealed(file, values) if "sops" in values else [file]
            return
        # Before a `?` stands the key to decrypt with. One that comes first says that the file may be missing.
        path = "" if encrypted["way"] == "+literal" else encrypted["rest"].rpartition("?")[2]
        held = None
        with suppress(NotInspected):
            files = list(self._files(path, may_lack=True, is_needed=False)) if path else []
            held = [(file, values_in(file.name, file.content)) for file in files]
        if not held:
            self.caveats.append(
                "It also takes encrypted values, which were not read. They may change any of its settings."
            )
        for file, values in held or ():
            yield from self._sealed(file, values)

    def _sealed(self, file: ValuesFile, values: dict[str, Any]) -> Iterator[ValuesFile]:
        """SOPS leaves a file's keys in the clear, so Git shows which values are unknown."""
        if encrypted := {key: value for key, value in values.items() if key != "sops"}:
            # SOPS encrypts no empty value.
            unknown = with_leaves(encrypted, lambda leaf: leaf if leaf in (None, "") else _UNKNOWN)
            self.caveats.append(f"What {file.name} sets is encrypted, and unknown.")
            seal = {"mac": Tree(values).text("sops", "mac")}
            self.watched.append(Manifest({"kind": "EncryptedValues", "metadata": {"name": file.name}, "spec": seal}))
            yield replace(ValuesFile.inline(unknown), name=file.name)

    def _files(self, name: str, may_lack: bool, *, is_needed: bool = True) -> Iterator[ValuesFile]:
        reference, edge = re.match(r"\$([\w-]+)/", name), self._edge
        try:
            other = self._references(reference[1]) if reference else None
        except NotInspected as problem:
            self.unread += [(public_url(name), str(problem))] if is_needed else []
            return
        if reference and other:
            edge, start, name = other, other.top, name[reference.end() :]
        elif self._folder and "://" not in name:
            start = edge.top if name.startswith("/") else self._folder
        else:
            self.unread += [(public_url(name), "")] if is_needed and name != "values.yaml" else []
            return
        path, boundary = self._fill(name).lstrip("/"), Boundary(edge)
        (boundary.has if may_lack else boundary.inside)(start / path)
        matches = _matches(path, start) if glob.has_magic(path) else [path]
        files = [file for match in matches if (file := values_file(boundary, start / match))]
        if not files and not may_lack:
            raise NotInspected(f"Its values file {name} does not exist.", broken=True)
        yield from files


def _matches(pattern: str, start: Path) -> list[str]:
    """A folder's files come before those of its subfolders."""
    found = (
        glob.glob(each.replace("[^", "[!"), root_dir=start, recursive=True, include_hidden=True)
        for each in alternatives(pattern)
    )
    return sorted({name for names in found for name in names}, key=lambda name: (Path(name).parent.parts, name))


def spec_of(overrides: Tree, folder: Path, boundary: Boundary, fill: Callable[[str], str]) -> Tree:
    """Those that Flux has too, by Flux's names."""
    earlier = {image.text("name"): image for image in boundary.settings_of(folder).each("images")}
    patches = []
    for patch in (patch for patch in overrides.each("patches") if not is_address(patch.text("path"), folder)):
        text = patch.text("patch") or boundary.content(folder / patch.text("path")).decode(errors="replace")
        patches.append({"patch": text, "target": patch.get("target")})
    spec = {key: overrides.get(key) for key in ("namePrefix", "nameSuffix", "components", "ignoreMissingComponents")}
    images = [_image(fill(text), earlier) for text in overrides.texts("images")]
    return Tree(spec | {"targetNamespace": overrides.text("namespace"), "images": images, "patches": patches})


def _image(text: str, earlier: dict[str, Tree]) -> dict[str, str]:
    """As `kustomize edit set image` reads it, where `*` keeps what was set."""
    match = _IMAGE.fullmatch(text.strip().partition("\n")[0])
    parts = {key: value for key, value in match.groupdict().items() if value} if match else {}
    if "name" not in parts:
        parts["name"] = parts.pop("newName", "")
    old = earlier.get(parts["name"], Tree({}))
    return {key: kept for key, value in parts.items() if (kept := old.text(key) if value == "*" else value)}


def edited(settings: dict[str, Any], overrides: Tree, fill: Callable[[str], str]) -> dict[str, Any]:
    """With those that only Argo CD has."""
    counts = ((each.text("name"), each.text("count")) for each in overrides.each("replicas"))
    replicas = [{"name": name, "count": int(count)} for name, count in counts if count.isdecimal()]
    settings = with_named(settings, "replicas", replicas)
    for key, force in (("commonLabels", "forceCommonLabels"), ("commonAnnotations", "forceCommonAnnotations")):
        is_apart = key == "commonLabels" and overrides.flag("labelWithoutSelector")
        if overrides.mapping(key).keys() & Tree(settings).mapping(key) and not (is_apart or overrides.flag(force)):
            raise NotInspected(f"Its {key} repeat one of its kustomization's, which needs {force}.", broken=True)
    if labels := {name: fill(value) for name, value in overrides.mapping("commonLabels").items()}:
        if not overrides.flag("labelWithoutSelector"):
            own = Tree(settings).mapping("commonLabels")
            settings["commonLabels"] = {name: value for name, value in own.items() if name not in labels}
        reach = {
            "includeSelectors": not overrides.flag("labelWithoutSelector"),
            "includeTemplates": overrides.flag("labelIncludeTemplates"),
        }
        settings["labels"] = [*(each.data for each in Tree(settings).each("labels")), {"pairs": labels, **reach}]
    if annotations := overrides.mapping("commonAnnotations"):
        if overrides.flag("commonAnnotationsEnvsubst"):
            annotations = {name: fill(value) for name, value in annotations.items()}
        settings["commonAnnotations"] = typed(Tree(settings).mapping("commonAnnotations") | annotations)
    return settings


@dataclass
class Plain:
    """What a plugin's source is read as."""

    tool: str
    name: str
    helm: dict[str, Any] = field(default_factory=lambda: {"valueFiles": [], "parameters": []})
    """What the plugin's settings would be as an Application's own."""
    unfollowed: list[str] = field(default_factory=list)
    """The names of its other settings."""

    @property
    def caveats(self) -> Iterator[str]:
        yield (
            f"The plugin {self.name or 'that Argo CD finds for it'} makes its manifests, and was not run. Its folder "
            f"was read as {_KINDS[self.tool]}, without what the plugin fills in or changes."
        )
        if self.unfollowed:
            shown = (
                name if all(map(is_field_name, re.split("[-_]", name))) else "a setting" for name in self.unfollowed
            )
            yield f"Its plugin is given {', '.join(dict.fromkeys(shown))}, which the import does not follow."


def plain_form(plugin: Tree, folder: Path, rules: list[PluginRule]) -> Plain | None:
    name = plugin.text("name")
    if rule := next((rule for rule in rules if fnmatchcase(name, rule.name)), None):
        rule.mark_used()
    held = tools_fitting(folder)
    tool = rule.tool if rule else _likely_tool(name, folder, held)
    if tool not in held:
        return None
    plain = Plain(tool, name)
    for key, text in _settings_of(plugin):
        if text and not _OF_THE_VAULT.fullmatch(key) and not (tool == "helm" and _take(plain.helm, key, text)):
            plain.unfollowed.append(key)
    return plain


def is_for_another_tool(folder: Path) -> bool:
    return any(any(folder.glob(pattern)) for pattern in _OTHER_TOOLS)


def _likely_tool(name: str, folder: Path, held: list[str]) -> str:
    """Beside a chart, a kustomization usually patches what the chart renders to, and cannot be built alone."""
    if is_for_another_tool(folder):
        return ""
    if "helm" in held or "kustomize" in held:
        return "helm" if "helm" in held else "kustomize"
    return "directory" if _ONLY_FILLS_IN.fullmatch(name) else ""


def _settings_of(plugin: Tree) -> Iterator[tuple[str, str]]:
    yield from ((each.text("name"), each.text("value").strip()) for each in plugin.each("env"))
    for each in plugin.each("parameters"):
        pairs = (word for key, text in each.mapping("map").items() for word in ("--set", f"{key}={text}"))
        yield each.text("name"), each.text("string").strip() or shlex.join([*each.texts("array"), *pairs])


def _take(helm: dict[str, Any], key: str, text: str) -> bool:
    """Plugins name their settings freely, so one is known by what it holds: Helm's options, values, or their files."""
    words = key.lower()
    if "release" in words and re.fullmatch(r"[\w.${}-]+", text):
        helm["releaseName"] = text
    elif text.startswith("-") and not text.startswith("---"):
        return _take_options(helm, text)
    elif "values" in words and all(name.endswith((".yaml", ".yml")) for name in re.split(r"[\s,;]+", text)):
        helm["valueFiles"] += re.split(r"[\s,;]+", text)
    elif "values" in words and re.search(r":(?:\s|$)", text) and "values" not in helm:
        helm["values"] = text
    else:
        return False
    return True


def _take_options(helm: dict[str, Any], text: str) -> bool:
    try:
        words = iter(shlex.split(text))
    except ValueError:
        return False
    is_whole = True
    for word in words:
        option, _, value = word.partition("=")
        value = value or (next(words, "") if option in _OPTIONS else "")
        if option in ("-f", "--values"):
            helm["valueFiles"] += value.split(",")
        elif option in ("-n", "--namespace"):
            helm["namespace"] = value
        elif option in ("--set", "--set-string"):
            pairs = (pair.partition("=") for pair in re.split(r",(?=[\w.\[\]-]+=)", value))
            is_text = str(option == "--set-string")
            helm["parameters"] += [{"name": name, "value": text, "forceString": is_text} for name, _, text in pairs]
        else:
            is_whole &= option == "--include-crds"
    return is_whole
