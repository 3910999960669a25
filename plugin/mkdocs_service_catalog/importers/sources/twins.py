"""Several entries of one environment are its clusters. This names them."""

import os
from pathlib import PurePosixPath

from ...folders import Refusal
from ...model.places import places_on
from ..request import Request


def entries_by_place(request: Request) -> dict[str, str]:
    found: dict[str, str] = {}
    for environment, written in request.entries.items():
        paths = {_parts(request, path): path for path in written}
        names = _what_tells_apart(list(paths))
        for index, parts in enumerate(paths if len(paths) > 1 else ()):
            for rule in (
                rule for rule in request.rules.clusters if rule.entry and _parts(request, rule.entry) == parts
            ):
                rule.mark_used()
                names[index] = rule.name
        if len(set(names)) < len(names):
            raise Refusal(f"Two clusters of {environment} have one name: {', '.join(names)}. Name each in the rules.")
        found |= dict(zip(places_on(environment, names), paths.values(), strict=True))
    return found


def _parts(request: Request, path: str) -> tuple[str, ...]:
    return PurePosixPath(os.path.relpath(request.path / path, request.path)).parts


def _what_tells_apart(paths: list[tuple[str, ...]]) -> list[str]:
    """`00` and `01` of `clusters/prod/00/flux` and `clusters/prod/01/flux`."""
    while all(len(parts) > 1 for parts in paths) and len({parts[0] for parts in paths}) == 1:
        paths = [parts[1:] for parts in paths]
    while all(len(parts) > 1 for parts in paths) and len({parts[-1] for parts in paths}) == 1:
        paths = [parts[:-1] for parts in paths]
    return ["-".join(parts) or "root" for parts in paths]
