"""Reads Helm values and custom resources by the keys that most of them share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from ...model.tree import Tree
from .meanings import IMAGE, Key, Keys, Section, sections_in, usual_meaning

NOT_THE_WORKLOAD = re.compile(
    r"(?i:.*(?:annotations|labels|dashboards?|monitors?|affinity|tolerations|nodeselector|securitycontext|policy"
    r"|policies|rules|relabelings))|tests?|rbac|extra(?:Objects|Manifests|Deploy|Resources)"
)
_AUXILIARY = re.compile(
    r"(?i:(?:extra|additional)\w*containers?|\w*sidecar\w*|metrics|exporter|volumePermissions|\w*reloader|kubectl|hooks?)"
)
_ENV_FROM = re.compile(r"envFrom|(?:extra|additional)EnvFrom")
_STORAGE = re.compile(
    r"(?i:.*(?:persistence|persistentVolume(?:Claim)?|storage(?:Spec)?|claim(?:Templates?|Spec)?|pvc))"
)
_SECRET = re.compile(r"existing\w*Secret(?:Name)?|\w*[sS]ecretName|extraEnvVarsSecret|envFromSecret")
_SECRET_REFERENCE = re.compile(r"\w*[sS]ecret(?:Key)?Ref|existingSecret")
_CONFIG_MAP = re.compile(r"existingConfig[mM]ap(?:Name)?|extraEnvVarsCM")
_NAME = re.compile(r"[a-z0-9$][\w.${}-]*")
_QUANTITY = re.compile(r"\d+(?:\.\d+)?(?:m|[kKMGT]i?)?")
_SIZE = re.compile(r"\d+(?:\.\d+)?[KMGTP]i?")


@dataclass(frozen=True, eq=False)
class Settings:
    """A chart's values, or the spec of a custom resource."""

    tree: Tree
    names: tuple[str, ...] = ()
    """Those of the release and of its chart."""
    stated: dict[str, list[Key]] = field(default_factory=dict)
    """The keys that the user's rules name, by fact."""

    @cached_property
    def sections(self) -> list[Section]:
        """Those that may describe what runs, outer ones first."""
        found = list(sections_in(self.tree, skip=NOT_THE_WORKLOAD))
        known = {id(tree.data) for _, tree in found}
        named = {id(key.holder.data): (key.path[:-1], key.holder) for keys in self.stated.values() for key in keys}
        return found + [section for identity, section in named.items() if identity not in known]

    def keys(self, fact: str, section: Section) -> list[Key]:
        """Where a rule has found a fact, no convention looks for it."""
        keys, tree = section
        if fact in self.stated:
            return [key for key in self.stated[fact] if key.holder.data is tree.data]
        names = _usual_keys(keys, tuple(tree.data)).get(fact, ()) if tree.data else ()
        return [Key((*keys, name), tree) for name in names]

    def image(self, section: Section) -> tuple[str, str]:
        """The image, or the tag alone where the chart names the image."""
        keys, tree = section
        is_ruled = "image" in self.stated
        named = next((key for key in self.keys("image", section) if key.text or key.value.has()), None)
        tag, registry = self._tag(section), self.tree.text("global", "imageRegistry")
        if not is_ruled and (keys[-1:] == ("image",) or is_in_variables(keys)):
            return "", ""
        if named and named.value.has():
            winner = tag if "tag" in self.stated else named.value.text("tag") or tag
            return _image(named.value, named.value.text("name"), registry, winner)
        if named:
            parts = {"tag": tree.text("tag"), "registry": tree.text("registry") if keys[-1:] == ("image",) else ""}
            return _image(Tree(parts), named.text, "", tag)
        if not is_ruled and "image" in "".join(keys[-2:]).lower():
            return _image(tree, "", registry, tag)
        is_repository = tree.text("tag") and re.fullmatch(r"[\w.:-]+(?:/[\w.-]+)+", tree.text("repository"))
        return _image(tree if is_repository and not is_ruled else Tree({}), "", "", tag)

    def _tag(self, section: Section) -> str:
        if self._tagged:
            return self.stated["tag"][0].text if section[1].data is self._tagged.data else ""
        return next((key.text for key in self.keys("tag", section)), "")

    @cached_property
    def _tagged(self) -> Tree | None:
        """A rule's only tag that stands beside no image is for the first."""
        if len(tags := self.stated.get("tag", [])) != 1:
            return None
        sections = (section for section in self.sections if not is_auxiliary(section[0]))
        holders = [section[1] for section in sections if self.keys("image", section)]
        return holders[0] if holders and not any(each.data is tags[0].holder.data for each in holders) else None


@lru_cache(maxsize=5_000)
def _usual_keys(keys: Keys, names: Keys) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in () if is_in_variables(keys) else names:
        found.setdefault(usual_meaning((*keys, name)), []).append(name)
    return found


@lru_cache(maxsize=20_000)
def is_in_variables(keys: Keys) -> bool:
    return any(usual_meaning(keys[:size]) == "variables" for size in range(1, len(keys) + 1))


def _is_init(keys: Keys) -> bool:
    return "init" in "".join(keys[-2:]).lower()


def is_auxiliary(keys: Keys) -> bool:
    return _is_init(keys) or any(map(_AUXILIARY.fullmatch, keys))


