"""What annotations make of an Ingress's rules: redirects, canaries, priorities, and AWS's conditions and actions."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...model.secrets.tokens import public_url
from ...model.tree import Tree
from ..imported import Entry, without_empty
from ..manifest import Manifest
from .route_rules import match, matching, redirect, router_settings, weighted

ACTION = "use-annotation"
"""With this port, AWS's controller takes a backend's name for that of an action."""

_NGINX, _AWS, _TRAEFIK = (f"{name}.ingress.kubernetes.io/" for name in ("nginx", "alb", "traefik"))
_PRODUCTS = re.compile(r"nginx|\balb\b|traefik|haproxy|kong|istio|cilium|contour|\bgce\b")
_REDIRECTS = (
    (f"{_NGINX}temporal-redirect", "302"),
    (f"{_NGINX}permanent-redirect", "301"),
    ("haproxy.org/request-redirect", "302"),
    ("haproxy-ingress.github.io/redirect-to", "302"),
)
_NOT_READ = re.compile(r".*/(?:[\w-]*-snippets?|config-backend|redirect-from[\w-]*|transforms\..*)")
_AWS_TESTS = {
    "http-header": "a certain header",
    "query-string": "a certain query",
    "source-ip": "certain source addresses",
}


def annotated(rules: list[Entry], ingress: Manifest, class_name: str) -> Entry:
    """The Ingress's `rules`, and its `order` if it has one."""
    # A controller ignores the annotations of another, which are often left behind.
    product = _PRODUCTS.search(class_name)
    annotations = ingress.mapping("metadata", "annotations")
    marks = {key: text.strip() for key, text in annotations.items() if not product or product[0] in key}
    if (product and product[0] == "alb") or any(key.startswith(_AWS) for key in marks):
        # With an order and no group, its class gives the group. With neither, it has a load balancer of its own.
        unnamed = f"class {class_name}".strip() if f"{_AWS}group.order" in marks else f"Ingress {ingress.name}"
        group = marks.get(f"{_AWS}group.name") or unnamed
        found: Entry = {"rules": list(_aws(rules, marks, group)), "order": marks.get(f"{_AWS}group.order") or "0"}
    elif marks.get(f"{_NGINX}canary", "").lower() == "true":
        # A canary takes all other settings from the Ingress that it shadows.
        return {"rules": [_canary(rule, marks) for rule in rules]}
    else:
        found = {"rules": list(_with_other_hosts(list(_redirected(rules, marks)), marks))}
    settings = router_settings(marks, f"{_TRAEFIK}router.")
    unread = [*settings.pop("unread", []), *(f"the annotation {key}" for key in marks if _NOT_READ.fullmatch(key))]
    return found | {"rules": [rule | settings | {"unread": unread} for rule in found["rules"]]}


def _matches(rule: Entry) -> list[Entry]:
    return rule.get("matches") or list(map(match, rule.get("paths") or ["/"]))


def _needing(matches: list[Entry], conditions: list[str]) -> list[Entry]:
    return [without_empty(each | {"conditions": conditions}) for each in matches]


def _redirected(rules: list[Entry], marks: dict[str, str]) -> Iterator[Entry]:
    targets = [(marks[key], marks.get(f"{key}-code") or code) for key, code in _REDIRECTS if marks.get(key)]
    if re.match(r"https?://", rewritten := marks.get(f"{_NGINX}rewrite-target", "")):
        targets.append((rewritten, "302"))
    for rule in rules:
        yield rule | {"backends": [], "redirect": _target(*targets[0])} if targets else rule
    if root := marks.get(f"{_NGINX}app-root"):
        for host in dict.fromkeys(rule.get("hostname", "") for rule in rules):
            yield {"hostname": host, **matching([match("/", "Exact")]), "redirect": _target(root, "302")}


def _target(url: str, status: str) -> str:
    bare = url.partition("?")[0]
    # nginx fills in its variables, as in `https://example.com$request_uri`.
    start, dollar, variable = bare.partition("$")
    return f"{public_url(start)}{dollar}{variable} ({status})"


def _with_other_hosts(rules: list[Entry], marks: dict[str, str]) -> Iterator[Entry]:
    yield from rules
    hosts = list(dict.fromkeys(rule["hostname"] for rule in rules if rule.get("hostname")))
    aliases = [name for name in re.split(r"[,\s]+", marks.get(f"{_NGINX}server-alias", "")) if name not in ("", *hosts)]
    for alias in (alias for alias in aliases if not alias.startswith("~")):
        yield from (rule | {"hostname": alias} for rule in rules if rule.get("hostname") in hosts[:1])
    for host in hosts if marks.get(f"{_NGINX}from-to-www-redirect", "").lower() == "true" else ():
        other = host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
        if other not in (*hosts, *aliases) and "*" not in host:
            yield {"hostname": other, "redirect": f"{host} (308)"}


