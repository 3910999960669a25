"""Reads the expression by which Traefik matches a request, such as Host(`a`) && PathPrefix(`/b`)."""

import re
from functools import partial
from typing import NamedTuple

from ..imported import Entry, without_empty
from .rules import condition, match

_TOKEN = re.compile(r"""(\w+)\s*\(((?:[\s,]|`[^`]*`|"[^"]*")*+)\)|&&|\|\||[!()]|\S""")
_ARGUMENT = re.compile(r'`([^`]*)`|"([^"]*)"')
_PATHS = {"Path": "Exact", "PathPrefix": "StringPrefix", "PathRegexp": "RegularExpression"}
_MOST_TOKENS = 400
_MOST_ALTERNATIVES = 200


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
