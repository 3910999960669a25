"""Who approves a path, by the `OWNERS` files of Prow, or by plain lists such as Chromium's."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.secrets import mask_text
from ..model.teams import APPROVERS_OF
from ..model.tree import Tree
from . import limits
from .document import Document
from .yaml_document import parse_yaml

OWNERS, ALIASES = "OWNERS", "OWNERS_ALIASES"

_IS_YAML = re.compile(r"^[ \t]*(?:\{|[\"']?(?!file:)\w+[\"']? *:)", re.MULTILINE)
_COMMENT = re.compile(r"(?<!\S)#.*")
_DOMAIN = re.compile(r"(?<=[\w+-])@[\w-]+(?:\.[\w-]+)+")
_NAME = re.compile(r"@?(\w[\w.+/-]*)(\[bot\])?")
_NAME_IN_BRACKETS = re.compile(r".*[<(](@?\w[\w.+-]*)[>)]")
_INCLUDE = re.compile(r"(?:file:|include\s)\s*(\S+)")
_PER_FILE = re.compile(r"per-file\s([^=]+)=(.*)")
_PROW_KEYS = ("approvers", "reviewers", "required_reviewers", "labels", "filters", "options", "emeritus_approvers")


class Approval(NamedTuple):
    """What the nearest file that names any approver says."""

    groups: list[str]
    """The aliases among them. With none, the one person, or else a name for them all."""
    people: list[str]
    file: str
    line: int
    covers: Callable[[str], bool]
    covers_all: bool


class _Entry(NamedTuple):
    names: list[str]
    line: int
    pattern: str = ""
    """Empty for the whole folder."""
    matches: Callable[[str], object] = bool
    is_final: bool = False
    """No file above counts, even if this one names no one."""


def without_addresses(text: str) -> str:
    """Of a mail address only the name is left, and of a comment or a token nothing. Each line keeps its number."""
    lines = (mask_text(_COMMENT.sub("", line)) for line in text.splitlines())
    return "".join(f"{_DOMAIN.sub('', line).rstrip()}\n" for line in lines)


class Approvers:
    def __init__(self, top: Path, read: Callable[[str], str | None]) -> None:
        """`read` gives the text of a path from the top, or None where there is no such file."""
        self._top, self._read = top, read
        self._text, self._entries, self._aliases = cache(self._text_of), cache(self._entries_in), cache(self._groups)
        self.texts: dict[str, str] = {}
        """By path, each file that was read."""
        self.diagnostics: list[Diagnostic] = []

    def of(self, path: str) -> Approval | None:
        """Those above may approve too, unless `no_parent_owners` is set. Either way, the nearest are its owners."""
        folder = path
        while folder:
            folder = posixpath.dirname(folder)
            entries = [entry for entry in self._entries(folder) if _covers(folder, entry, path)]
            if approval := self._approval(folder, sorted(entries, key=lambda entry: -len(entry.pattern))):
                return approval
            if any(entry.is_final for entry in entries):
                break
        return None

    def _approval(self, folder: str, entries: list[_Entry]) -> Approval | None:
        """Where several filters match, all their people approve, and the longest filter names the owner."""
        entries = [entry for entry in entries if self._people(entry.names)]
        if not entries:
            return None
        first, aliases = entries[0], self._aliases()
        people = self._people(first.names)
        groups = [name for name in first.names if aliases.get(name.casefold())]
        if not groups and len(people) == 1:
            groups = people
        groups = groups or [name for name, members in aliases.items() if _folded(members) == _folded(people)]
        where = posixpath.join(folder, first.pattern).rstrip("/") or "the repository"
        return Approval(
            groups or [APPROVERS_OF + where],
            people,
            posixpath.join(folder, OWNERS),
            first.line,
            partial(_covers, folder, first),
            not folder and not first.pattern,
        )

    def _people(self, names: list[str]) -> list[str]:
        people = (person for name in names for person in self._aliases().get(name.casefold(), [name]))
        return list({person.casefold(): person for person in people}.values())

    def _note(self, file: str, line: int, message: str) -> None:
        self.diagnostics.append(finding("unread-file", Location(self._top / file, line), message))

    def _text_of(self, file: str) -> str:
        try:
            if (text := self._read(file)) is not None:
                self.texts[file] = without_addresses(text)
        except InputError as error:
            # Another program's file fails no build, but one that is past the repository's edge is always told.
            for found in error.diagnostics:
                is_kept = found.severity != "error"
                self.diagnostics.append(found if is_kept else finding("unread-file", found.location, found.message))
        return self.texts.get(file, "")

    def _document(self, file: str) -> Document | None:
        try:
            document = parse_yaml(self._top / file, self._text(file).encode(), limits.INSIGHTS_BYTES)
        except InputError as error:
            for found in error.diagnostics:
                self._note(file, found.location.line, f"{found.message} Until then this file names no owner.")
            return None
        for found in document.diagnostics:
            self._note(file, found.location.line, found.message)
        return document

    def _groups(self) -> dict[str, list[str]]:
        if not (document := self._document(ALIASES)) or document.data is None:
            return {}
        if not (aliases := Tree(document.data).at("aliases")).has():
            self._note(ALIASES, 1, 'This file needs a mapping under "aliases", from each name to a list of people.')
        groups = {}
        for name in aliases.mapping():
            # Prow takes `{ada, bo}` for a list too.
            members = list(aliases.mapping(name)) or aliases.get(name)
            groups[name.casefold()] = self._listed(ALIASES, document.line_of(("aliases", name)), members)
        return groups

    def _entries_in(self, folder: str) -> list[_Entry]:
        file = posixpath.join(folder, OWNERS)
        return list(self._as_prow(file) if _IS_YAML.search(self._text(file)) else self._as_list(file, {file}))

    def _as_prow(self, file: str) -> Iterator[_Entry]:
        if not (document := self._document(file)):
            return
        tree = Tree(document.data)
        # Prow takes keys in any letter case.
        keys = {key.lower(): key for key in tree.mapping()}
        if keys.keys().isdisjoint(_PROW_KEYS):
            self._note(file, 1, 'This file names no owner. List people or aliases under "approvers".')
        approvers, filters = keys.get("approvers", "approvers"), keys.get("filters", "filters")
        line = document.line_of((approvers,))
        yield _Entry(self._listed(file, line, tree.get(approvers)), line)
        is_simple = any(tree.get(keys.get(key, key)) for key in _PROW_KEYS[:4])
        if is_simple and tree.has(filters):
            message = "Prow reads no filters beside lists at the top, so these are passed over."
            self._note(file, document.line_of((filters,)), message)
        for pattern in () if is_simple else tree.mapping(filters):
            line = document.line_of((filters, pattern, "approvers"))
            names = self._listed(file, line, tree.get(filters, pattern, "approvers"))
            if pattern == ".*":
                yield _Entry(names, line)
            elif compiled := _compiled(pattern):
                yield _Entry(names, line, pattern, compiled.search)
            elif names:
                message = "This filter is no regular expression, or could take too long to match, so it is passed over."
                self._note(file, document.line_of((filters, pattern)), message)

    def _listed(self, file: str, line: int, value: object) -> list[str]:
        if not isinstance(value, list | None):
            self._note(file, line, "These people are not read, as they are no list. Put each on a line after a dash.")
        return self._names(file, line, Tree(value).texts())

    def _names(self, file: str, line: int, texts: Iterable[str]) -> list[str]:
        """A bot answers for nothing."""
        names = []
        for text in texts:
            inner = _NAME_IN_BRACKETS.fullmatch(text)
            if not (name := _NAME.fullmatch(inner[1] if inner else text)):
                self._note(file, line, "This is not read as an owner. Write a login, an alias or a mail address.")
            elif not name[2]:
                names.append(name[1])
        return names

    def _as_list(self, file: str, seen: set[str]) -> Iterator[_Entry]:
        whole, first, is_final = list[str](), 0, False
        for number, line in enumerate(map(str.strip, self._text(file).splitlines()), 1):
            if per_file := _PER_FILE.fullmatch(line):
                names = self._on_line(file, number, per_file[2].strip(), seen.copy())
                for glob in map(str.strip, per_file[1].split(",")):
                    yield _Entry(names, number, glob, partial(fnmatchcase, pat=glob))
            elif names := self._on_line(file, number, line, seen):
                whole, first = [*whole, *names], first or number
            is_final = is_final or line == "set noparent"
        if whole or is_final:
            yield _Entry(whole, first, is_final=is_final)

    def _on_line(self, file: str, number: int, line: str, seen: set[str]) -> list[str]:
        if line in ("", "*", "set noparent", "---"):
            return []
        if not (include := _INCLUDE.fullmatch(line)):
            return self._names(file, number, filter(None, map(str.strip, line.removeprefix("- ").split(","))))
        other = posixpath.normpath(posixpath.join(posixpath.dirname(file), include[1])).lstrip("/")
        if other in seen:
            return []
        is_list = OWNERS in posixpath.basename(other) and not other.startswith("../") and ":" not in other
        if not is_list or len(seen) > limits.NESTING or not self._text(other):
            self._note(file, number, "This names no OWNERS file of this repository, so it is passed over.")
            return []
        seen.add(other)
        return [name for entry in self._as_list(other, seen) if not entry.pattern for name in entry.names]


def _covers(folder: str, entry: _Entry, path: str) -> bool:
    start = folder and f"{folder}/"
    return path.startswith(start) and bool(entry.matches(path[len(start) :]))


def _folded(names: list[str]) -> set[str]:
    return {name.casefold() for name in names}


def _compiled(pattern: str) -> re.Pattern[str] | None:
    """Go matches any pattern quickly. Python does so only where little is repeated."""
    bare = re.sub(r"\\.|\[[^\]]*\]|\(\?", "x", pattern)
    if re.search(r"\)[*+{]", bare) or len(re.findall(r"[*+{]", bare)) > 3 or len(re.findall(r"\?|\)", bare)) > 12:
        return None
    try:
        return re.compile(pattern)
    except (re.error, OverflowError):
        return None
