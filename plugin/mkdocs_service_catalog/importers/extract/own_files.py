"""Gives a service its own files as its source, in place of a chart or a folder that it shares with others."""

from collections import Counter
from pathlib import Path

from ..found import Environment, Found
from ..tracing.tracer import Tracer


def give_own_sources(here: Environment, tracer: Tracer, repository: Path) -> None:
    users = Counter(found.facts.get("source") for found in here.services.values())
    readers = Counter(file for found in here.services.values() for file in _inputs_of(found))
    for origin, found in here.services.items():
        source = found.facts.get("source")
        if not source or not found.declared or users[source] < 2 or _bears_name(source, origin.name):
            continue
        own = (file for file in _inputs_of(found) if readers[file] == 1 and file.is_relative_to(repository))
        if values := next(filter(Path.is_file, own), None):
            found.facts["source"] = values.relative_to(repository).as_posix()
        elif entry := tracer.declaration(found.declared):
            found.facts["source"] = entry.file


def _inputs_of(found: Found) -> dict[Path, None]:
    return {each: None for applied in found.applied for each in applied.inputs if isinstance(each, Path)}


def _bears_name(folder: str, name: str) -> bool:
    """As `apps/shop/base` is the folder of both `shop-eu` and `shop-us`."""
    parts = folder.split("/")
    return any(f"-{part}-" in f"-{name}-" for part in parts[1:] or parts)
