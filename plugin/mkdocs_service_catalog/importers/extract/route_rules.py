"""The parts of a route's rule: matches, weights and redirects, also from Traefik's Host(`a`) && Path(`/b`)."""

import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from ...model.tree import Tree
from ..imported import Entry, without_empty

_TOKEN = re.compile(r"""(\w+)\s*\(((?:[\s,]|`[^`]*`|"[^"]*")*+)\)|&&|\|\||[!()]|\S""")
_ARGUMENT = re.compile(r'`([^`]*)`|"([^"]*)"')
_PATHS = {"Path": "Exact", "PathPrefix": "StringPrefix", "PathRegexp": "RegularExpression"}
_MOST_TOKENS = 400
_MOST_ALTERNATIVES = 200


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


class _Call(NamedTuple):
    name: str
    arguments: list[str]
    is_negated: bool


_Alternatives = list[list[_Call]]
"""A request matches if it meets all the calls of any one."""


def matches_by_host(expression: str) -> dict[str, list[Entry]]:
    """The empty host stands for any. An expression that cannot be read gives nothing."""
    tokens = list(_TOKEN.finditer(expression))[::-1]
    try:
        alternatives = _chain(tokens, False) if len(tokens) <= _MOST_TOKENS else []
    except (IndexError, ValueError, RecursionError):
        return {}
    found: dict[str, list[Entry]] = {}
    for calls in alternatives if not tokens else []:
        host = next((call for call in calls if call.name in ("Host", "HostHeader") and not call.is_negated), None)
        path = next((call for call in calls if call.name in _PATHS and not call.is_negated), None)
        conditions = [_condition(call) for call in calls if call is not host and call is not path]
        kind = _PATHS[path.name] if path else "Prefix"
        for hostname in host.arguments if host else [""]:
            for text in path.arguments if path else [""]:
                written = _anchored(text) if kind == "RegularExpression" else text
                found.setdefault(hostname, []).append(match(written, kind, conditions))
    return found


def router(expression: str, priority: str, entry_points: list[str], middlewares: list[str]) -> Entry:
    """How it competes with others. With no priority, the longer expression wins."""
    found = {
        "priority": priority if priority not in ("", "0") else str(len(expression.encode()) or ""),
        "entry_points": entry_points,
        "unread": [f"the middleware {name.partition('@')[0]}" for name in middlewares],
    }
    return without_empty(found)


def router_settings(marks: dict[str, str], prefix: str) -> Entry:
    """The same from labels or annotations, whose keys Traefik reads in any case."""
    own = {key.removeprefix(prefix).lower(): text for key, text in marks.items() if key.startswith(prefix)}
    entry_points, middlewares = (own.get(key, "").replace(",", " ").split() for key in ("entrypoints", "middlewares"))
    return router(own.get("rule", ""), own.get("priority", ""), entry_points, middlewares)


def _anchored(expression: str) -> str:
    """Traefik searches a path for an expression, where the catalog's match the whole."""
    whole = f"({expression})" if "|" in re.sub(r"\([^()]*\)", "", expression) else expression
    return f"{'' if whole.startswith('^') else '.*'}{whole}{'' if whole.endswith(('$', '.*')) else '.*'}"


def _condition(call: _Call) -> str:
    name, arguments = call.name, call.arguments
    if name.startswith(("Header", "Query")) and arguments:
        key, value = arguments[0].partition("=")[::2] if len(arguments) == 1 else arguments[:2]
        what = "query" if name.startswith("Query") else "header"
        text = condition(what, key, value, "matching" if name.endswith("Regexp") else "")
    else:
        text = f"method {' or '.join(arguments)}" if name == "Method" else f"{name}({', '.join(arguments)})"
    return f"no {text}" if call.is_negated else text


def _chain(tokens: list[re.Match[str]], is_negated: bool, operator: str = "||") -> _Alternatives:
    """`&&` binds tighter than `||`, and a negation turns each into the other."""
    part = _term if operator == "&&" else partial(_chain, operator="&&")
    found = part(tokens, is_negated)
    while tokens and tokens[-1][0] == operator:
        tokens.pop()
        more, needs_both = part(tokens, is_negated), (operator == "&&") != is_negated
        found = [one + other for one in found for other in more] if needs_both else found + more
        if len(found) > _MOST_ALTERNATIVES:
            raise ValueError("too many alternatives")
    return found


def _term(tokens: list[re.Match[str]], is_negated: bool) -> _Alternatives:
    token = tokens.pop()
    if token[1]:
        return [[_Call(token[1], [one or other for one, other in _ARGUMENT.findall(token[2])], is_negated)]]
    if token[0] == "!":
        return _term(tokens, not is_negated)
    if token[0] != "(":
        raise ValueError("not a term")
    found = _chain(tokens, is_negated)
    if tokens.pop()[0] != ")":
        raise ValueError("unclosed bracket")
    return found
