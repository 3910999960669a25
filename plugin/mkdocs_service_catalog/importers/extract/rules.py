"""The parts of a route's rule that every kind of route has: matches, weights and redirects."""

from collections.abc import Iterable

from ...model.tree import Tree
from ..imported import Entry, without_empty


def match(path: str, kind: str = "Prefix", conditions: Iterable[str] = ()) -> Entry:
    is_all = path in ("", "/") and kind == "StringPrefix"
    kind = "" if kind == "Prefix" or is_all else kind
    return without_empty({"path": path or "/", "type": kind, "conditions": list(conditions)})


def matching(matches: list[Entry]) -> Entry:
    """A rule's `paths`, with `matches` only where they say more."""
    distinct = [found for index, found in enumerate(matches) if found not in matches[:index]]
    return {
        "paths": list(dict.fromkeys(found["path"] for found in distinct)),
        "matches": distinct if any(len(found) > 1 for found in distinct) else [],
    }


def condition(what: str, name: str, value: str = "", verb: str = "") -> str:
    """Such as `header x-canary: 1`."""
    if verb or not value:
        return " ".join(filter(None, (what, name, verb, value)))
    return f"{what} {name}{'=' if what == 'query' else ': '}{value}"


def weighted(backends: list[Entry], weights: list[str], default: str) -> list[Entry]:
    """Weights are kept where they divide requests or stop them."""
    if not any(weights) or (len(backends) == 1 and weights != ["0"]):
        return backends
    return [backend | {"weight": weight or default} for backend, weight in zip(backends, weights, strict=True)]


def redirect(scheme: str, host: str, port: str, path: str, status: str) -> str:
    """What is not given stays as it is in the request."""
    if host:
        target = f"{scheme and scheme + '://'}{host}{port and ':' + port}{path}"
    else:
        target = " ".join(filter(None, (scheme, port and f"port {port}", path))) or "the same address"
    return f"{target} ({status})"


def gateway_match(found: Tree) -> Entry:
    conditions = [f"method {found.text('method')}"] if found.text("method") else []
    for what, key in (("header", "headers"), ("query", "queryParams")):
        for one in found.each(key):
            verb = "matching" if one.text("type") == "RegularExpression" else ""
            conditions.append(condition(what, one.text("name"), one.text("value"), verb))
    if found.has("method"):
        is_expression = found.text("method", "type") == "RegularExpression"
        names = [found.text("method", key) or "*" for key in ("service", "method")]
        kind = "RegularExpression" if is_expression and "*" not in names else "Prefix"
        return match(f"/{'/'.join(names)}", kind, conditions)
    kind = found.text("path", "type")
    return match(found.text("path", "value"), kind if kind in ("Exact", "RegularExpression") else "Prefix", conditions)


def gateway_redirect(rule: Tree) -> str:
    for found in (one.at("requestRedirect") for one in rule.each("filters") if one.has("requestRedirect")):
        path = found.text("path", "replaceFullPath") or found.text("path", "replacePrefixMatch")
        scheme, host, port = (found.text(key) for key in ("scheme", "hostname", "port"))
        return redirect(scheme, host, port, path, found.text("statusCode") or "302")
    return ""
