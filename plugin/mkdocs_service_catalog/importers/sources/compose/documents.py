"""A Compose file, as the YAML library of Compose reads it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from ....diagnostics import InputError, finding
from ....loading import limits
from ....loading.document import Document, Lined, read_bytes
from ....loading.yaml_document import parse_yaml_stream
from ....model.platform import Key

Tags = dict[tuple[Key, ...], str]

_INTEGER = re.compile(r"([-+]?)(?:0(?=[0-7])([0-7]{1,21})|(0[xX][\da-fA-F]{1,16}|0[oO][0-7]{1,21}|0[bB][01]{1,64}))")
_DECIMAL = re.compile(r"[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(?:(?<=T.{8})Z|(?<= .{8})))?")


def documents_in(file: Path) -> list[Document]:
    content = read_bytes(file, limits.CATALOG_BYTES)
    stream = parse_yaml_stream(file, content, limits.CATALOG_BYTES, keep_tags=True, retyped=_retyped)
    documents = [document for document in stream if document.data]
    for document in documents:
        if errors := [found for found in document.diagnostics if found.code == "repeated-key"]:
            raise InputError(*errors)
        if not isinstance(document.data, dict) or not isinstance(document.data.get("services"), dict | None):
            message = "A Compose file is a mapping, whose services are a mapping by name."
            raise InputError(finding("wrong-type", document.root.at("services"), message))
        document.tags |= _through_aliases(document) if document.tags else {}
    return documents


def unless_reset(value: Any, path: tuple[Key, ...], tags: Tags) -> Any:
    """Compose drops whatever has `!reset` from its own file, be it a key or an item of a list."""
    if not tags or not isinstance(value, dict | list):
        return value
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    kept = {key: unless_reset(item, (*path, key), tags) for key, item in entries if tags.get((*path, key)) != "!reset"}
    return kept if isinstance(value, dict) else list(kept.values())


def _retyped(text: str) -> str:
    """What has no quotes is read as a number, a flag or a date, and reaches the container as Go prints that."""
    if text in ("True", "TRUE", "False", "FALSE"):
        return text.lower()
    if moment := _MOMENT.fullmatch(text):
        with suppress(ValueError):
            return f"{date.fromisoformat(moment[1])} {moment[2] or '00:00:00'} +0000 UTC"
    digits = text if text.startswith("_") else text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        return str(int(integer[1] + (integer[3] or f"0o{integer[2]}"), 0))
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,19}", digits) and -(2**63) <= int(digits) < 2**64:
        return str(int(digits))
    if len(digits) > 200 or not _DECIMAL.fullmatch(digits):
        return text
    number = Decimal(repr(float(digits))).normalize()
    power = number.adjusted()
    return f"{number:f}" if -4 <= power < 6 else f"{number.scaleb(-power):f}e{power:+03}"


def _through_aliases(document: Document) -> Tags:
    """An alias brings the tags of its anchor along. It shares the lines of what is inside the anchor."""

    def walk(lines: Lined, path: tuple[Key, ...]) -> Iterator[tuple[tuple[Key, ...], int]]:
        yield path, id(lines.inside)
        for key, inner in lines.inside.items():
            yield from walk(inner, (*path, key))

    places = dict(walk(document.lines, ()))
    tagged = {places[path]: tag for path, tag in document.tags.items() if path in places}
    return {path: tagged[place] for path, place in places.items() if place in tagged}
