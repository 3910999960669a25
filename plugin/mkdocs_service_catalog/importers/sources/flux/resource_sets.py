"""The objects that the Flux operator makes of a ResourceSet, where Git holds its inputs."""

import re
import zlib
from collections.abc import Iterable
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

import yaml

from ....diagnostics import InputError
from ....loading.catalog_file import typed
from ....model.tree import Tree
from ...manifest import Manifest, manifests_in
from ...render.boundary import NotInspected
from ...render.templating import Templating

_MOST_INPUTS = 2_000
_ACTION = re.compile(r"<<(.*?)>>|\{\{", re.DOTALL)

Inputs = dict[str, Any]


def is_resource_set(manifest: Manifest) -> bool:
    return (manifest.group, manifest.kind) == ("fluxcd.controlplane.io", "ResourceSet")


def generated_by(resource_set: Manifest, others: Iterable[Manifest], templating: Templating) -> list[Manifest]:
    spec = resource_set.spec
    texts = [yaml.safe_dump(typed(each.data), width=1_000_000) for each in spec.each("resources")]
    templates = [_ACTION.sub(_as_go, text) for text in (*texts, spec.text("resourcesTemplate")) if text]
    if not templates:
        raise NotInspected("It has no resources.")
    filled = templating.fill([(text, inputs) for inputs in _inputs(resource_set, others) for text in templates])
    if any("<no value>" in text for text in filled):
        raise NotInspected("Its template names an input that Git does not show.")
    try:
        made = [manifest for text in filled for manifest in manifests_in(Path("ResourceSet"), text.encode())]
    except InputError:
        raise NotInspected("Its template gives YAML that cannot be read.") from None
    kept = (m for m in reversed(made) if m.name and m.marks.get("fluxcd.controlplane.io/reconcile") != "disabled")
    return [manifest.marked(spec.at("commonMetadata")) for manifest in {m.identity: m for m in kept}.values()][::-1]


def _as_go(action: re.Match[str]) -> str:
    """The operator's templates have other delimiters, and get their data from the function `inputs`."""
    if action[1] is None:
        return '{{ "{{" }}'
    is_plain = re.fullmatch(r"\s*inputs(?:\.\w+)+\s*", action[1]) and not re.search(r"range|with", action.string)
    return "{{" + re.sub(r"(?<![\w.$\"])inputs\b", "" if is_plain else "$", action[1]) + "}}"


def _inputs(resource_set: Manifest, others: Iterable[Manifest]) -> list[Inputs]:
    spec = resource_set.spec
    providers = [m for m in others if m.kind == "ResourceSetInputProvider" and m.namespace == resource_set.namespace]
    lists = {resource_set.name: [_stamped(each, resource_set) for each in spec.each("inputs") if each.has()]}
    for reference in spec.each("inputsFrom"):
        labels = reference.mapping("selector", "matchLabels").items()
        found = [p for p in providers if p.name == reference.text("name") or (labels and labels <= p.marks.items())]
        if not found or any(provider.spec.text("type") != "Static" for provider in found):
            raise NotInspected("Its inputs come from outside Git.")
        lists |= {provider.name: [_stamped(provider.spec.at("defaultValues"), provider)] for provider in found}
    lists = {re.sub(r"\W+", "_", name): inputs for name, inputs in lists.items() if inputs}
    each: Iterable[Inputs] = chain(*lists.values())
    if spec.text("inputStrategy", "name") == "Permute":
        each = (dict(zip(lists, inputs, strict=True)) for inputs in product(*lists.values()))
    if len(chosen := list(islice(each, _MOST_INPUTS + 1))) > _MOST_INPUTS:
        raise NotInspected(f"It passes the limit of {_MOST_INPUTS:,} inputs.")
    return chosen or [{}]


def _stamped(inputs: Tree, provider: Manifest) -> Inputs:
    """The operator's own `id` depends on the cluster, so it stays a variable."""
    about = {"kind": provider.kind, "name": provider.name, "namespace": provider.namespace}
    own = inputs.data if inputs.has() else {}
    return {"id": f"${{ID_{zlib.adler32(str(own).encode())}}}", **own, "provider": about}