def pod_of(settings: Settings, sections: list[Section]) -> Tree:
    """The pod that the sections describe, with `claims`, `secrets` and `configMaps` beside Kubernetes' own keys."""
    pod: dict[str, list[Any]] = {
        key: [] for key in "containers initContainers volumes claims secrets configMaps".split()
    }
    for keys, tree in sections:
        if container := _container(settings, (keys, tree)):
            pod["initContainers" if _is_init(keys) else "containers"].append(container)
        if keys and re.fullmatch(r"(?:extra|additional)?[vV]olumes", keys[-1]):
            pod["volumes"].append(tree.data)
        if any(map(_STORAGE.fullmatch, keys)) or tree.text("storageClass") or tree.text("storageClassName"):
            _add_storage(pod, keys, tree)
        names = tree.mapping()
        pod["secrets"] += [name for key, name in names.items() if _SECRET.fullmatch(key) and "tls" not in keys]
        pod["secrets"] += [tree.text("name")] if keys and _SECRET_REFERENCE.fullmatch(keys[-1]) else []
        pod["configMaps"] += [name for key, name in names.items() if _CONFIG_MAP.fullmatch(key)]
    return Tree(pod | {key: list(filter(_NAME.fullmatch, pod[key])) for key in ("secrets", "configMaps")})


def _container(settings: Settings, section: Section) -> dict[str, Any]:
    keys, tree = section
    if is_in_variables(keys) and not settings.stated:
        return {}
    image, tag = settings.image(section)
    found = {
        "image": image,
        "tag": tag,
        "env": [variable for key in settings.keys("variables", section) for variable in _variables(key)],
        "envFrom": [item.data for key in tree.data if _ENV_FROM.fullmatch(key) for item in tree.each(key)],
        "resources": {key: amounts for key in ("requests", "limits") if (amounts := _amounts(tree, key))},
    }
    if not any(found.values()):
        return {}
    name = tree.text("name") if keys and keys[-1].lower().endswith(("containers", "sidecars")) else ""
    name = name if _NAME.fullmatch(name) else ".".join(keys)
    # A container without a name is the application's own.
    is_own = image and len(settings.stated.get("image", ())) == 1
    passed = {key: tree.get(key) for key in ("ports", "volumeMounts", "livenessProbe", "readinessProbe")}
    return {"name": "" if is_own else name, "auxiliary": str(is_auxiliary(keys) and not is_own), **found, **passed}


def _variables(key: Key) -> Iterator[dict[str, Any]]:
    for variable in variables_of(key.value):
        is_hidden = key.is_private and "valueFrom" not in variable
        yield {"name": variable["name"], "valueFrom": {"given": "its values"}} if is_hidden else variable


def _amounts(tree: Tree, key: str) -> dict[str, str]:
    """Under `resources`, or in keys such as `memoryLimits`."""
    if amounts := tree.mapping("resources", key):
        return {} if "storage" in amounts else amounts
    flat = {name: tree.text(name + key.title()) or tree.text(name + key.title()[:-1]) for name in ("cpu", "memory")}
    return {name: amount for name, amount in flat.items() if _QUANTITY.fullmatch(amount)}


def _image(parts: Tree, name: str, registry: str, tag: str) -> tuple[str, str]:
    name = parts.text("repository") or parts.text("repo") or name
    registry = parts.text("registry") or registry
    tag = tag or parts.text("tag") or parts.text("version")
    if not name:
        return "", tag if IMAGE.fullmatch(tag) else ""
    image = f"{registry}/{name}" if registry and not name.startswith(registry) else name
    if tag and ":" not in name.rpartition("/")[2]:
        image += f":{tag}"
    if digest := parts.text("digest") or parts.text("sha"):
        image += f"@{digest}" if ":" in digest else f"@sha256:{digest}"
    return image if IMAGE.fullmatch(image) and not re.search(r"\.(?:png|jpe?g|svg)$|://", image) else "", ""


def variables_of(tree: Tree) -> Iterator[dict[str, Any]]:
    """Kubernetes' list, or a mapping from names to values or to their sources."""
    for item in tree.each():
        if assignment := re.fullmatch(r"(\w+)=(.*)", item.text(), re.DOTALL):
            yield {"name": assignment[1], "value": assignment[2]}
        yield from [item.data] if item.text("name") else variables_of(item)
    for name, value in tree.data.items() if tree.has() else ():
        if isinstance(value, str):
            yield {"name": name, "value": value}
        elif isinstance(value, dict) and value.keys() & {"value", "valueFrom"}:
            yield value | {"name": name}
        elif isinstance(value, dict) and any(key.endswith("Ref") for key in value):
            yield {"name": name, "valueFrom": value}


def _add_storage(pod: dict[str, list[Any]], keys: Keys, tree: Tree) -> None:
    if existing := tree.text("existingClaim") or tree.text("claimName"):
        if _NAME.fullmatch(existing) and keys[-1:] != ("persistentVolumeClaim",):
            pod["volumes"].append({"persistentVolumeClaim": {"claimName": existing}})
        return
    class_name = tree.text("storageClassName") or tree.text("storageClass")
    size = tree.text("size") or tree.text("resources", "requests", "storage")
    if _NAME.fullmatch(class_name) or _SIZE.fullmatch(size):
        spec = {
            "storageClassName": class_name if _NAME.fullmatch(class_name) else None,
            "resources": {"requests": {"storage": size if _SIZE.fullmatch(size) else ""}},
        }
        pod["claims"].append({"spec": spec})
