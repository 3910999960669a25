"""Paths from the top of a repository, which is `.`, and patterns for them."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping

from ..render.boundary import NotInspected

_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST = 1_000


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def joined(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def is_within(path: str, folder: str) -> bool:
    return folder in (".", path) or path.startswith(f"{folder}/")


def above(path: str) -> Iterator[str]:
    """The folders that hold it, nearest first."""
    while path != ".":
        yield (path := folder_of(path))


def folders_holding(files: Iterable[str]) -> set[str]:
    return {".", *(folder for file in files for folder in above(file))}


def from_top(path: str) -> str:
    """There, `..` and a leading `/` lead nowhere."""
    return posixpath.normpath(f"/{path}").lstrip("/") or "."


def fixed_part(pattern: str) -> str:
    """The folders before its first wildcard or variable."""
    return from_top(re.sub(r"[^/]*[*?\[{].*", "", pattern, flags=re.DOTALL))


def alternatives(pattern: str) -> list[str]:
    """`{a,b}.yaml` as `a.yaml` and `b.yaml`."""
    found, pending = [], [pattern]
    while pending:
        text = pending.pop()
        if match := _BRACES.search(text):
            pending += (
                text[: match.start()] + choice + text[match.end() :] for choice in reversed(match[1].split(","))
            )
        else:
            found.append(text)
        if len(found) + len(pending) > _MOST:
            raise NotInspected(f"One of its patterns passes the limit of {_MOST:,} alternatives.")
    return found


def expression_of(glob: str, wildcards: Mapping[str, str], fields: Mapping[str, tuple[str, str]]) -> str:
    """A regular expression. `fields` has a group's name and expression for each text that stands for a value."""
    tokens = "|".join(map(re.escape, sorted([*wildcards, *fields], key=len, reverse=True)))
    expression, seen = "", set()
    for part in re.split(f"({tokens})", glob):
        if part in fields:
            name, value = fields[part]
            expression += f"(?P={name})" if name in seen else f"(?P<{name}>{value})"
            seen.add(name)
        else:
            expression += wildcards.get(part) or re.escape(part)
    return expression


def bears_name(file: str, chart: str) -> bool:
    """As `prod/web.yaml`, `web/prod.yaml` and `values-web.yaml` do for the chart in a folder `web`."""
    return bool(re.search(rf"(?:^|[/.]|values[-_]){re.escape(chart)}(?:[/.]|[-_]values)", file))
