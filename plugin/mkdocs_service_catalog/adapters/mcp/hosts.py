"""Who serves a hostname or a URL, by the rules of the site's lookup."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from ...kubernetes.routing.paths import LONGEST_PATH

Entry = dict[str, Any]

_ADDRESS = re.compile(r"([a-zA-Z]+://(?:[^\s/@]{1,200}@)?)?([\w${}-][\w.${}-]{0,252})(?::\d+)?(/[^\s?#]*)?(?:[?#]\S*)?")
_VARIABLE = re.compile(r"\$\{\w+\}")


def address_in(text: str) -> tuple[str, str] | None:
    """The host and the path, if the text is nothing else. Names of classes have dots too."""
    found = _ADDRESS.fullmatch(text.strip())
    if found and (found[1] or ("." in found[2] and not re.search(r"[a-z][A-Z]|\.[A-Z][a-z]", found[2]))):
        return found[2].lower().rstrip("."), found[3] or ""
    return None


def routes_for(host: str, path: str, addresses: dict[str, list[Entry]]) -> list[Entry]:
    """Those that get the request, each with its `slug` and environments. With no path, those of every path."""
    groups = _groups(host, [route | {"slug": slug} for slug, routes in addresses.items() for route in routes])
    merged: dict[str, Entry] = {}
    for name in dict.fromkeys(name for group in groups for route in group for name in route.get("in", [""])):
        for route in _chosen([[route for route in group if name in route.get("in", [""])] for group in groups], path):
            same = merged.setdefault(repr(route | {"in": []}), route | {"in": []})
            same["in"] += [name] if name else []
    return sorted(merged.values(), key=lambda route: ("unserved" in route, "when" in route, route["rank"]))


def _groups(host: str, routes: list[Entry]) -> list[list[Entry]]:
    """The closest first. A rule for any host does not make a host known."""
    by_closeness: dict[tuple[int, int], list[Entry]] = {}
    for route in routes:
        if closeness := _closeness(host, route["host"].lower(), route.get("oneLabel", False)):
            by_closeness.setdefault(closeness, []).append(route)
    guesses = sorted(key for key in by_closeness if key[0] == 1)
    groups = [by_closeness[key] for key in sorted(by_closeness) if key not in guesses[1:]]
    own = [route for group in groups for route in group]

    def places_of(route: Entry) -> list[str]:
        rivals = {name for other in own if _competes(route, other) for name in other.get("in", [""])}
        return [name for name in route.get("in", [""]) if name in rivals]

    return [*groups, [route | {"in": places_of(route)} for route in routes if route["host"] == "*"]]


def _closeness(host: str, written: str, is_one_label: bool) -> tuple[int, int] | None:
    if written == host:
        return 0, 0
    if "${" in written:
        fixed = _VARIABLE.sub("", written)
        # A variable at the end stands for a domain.
        pattern = _VARIABLE.sub("?*", written) + (".*" if written.endswith("}") else "")
        is_fit = re.search(r"\w", fixed) and ".svc." not in f"{host}." and fnmatchcase(host, pattern)
        return (1, -len(fixed)) if is_fit else None
    if written == "*" or not fnmatchcase(host, written) or (is_one_label and host.count(".") != written.count(".")):
        return None
    return (2, 0) if "*" in written.removeprefix("*.") else (3, -len(written))


def _chosen(groups: list[list[Entry]], path: str) -> Iterator[Entry]:
    found: list[Entry] = []
    is_settled = False
    for group in groups:
        matching = [route for route in group if not path or re.match(route.get("pattern", ""), path[:LONGEST_PATH])]
        found += [route for route in matching if not is_settled or any(_outranks(route, other) for other in found)]
        is_settled |= any(_is_plain(route) and "${" not in route["host"] for route in matching)
    plain = list(filter(_is_plain, found)) if path else []
    return (route for route in found if not any(_beats(other, route) for other in plain))


def _is_plain(route: Entry) -> bool:
    return "when" not in route and "refused" not in route


def _competes(one: Entry, other: Entry) -> bool:
    ours, theirs = set(one.get("entryPoints", ())), set(other.get("entryPoints", ()))
    return one.get("rankedBy") == other.get("rankedBy") and (not ours or set() < theirs <= ours)


def _outranks(one: Entry, other: Entry) -> bool:
    return _competes(one, other) and one.get("priority", 0) > other.get("priority", 0)


def _beats(one: Entry, other: Entry) -> bool:
    is_level = _competes(one, other) and all(one.get(key) == other.get(key) for key in ("priority", "host"))
    return _outranks(one, other) or (is_level and one["rank"] > other["rank"])
