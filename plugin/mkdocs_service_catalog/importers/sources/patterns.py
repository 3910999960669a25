"""Patterns of file names."""

import re
from collections.abc import Mapping

from ..render.boundary import NotInspected

_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST = 1_000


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
