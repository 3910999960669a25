"""Reads a plugin's source as the kustomization, chart or folder that it amounts to. No plugin is ever run."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ....model.rules import PluginRule
from ....model.tree import Tree
from ...imported import is_field_name
from .source import tools_fitting

_OTHER_TOOLS = ("helmfile.*", "jsonnetfile.json", "*.jsonnet", "cue.mod", "kcl.mod", "cdk8s.yaml", "Kptfile")
_ONLY_FILLS_IN = re.compile(r"(?:argocd-)?(?:vault(?:-plugin)?|avp|secret-replacer)(?:-v?[\d.]+)?")
_OF_THE_VAULT = re.compile(r"(?:AVP|VAULT)_\w+", re.IGNORECASE)
_KINDS = {"kustomize": "a plain kustomization", "helm": "a plain chart", "directory": "plain manifests"}
_OPTIONS = ("-f", "--values", "--set", "--set-string", "-n", "--namespace")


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
