"""Who owns a path, by the rules of GitHub or of GitLab."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from codeowners import CodeOwners

from ..diagnostics import Diagnostic
from . import limits
from .document import not_unicode, read_bytes
from .edge import Edge

_ON_GITHUB = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_ON_GITLAB = ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_SECTION = re.compile(r"^[ \t]*\^?\[([^\]\n]+)\](?:\[\d+\])?(?=\s|$)(.*)", re.MULTILINE)
_RULE = re.compile(r"\s*((?:\\.|[^\s#])(?:\\.|\S)*)(.*)")


def places(remote: str) -> tuple[str, ...]:
    """Where the file may be. The first that exists counts. A mirror's address may say nothing of its forge."""
    return _ON_GITLAB if "gitlab" in remote else tuple(dict.fromkeys([*_ON_GITHUB, *_ON_GITLAB]))


def text_of(file: Path, content: bytes) -> str:
    """Bytes that are not text do no harm in a comment."""
    text = content.decode(json.detect_encoding(content), "replace")
    for number, line in enumerate(text.splitlines(), 1):
        if re.match("[^#]*[\0\ufffd]", line):
            raise not_unicode(file, number)
    return text


def code_owners_in(top: Path, remote: str, diagnostics: list[Diagnostic]) -> dict[str, str]:
    """The text by its path, for a catalog that is kept in another repository."""
    for name in (name for name in places(remote) if os.path.lexists(top / name)):
        if left_out := Edge(top).left_out(top / name):
            diagnostics.append(left_out)
        else:
            return {name: text_of(top / name, read_bytes(top / name, limits.CATALOG_BYTES))}
    return {}


class Match(NamedTuple):
    handles: list[str]
    line: int
    pattern: str


class Rules:
    """The library knows GitHub's patterns. GitLab's sections, defaults and exclusions are brought to that form."""

    def __init__(self, text: str, path: str, remote: str) -> None:
        is_gitlab = "gitlab" in remote + path or ("github" not in remote + path and bool(_SECTION.search(text)))
        self._sections: dict[str, list[tuple[CodeOwners, int, bool]]] = {}
        self.faults: dict[int, str] = {}
        """By line, what the forge passes over too."""
        section = defaults = ""
        for number, line in enumerate(text.splitlines(), 1):
            if is_gitlab and (heading := _SECTION.match(line)):
                section, defaults = heading[1].casefold(), heading[2]
            elif rule := _RULE.match(line):
                owners = rule[2].partition("#")[0].replace(",", " ").strip() or defaults
                self._add(section, number, rule[1], owners, is_gitlab)

    def _add(self, section: str, number: int, written: str, owners: str, is_gitlab: bool) -> None:
        pattern = written.removeprefix("!")
        pattern = f"/**/{pattern}" if is_gitlab and pattern[:1] not in "/*" else pattern
        if not is_gitlab and re.search(r"^!|\[", written):
            self.faults[number] = "GitHub takes no ! or [ in a pattern, so this line is passed over."
            return
        try:
            parsed = CodeOwners(f"{pattern} {owners}")
        except (ValueError, re.error):
            self.faults[number] = "This pattern cannot be read, so the line is passed over."
            return
        self._sections.setdefault(section, []).append((parsed, number, written.startswith("!")))
        if word := next((word for word in owners.split() if "@" not in word[:-1]), ""):
            self.faults[number] = (
                f'"{word}" is not read as an owner. Write @name, @organisation/team or a mail address.'
            )

    def lines_for(self, path: str) -> list[int]:
        """The line that decides in each section, whether or not it names an owner."""
        each = (
            [line for rule, line, _ in rules if any(rule.matching_lines(path))] for rules in self._sections.values()
        )
        return [lines[-1] for lines in each if lines]

    def of(self, path: str) -> Match | None:
        """Each section has its own owners. Those of the longest pattern come first."""
        matches = sorted(self._matches(path), key=lambda match: -len(match.pattern))
        handles = list(dict.fromkeys(handle for match in matches for handle in match.handles))
        return matches[0]._replace(handles=handles) if matches else None

    def _matches(self, path: str) -> Iterator[Match]:
        for rules in self._sections.values():
            found = [(*m, line, is_out) for rule, line, is_out in rules for m in rule.matching_lines(path)]
            if found and not any(is_out for *_, is_out in found):
                owners, _, pattern, _, line, _ = found[-1]
                # GitLab's `@@maintainer` is a role, and no one in particular.
                if handles := [handle for _, handle in owners if not handle.startswith("@@")]:
                    yield Match(handles, line, pattern or "")