def _canary(rule: Entry, marks: dict[str, str]) -> Entry:
    """The value that a header needs is left out, as it often serves as a password."""
    tests = [
        f"the canary's {what} {name}"
        for what in ("header", "cookie")
        if (name := marks.get(f"{_NGINX}canary-by-{what}"))
    ]
    weight, total = marks.get(f"{_NGINX}canary-weight") or "0", marks.get(f"{_NGINX}canary-weight-total") or "100"
    if weight != "0":
        tests.append(f"the canary's share of {weight}" + ("%" if total == "100" else f" in {total}"))
    if not tests:
        return rule | {"backends": [backend | {"weight": "0"} for backend in rule.get("backends", [])]}
    return rule | matching(_needing(_matches(rule), [" or ".join(tests)]))


def _aws(rules: list[Entry], marks: dict[str, str], group: str) -> Iterator[Entry]:
    """A condition's hosts and paths are added to those of the rule. Of two rules that match alike, the first counts."""
    seen = set()
    named = [key.removeprefix(f"{_AWS}conditions.") for key in marks if key.startswith(f"{_AWS}conditions.")]
    for rule in rules:
        # Values name no backend, but conditions for only one can be for no other.
        backend = next(iter(rule.get("backends", [])), {"name": named[0] if len(named) == 1 else ""})
        hosts, paths, tests = _aws_conditions(marks.get(f"{_AWS}conditions.{backend.get('name')}", "[]"))
        outcome = (
            _aws_action(marks.get(f"{_AWS}actions.{backend['name']}", "")) if backend.get("port") == ACTION else {}
        )
        tests += outcome.pop("conditions", [])
        found = matching(_needing([*_matches(rule), *map(_aws_path, paths)], tests)) if paths or tests else {}
        for host in dict.fromkeys(filter(None, [rule.get("hostname"), *hosts])) or [""]:
            made = rule | outcome | found | {"hostname": host, "entry_points": [group]}
            if tests or (host, repr(_matches(made))) not in seen:
                seen.add((host, repr(_matches(made))))
                yield made


def _aws_path(pattern: str) -> Entry:
    return match(pattern, "Prefix" if "*" in pattern else "Exact")


def _aws_json(text: str) -> Tree:
    """Go reads keys in any case."""

    def lowered(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key.lower(): value for key, value in pairs}

    try:
        return Tree(json.loads(text, object_pairs_hook=lowered, parse_int=str))
    except (ValueError, RecursionError):
        return Tree(None)


def _aws_conditions(text: str) -> tuple[list[str], list[str], list[str]]:
    """Hosts, paths and what else a request needs. Values are left out, as a header often serves as a password."""
    conditions = _aws_json(text)
    hosts, paths, tests = [], [], [] if isinstance(conditions.data, list) else ["conditions that cannot be read"]
    for each in conditions.each():
        field = each.text("field")
        config = each.at(f"{field.replace('-', '')}config")
        values = config.texts("values") or each.texts("values")
        if field == "host-header" and values:
            hosts += [host for host in values if "{{" not in host]
        elif field == "path-pattern" and values:
            paths += values
        elif field == "http-request-method":
            tests.append(f"method {' or '.join(values)}")
        elif name := config.text("httpheadername"):
            tests.append(f"a certain value of the header {name}")
        else:
            tests.append(_AWS_TESTS.get(field, f"a {field} that matches an expression"))
    return hosts, paths, tests


def _aws_action(text: str) -> Entry:
    action = _aws_json(text)
    if action.has("redirectconfig"):
        # `#{host}` and the like stand for what the request has.
        scheme, host, port, path = (
            "" if re.fullmatch(r"/?#\{\w+\}", part) else part
            for part in (action.text("redirectconfig", key) for key in ("protocol", "host", "port", "path"))
        )
        scheme, status = scheme.lower(), action.text("redirectconfig", "statuscode").removeprefix("HTTP_")
        port = "" if (scheme, port) == ("https", "443") else port
        # The controller leaves such a rule out of the HTTPS listener, where it would never end.
        conditions = ["scheme http"] if scheme == "https" and not (host or path or port) else []
        return {"backends": [], "redirect": redirect(scheme, host, port, path, status), "conditions": conditions}
    if action.has("fixedresponseconfig"):
        return {"backends": [], "response": action.text("fixedresponseconfig", "statuscode")}
    groups = action.each("forwardconfig", "targetgroups") or ([action] if action.text("targetgrouparn") else [])
    return {"backends": weighted(list(map(_aws_backend, groups)), [group.text("weight") for group in groups], "1")}


def _aws_backend(group: Tree) -> Entry:
    if group.text("servicename"):
        return without_empty({"name": group.text("servicename"), "port": group.text("serviceport")})
    name = group.text("targetgroupname") or "".join(group.text("targetgrouparn").split("/")[1:2])
    return {"group": "elbv2.k8s.aws", "kind": "TargetGroup", "name": name}
