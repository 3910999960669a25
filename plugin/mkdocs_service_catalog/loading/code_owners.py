"""Who owns a path, by the rules of GitHub or of GitLab."""

import fnmatch
import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from codeowners import CodeOwners

from ..diagnostics import Diagnostic
from . import limits
from .document import not_unicode, read_bytes
from .edge import Edge

_ON_GITHUB = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_ON_GITLAB = ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_SECTION = re.compile(r"^[ \t]*\^?\[([^\]\n]+)\](?:\[\d+\])?(?=\s|$)(.*)", re.MULTILINE)
_RULE = re.compile(r"\s*((?:\\.|[^\s#])(?:\\.|\S)*)(.*)")
_EVERYTHING = re.compile(r"\*|/|/?\*\*(?:/\*{0,2})?")
_OWNER = re.compile(r"(?<![\w@.+-])(?:@@?\w(?:[\w./-]*[\w-])?|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)")


def forge_of(remote: str) -> str:
    """By the host alone, as a repository may be named after either. Empty where that does not tell."""
    host = re.sub(r"^(?:\w+://)?(?:[^/]*@)?([^/:]*).*", r"\1", remote).lower()
    return next((forge for forge in ("github", "gitlab") if forge in host), "")


def forge_by_files(remote: str, holds: Callable[[str], bool]) -> str:
    """For a forge that is run under a name of its own."""
    is_gitlab = not forge_of(remote) and holds(".gitlab-ci.yml") and not holds(_ON_GITHUB[0])
    return "gitlab" if is_gitlab else ""


def places(forge: str) -> tuple[str, ...]:
    """Where the file may be. The first that exists counts. A mirror's address may say nothing of its forge."""
    return _ON_GITLAB if forge == "gitlab" else tuple(dict.fromkeys([*_ON_GITHUB, *_ON_GITLAB]))


def text_of(file: Path, content: bytes) -> str:
    """Bytes that are not text do no harm in a comment."""
    text = content.decode(json.detect_encoding(content), "replace")
    for number, line in enumerate(text.splitlines(), 1):
        if re.match("[^#]*[\0\ufffd]", line):
            raise not_unicode(file, number)
    return text


def code_owners_in(top: Path, remote: str, diagnostics: list[Diagnostic]) -> dict[str, Any]:
    """What `_meta` holds of the file, for a catalog that is kept in another repository."""
    edge = Edge(top)
    forge = forge_by_files(remote, lambda name: (top / name).is_file() and edge.holds(top / name))
    for name in (name for name in places(forge or forge_of(remote)) if os.path.lexists(top / name)):
        if left_out := edge.left_out(top / name):
            diagnostics.append(left_out)
        else:
            text = text_of(top / name, read_bytes(top / name, limits.CATALOG_BYTES))
            return {"code_owners": {name: text}, "forge": forge}
    return {}


class Match(NamedTuple):
    handles: list[str]
    line: int
    pattern: str
    covers: Callable[[str], bool] = bool

    @property
    def covers_all(self) -> bool:
        return bool(_EVERYTHING.fullmatch(self.pattern))


class _Rule(NamedTuple):
    matches: Callable[[str], bool]
    gives: Match
    excludes: bool = False


def _as_github(pattern: str) -> Callable[[str], bool]:
    parsed = CodeOwners(pattern)
    word = max(re.split(r"[*?/\\]", pattern), key=len)
    return lambda path: word in path and any(parsed.matching_lines(path))


def _as_gitlab(written: str) -> Callable[[str], bool]:
    """As Ruby's `fnmatch`. Unlike on GitHub, a folder needs its `/`, and `a/b` matches at any depth."""
    pattern = written[1:] if written.startswith("/") else f"**/{written}"
    pattern += "**/*" if written.endswith("/") else ""
    plain = re.sub(r"\\(.)", lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], pattern)
    *folders, last = plain.replace("[^", "[!").split("/")
    steps = [None if part == "**" else re.compile(fnmatch.translate(part)) for part in folders]
    steps.append(re.compile(fnmatch.translate(last)))
    # Most rules are told from a path by one word.
    word = max(re.split(r"[*?/]", plain.partition("[")[0]), key=len)

    def matches(path: str) -> bool:
        if word not in path:
            return False
        names, reached = path.split("/"), [0]
        for step in steps:
            if step is None:
                reached = list(range(min(reached, default=len(names)), len(names)))
            else:
                reached = [index + 1 for index in reached if index < len(names) and step.match(names[index])]
        return len(names) in reached

    return matches


class Rules:
    def __init__(self, text: str, path: str, remote: str, forge: str = "") -> None:
        """`forge` is given where the repository's other files tell it."""
        forge = forge or forge_of(path.partition("/")[0]) or forge_of(remote)
        self._forge = forge or ("gitlab" if _SECTION.search(text) else "")
        self._sections: dict[str, list[_Rule]] = {}
        self.faults: dict[int, str] = {}
        """By line, what the forge passes over too."""
        section = defaults = ""
        for number, line in enumerate(text.splitlines(), 1):
            if self._forge == "gitlab" and (heading := _SECTION.match(line)):
                section, defaults = heading[1].casefold(), heading[2]
            elif (written := _RULE.match(line)) and (rule := self._rule(number, written[1], written[2], defaults)):
                self._sections.setdefault(section, []).append(rule)

    def _rule(self, number: int, pattern: str, rest: str, defaults: str) -> _Rule | None:
        words = rest.partition("#")[0].replace(",", " ").split()
        if word := next((word for word in words if not _OWNER.fullmatch(word)), ""):
            self.faults[number] = (
                f'"{word}" is not read as an owner. Write @name, @organisation/team or a mail address.'
            )
        if self._forge == "gitlab":
            # GitLab has no comments after a rule, and `@@maintainer` is a role, and no one in particular.
            named = _OWNER.findall(rest) or ([] if words else _OWNER.findall(defaults))
            handles = [handle for handle in named if not handle.startswith("@@")]
            return _Rule(_as_gitlab(pattern.removeprefix("!")), Match(handles, number, pattern), pattern[0] == "!")
        if re.search(r"^!|\[", pattern):
            self.faults[number] = "GitHub takes no ! or [ in a pattern, so this line is passed over."
            return None
        # Where the forge is not known, neither is it whether an earlier line would count.
        if word and self._forge == "github":
            self.faults[number] += " GitHub passes over the whole line."
            return None
        try:
            return _Rule(_as_github(pattern), Match(list(filter(_OWNER.fullmatch, words)), number, pattern))
        except (ValueError, re.error):
            self.faults[number] = "This pattern cannot be read, so the line is passed over."
            return None

    def lines_for(self, path: str) -> list[int]:
        """The line that decides in each section, whether or not it names an owner."""
        each = ([rule.gives.line for rule in rules if rule.matches(path)] for rules in self._sections.values())
        return [lines[-1] for lines in each if lines]

    def of(self, path: str) -> Match | None:
        """Each section has its own owners. Those of the longest pattern come first."""
        matches = sorted(self._matches(path), key=lambda match: -len(match.pattern))
        handles = list(dict.fromkeys(handle for match in matches for handle in match.handles))
        return matches[0]._replace(handles=handles) if matches else None

    def _matches(self, path: str) -> Iterator[Match]:
        for rules in self._sections.values():
            found = [rule for rule in rules if rule.matches(path)]
            if found and found[-1].gives.handles and not any(rule.excludes for rule in found):
                yield found[-1].gives._replace(covers=found[-1].matches)
