"""Finds ingress controllers among workloads and charts."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from ...model.routing import KONG_CLASS, KONG_CONTROLLER_NAME
from ...model.tree import Tree, texts_in
from ..imported import Entry, without_empty
from ..manifest import Manifest

_SETTINGS = {
    "class": ("--ingress-class", "CONTROLLER_INGRESS_CLASS", KONG_CLASS),
    "controller_name": (
        "--gateway-api-controller-name",
        "CONTROLLER_GATEWAY_API_CONTROLLER_NAME",
        KONG_CONTROLLER_NAME,
    ),
}
_TOUCHES = re.compile(r"ingress.?class(?!name)|controller.?name", re.IGNORECASE)


def workload_controllers(workload: Manifest) -> Iterator[Entry]:
    name = {"name": workload.name, "namespace": workload.namespace or "default"}
    for container in workload.spec.each("template", "spec", "containers"):
        if _is_kong(container):
            record: Entry = dict(name)
            for key, (flag, variable, default) in _SETTINGS.items():
                value = _flag(container, flag) or _variable(container, variable, default)
                if value is None or "$" in value:
                    record["unknown"] = True
                elif value != default:
                    record[key] = value
            yield record
        elif taken := _flag(container, "--ingress-class"):
            yield name | {"product": "other", "class": taken}


def _is_kong(container: Tree) -> bool:
    variables = {variable for _, variable, _ in _SETTINGS.values()}
    names = [variable.text("name") for variable in container.each("env")]
    return (
        re.search(r"kong.*ingress-controller|(?:^|/)kubernetes-ingress-controller", container.text("image")) is not None
        or any(name in variables or name.startswith("CONTROLLER_KONG_") for name in names)
        or any(word.startswith(("--kong-admin", "--gateway-api-controller-name")) for word in _words(container))
    )


def _words(container: Tree) -> list[str]:
    return " ".join(container.texts("command") + container.texts("args")).replace("=", " ").split()


def _flag(container: Tree, flag: str) -> str:
    words = _words(container)
    return dict(pairwise(words)).get(flag, "").strip("\"'")


def _variable(container: Tree, name: str, default: str) -> str | None:
    """None where the value comes from a ConfigMap or Secret."""
    for variable in reversed(container.each("env")):
        if variable.text("name") == name:
            return None if variable.has("valueFrom") else variable.text("value") or default
    return None if container.each("envFrom") else default


def chart_controllers(release: Manifest, facts: Mapping[str, Any]) -> Iterator[Entry]:
    """Helm values are never published, so only the fact that they change the defaults is."""
    chart, values = facts.get("chart", "").rpartition("/")[2], release.spec.at("values")
    is_kongs = "kong" in f"{facts.get('repo_url')} {release.spec.text('chart', 'spec', 'sourceRef', 'name')}".lower()
    is_operator = chart == "kong-operator" or (is_kongs and chart == "gateway-operator")
    if not (chart == "kong" or (is_kongs and chart == "ingress") or is_operator):
        return
    if values.text("ingressController", "enabled").lower() == "false":
        return
    hidden = release.spec.get("valuesFrom") or release.spec.get("postRenderers")
    unknown = bool(is_operator or hidden or any(map(_TOUCHES.search, texts_in(values.data, and_keys=True))))
    yield without_empty(
        {"name": release.name, "namespace": facts.get("namespace"), "inferred": True, "unknown": unknown}
    )
