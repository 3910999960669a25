"""Hostnames that no route object declares: in labels, in DNS annotations and in a tunnel's settings."""

import re
from collections.abc import Iterator

from ...model.tree import Tree
from ..imported import Entry, without_empty
from ..manifest import Manifest, readable_in
from .meanings import CHART, sections_in
from .pods import CONTAINER
from .rules import matching
from .traefik_rules import matches_by_host, router_settings
from .values.routes import HOST, hostnames

_DNS = ("external-dns.alpha.kubernetes.io/hostname", "external-dns.kubernetes.io/hostname")


def other_rules(manifest: Manifest) -> tuple[str, list[Entry]]:
    """With the kind of route that they make."""
    own = [{"name": manifest.name}]
    if manifest.kind == CONTAINER:
        return "Label", [rule | {"backends": own} for rule in _labelled(manifest)]
    if manifest.kind == "ConfigMap":
        return "Tunnel", list(_tunnelled(manifest))
    if manifest.kind == HOST and not manifest.text("apiVersion") and manifest.each("rules"):
        return HOST, manifest.get("rules")
    if manifest.kind == "Service":
        return "DNS", [{"hostname": name, "backends": own} for name in _published(manifest.at("metadata"))]
    trees = sections_in(manifest.spec) if manifest.kind in (CHART, "Cluster") else ()
    names = (name for keys, tree in trees if "service" in "".join(keys[-2:]).lower() for name in _published(tree))
    return "DNS", [{"hostname": name} for name in names]


def _listed(text: str) -> list[str]:
    names = (re.sub(r"^https?://|\.$", "", name) for name in re.split(r"[,\s]+", text))
    return hostnames([name for name in names if "." in name or "${" in name])


def _published(holder: Tree) -> list[str]:
    return _listed(",".join(holder.text("annotations", key) for key in _DNS))


def _labelled(container: Manifest) -> Iterator[Entry]:
    """As Traefik, Caddy and nginx-proxy read them."""
    labels = container.marks
    for key, value in labels.items() if labels.get("traefik.enable", "").lower() != "false" else ():
        if re.fullmatch(r"traefik\.(?:http|tcp)\.routers\..*\.rule", key):
            settings = router_settings(labels, key.removesuffix("rule"))
            for host, matches in matches_by_host(value).items():
                yield from [without_empty({"hostname": host, **matching(matches), **settings})] if host else []
    variables = (each for inner in container.spec.each("template", "spec", "containers") for each in inner.each("env"))
    texts = [each.text("value") for each in variables if each.text("name") == "VIRTUAL_HOST"]
    texts += (value for key, value in labels.items() if re.fullmatch(r"caddy(?:_\d+)?", key))
    yield from ({"hostname": name} for name in _listed(",".join(texts)))


def _tunnelled(config_map: Manifest) -> Iterator[Entry]:
    """Cloudflare's. A wildcard only hands on to a gateway, whose own routes say more."""
    for text in (text for text in config_map.mapping("data").values() if "hostname:" in text and "ingress:" in text):
        for rule in (rule for each in readable_in(text.encode()) for rule in each.each("ingress")):
            to = re.fullmatch(r"\w+://([\w-]+)(?:\.([\w-]+)(?:\.svc[\w.]*)?)?(?::(\d+))?/?", rule.text("service"))
            if to and hostnames([host := rule.text("hostname")]) and "*" not in host:
                backend = without_empty({"name": to[1], "namespace": to[2], "port": to[3]})
                yield {"hostname": host, "backends": [backend]}
