"""Traefik and AWS's load balancer take the first rule that matches, where others take the longest path."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from ...model.routing import Route, Rule
from .answers import Way
from .paths import PathTest


def priority_of(route: Route, rule: Rule) -> int | None:
    """An Ingress's default backend comes last, whatever the priority of its rules."""
    if route.kind == "Ingress" and not (rule.hostname or rule.paths or rule.matches):
        return None
    return -(_number(route.order) or 0) if route.order else _number(rule.priority)


def _number(text: str) -> int | None:
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 21 else None


def in_precedence(ways: list[Way]) -> Iterator[Way]:
    """With a priority for each that competes by one, and a mark on each that can never win."""
    by_traefik = {way.hostname for way in ways if way.priority is not None and not way.order}
    ranked = [_with_default(way) if way.hostname in by_traefik else way for way in ways]
    rivals: defaultdict[str, list[Way]] = defaultdict(list)
    for way in (way for way in ranked if way.priority is not None):
        rivals[way.hostname].append(way)
    for way in ranked:
        others = [] if way.priority is None else [*rivals[way.hostname], *rivals[""]]
        winner = next((other for other in others if _comes_before(other, way) and _covers(other, way)), None)
        yield replace(way, overridden_by=winner.route) if winner else way


def _with_default(way: Way) -> Way:
    """Traefik writes a rule for each path of an Ingress, and goes by its length."""
    is_traefiks = "traefik" in f"{way.control.class_name} {way.control.controller_name}" or not way.control.class_name
    if way.priority is not None or not way.hostname or way.route.kind != "Ingress" or not is_traefiks:
        return way
    test = way.tests[0]
    matcher = "Path" if test.type == "Exact" else "PathPrefix"
    return replace(way, priority=len(f"Host(`{way.hostname}`) && {matcher}(`{test.path}`)"))


def _comes_before(one: Way, other: Way) -> bool:
    """At every entry point of the other. One that names none is at all."""
    is_beside = not one.entry_points or set() < set(other.entry_points) <= set(one.entry_points)
    return is_beside and bool(one.order) == bool(other.order) and (one.priority or 0) > (other.priority or 0)


def _covers(one: Way, other: Way) -> bool:
    return all(any(_includes(wide, narrow) for wide in one.tests) for narrow in other.tests)


def _includes(wide: PathTest, narrow: PathTest) -> bool:
    if wide.conditions or (wide.type != "Prefix" and wide.type != "StringPrefix"):
        return False
    if wide.path in ("/", "/*"):
        return True
    # `/a` by characters takes `/ab`, which `/a` by segments does not.
    sample = f"{narrow.path}x" if narrow.type == "StringPrefix" else narrow.path
    return narrow.type != "RegularExpression" and "*" not in wide.path[:-1] and wide.takes(sample)
