"""Patterns of file names."""

import re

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
