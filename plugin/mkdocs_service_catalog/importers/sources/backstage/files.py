"""Finds the entity files: those in a folder, and those that Locations name."""

import json
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....diagnostics import InputError, Location, finding
from ....loading import limits
from ....loading.catalog_file import is_yaml
from ....loading.document import read_bytes
from ....loading.edge import IGNORED, real, refuse_stray_link
from ....loading.json_document import parse_json
from ....loading.yaml_document import parse_yaml_stream
from ....workers import counter
from ..paths import alternatives
from .entities import Entity, Reference, entity_from, is_entity
from .values import Reading, Value, is_url

# Indented, it would be an entity quoted in some other object, such as a ConfigMap.
_DECLARES_ENTITY = re.compile(r"""^(?:- )?["']?apiVersion["']?\s*:\s*["']?backstage\.io/""", re.MULTILINE)
_TEMPLATED_NAME = re.compile(r"""^ {1,4}name:[^#\n]*\{[{%]|^\s*\{(?:%|\{-? ?(?:if|range|with)\b)""", re.MULTILINE)
_ALSO_READ = re.compile(r"catalog-info\.(?:json|ya?ml\.txt)", re.IGNORECASE)
"""Their services would otherwise be dropped without a word."""


def read_entities(path: Path, reading: Reading) -> dict[Reference, Entity]:
    """Of two entities with one name the first stays, as in Backstage."""
    entities: dict[Reference, Entity] = {}
    refuse_stray_link(path)
    reading.named.append(path)
    found = (file for file in _walk(real(path)) if _is_admitted(file, reading))
    waiting = deque((file, False) for file in found) if path.is_dir() else deque([(path, True)])
    seen: set[Path] = set()
    with counter("Files read") as count:
        while waiting:
            file, named = waiting.popleft()
            file = file.resolve()
            if file in seen or (values := _values_in(file, named, reading)) is None:
                continue
            seen.add(file)
            count()
            for entity in filter(None, map(entity_from, values)):
                if entity.key.kind == "location":
                    waiting += _targets(entity)
                elif (first := entities.setdefault(entity.key, entity)) is not entity:
                    place = first.metadata.at("name").location
                    message = f"{entity.key} is already defined at {place.shown}:{place.line}, so this one is left out."
                    entity.metadata.at("name").report("repeated-entity", f"{message} Rename or remove one.")
    return entities


def _is_admitted(file: Path, reading: Reading) -> bool:
    """Most ignored YAML was never meant as an entity, and is not worth a word."""
    if reading.edge.why_not(file) == IGNORED and not file.name.lower().startswith("catalog-info."):
        with suppress(OSError), file.open(encoding="utf-8-sig", errors="replace") as stream:
            if not _DECLARES_ENTITY.search(stream.read(limits.INSIGHTS_BYTES)):
                return False
    return reading.admits(file)


def _is_passed_over(name: str) -> bool:
    return name == "node_modules" or (name.startswith(".") and name != "..")


def _walk(folder: Path) -> Iterator[Path]:
    def stop(error: OSError) -> None:
        # A folder that cannot be listed would drop its services without a word.
        raise error

    for parent, folders, names in os.walk(folder, onerror=stop):
        folders[:] = sorted(name for name in folders if not _is_passed_over(name))
        # `._name` is what macOS leaves beside a file on other file systems.
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("._"))
        yield from (file for file in files if (is_yaml(file) or _ALSO_READ.fullmatch(file.name)) and file.is_file())


def _values_in(file: Path, named: bool, reading: Reading) -> list[Value] | None:
    """Returns None for a file that was only come across, and is not meant to hold entities."""
    try:
        content = read_bytes(file, limits.CATALOG_BYTES)
    except InputError as error:
        reading.diagnostics += error.diagnostics
        return []
    text = content.decode(json.detect_encoding(content), "replace")
    is_plain = named or file.stem.lower() == "catalog-info" or _DECLARES_ENTITY.search(text) is not None
    if not is_plain and "backstage.io/" not in text:
        return None
    try:
        is_json = file.suffix.lower() == ".json"
        documents = (
            [parse_json(file, content)] if is_json else list(parse_yaml_stream(file, content, limits.CATALOG_BYTES))
        )
    except InputError as error:
        if is_plain and (named or not _TEMPLATED_NAME.search(text)):
            reading.diagnostics += error.diagnostics
            return []
        if is_plain:
            reading.diagnostics.append(finding("not-inspected", Location(file), "Skipped this template of an entity."))
        return None
    values = []
    for document in documents:
        value = Value(reading, document, document.data)
        if isinstance(document.data, list) and any(map(is_entity, document.data)) and is_plain:
            value.report("wrong-type", "Entities cannot be the items of a list. Put a --- line between them.")
        elif is_entity(document.data) and "{{" in str(value.at("metadata", "name").data):
            value.report("not-inspected", "Skipped this template of an entity.")
        elif is_entity(document.data):
            reading.diagnostics += document.diagnostics
            values.append(value)
    return values


def _targets(location: Entity) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is named outright. A relative target of type `url` is a file beside this one."""
    spec = location.spec
    kind = spec.at("type").text() or "file"
    for value in spec.at("target").each() + spec.at("targets").each():
        target, folder = value.text(), location.metadata.document.file.parent
        if not target:
            continue
        if target.startswith("/") and not Path(target).is_file():
            # Backstage reads a repository by URL, where a leading slash starts at its top.
            target, folder = target.lstrip("/"), value.reading.root
        if is_url(target) or kind not in ("file", "url"):
            value.report("not-inspected", f"Skipped {target}, as an import reads only local files.")
        elif (folder / target).is_file():
            if value.reading.admits(folder / target, value.location, target):
                yield folder / target, True
        elif re.search(r"[*?\[{]", target):
            # A pattern must not make us list folders outside either.
            if not value.reading.admits(folder / re.sub(r"[^/]*[*?\[{].*", "", target), value.location, target):
                continue
            files = sorted({file for pattern in alternatives(target) for file in _matches(folder, pattern)})
            yield from ((file, False) for file in files if _is_admitted(file, value.reading))
            if not files and spec.at("presence").text() != "optional":
                value.report("missing-path", f'The target "{target}" matches no file.')
        elif spec.at("presence").text() != "optional":
            message = f'The target "{target}" is not a file. Correct the path, or set presence: optional.'
            value.report("unreadable-file", message)


def _matches(folder: Path, pattern: str) -> Iterator[Path]:
    path = Path(pattern)
    folder /= path.anchor
    # Backstage takes `**` inside a name for `*`, and at the end for all files; pathlib does neither in every version.
    parts = [part if part == "**" else re.sub(r"\*+", "*", part) for part in path.parts[bool(path.anchor) :]]
    if parts[-1:] == ["**"]:
        parts.append("*")
    for file in folder.glob("/".join(parts)) if parts else ():
        if file.is_file() and not any(_is_passed_over(p) and p not in parts for p in file.relative_to(folder).parts):
            yield file
