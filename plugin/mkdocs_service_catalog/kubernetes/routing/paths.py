"""Which requests a rule takes, in a form that the lookup's script can test too."""

import re

from msgspec import Struct

from ...model.routing import Match, Rule
from .inventory import is_variable

LONGEST_PATH = 200
"""What is tested of a request's path. With few repeats, that bounds the time that an expression takes."""

_SPECIAL = re.compile(r"[\\^$*+?()\[\]{}|]")
_LITERAL_START = re.compile(r"\^?((?:[^\\^$.*+?()\[\]{}|](?![*?{]))*)")
# A repeated group can take for ever, and the rest means different things in RE2, Python and JavaScript.
_UNTESTABLE = re.compile(r"\)[*+{]|\(\?(?!:)|\\(?![dwsDWS\W])|\[\[|\[:|[*+?}]\+|\{,|&&|--|~~|\|\|")


class PathTest(Struct, frozen=True):
    path: str
    """As written."""
    type: str
    conditions: tuple[str, ...]
    """What a request needs besides, which its path cannot tell."""
    pattern: str
    """A regular expression for the start of a request's path."""
    rank: int
    """The higher wins: the longer path, and at one length an exact path, then an expression, then a prefix."""

    def takes(self, path: str) -> bool:
        return re.match(self.pattern, path[:LONGEST_PATH]) is not None


def tests_of(rule: Rule) -> tuple[PathTest, ...]:
    if rule.matches:
        return tuple(_test(match.path or "/", match) for match in rule.matches)
    plain = Match()
    return tuple(_test(path, plain) for path in rule.paths or ["/"])


def _test(path: str, match: Match) -> PathTest:
    kind, conditions = match.type, tuple(match.conditions)

    def made(pattern: str, start: str, bonus: int, *more: str) -> PathTest:
        return PathTest(path, kind, conditions + more, pattern, 4 * len(start.rstrip("/")) + 1 + bonus)

    if is_variable(path):
        start = path.partition("${")[0]
        return made(re.escape(start), start, 1, f"a path that matches {path}")
    if kind == "Exact":
        return made(f"{re.escape(path)}$", path, 3)
    if kind == "StringPrefix":
        return made(re.escape(path), path, path.endswith("/"))
    # An Ingress leaves it to its controller what a path means: clouds take `*`, and nginx takes expressions.
    stem = path.removesuffix("/*").rstrip("/")
    if kind != "RegularExpression" and not _SPECIAL.search(stem) and not stem.endswith("/."):
        return made(f"{re.escape(stem)}(?:/|$)", stem, 0)
    if kind == "RegularExpression":
        pattern = f"(?:{path})$"
    elif ".*" in path or _SPECIAL.search(path.replace("*", "")):
        pattern = f"(?:{path})"
    else:
        pattern = ".*".join(map(re.escape, path.split("*"))) + "$"
    found = _LITERAL_START.match(path)
    start = found[1] if found and "|" not in re.sub(r"\([^()]*\)", "", path) else ""
    if _is_testable(pattern):
        return made(pattern, start, 2)
    return made(re.escape(start), start, 2, f"a path that matches {path}")


def _is_testable(pattern: str) -> bool:
    if _UNTESTABLE.search(pattern) or len(re.findall(r"[*+{]", pattern)) > 3 or len(re.findall(r"[?|]", pattern)) > 8:
        return False
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        return False
    return True
