"""Reads insights files."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..cache import Cache, digest
from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.insights import Insights
from ..model.platform import Place
from ..model.secrets import Masker
from . import limits
from .catalog_file import normal_slug
from .document import Reader, place_in
from .masking import masked, masked_texts, secrets_in_text, source_of
from .validation import validate
from .yaml_document import parse_yaml


class InsightsFile(Struct, frozen=True):
    place: Place
    diagnostics: list[Diagnostic]
    insights: Insights | None = None
    digest: str = ""
    """Changes whenever `insights` does."""


class _Parsed(Struct, frozen=True):
    data: Any
    diagnostics: list[Diagnostic]
    lines: bytes = b""
    """Empty where the file is no YAML."""


def is_insights_file(file: Path) -> bool:
    """Hidden files are editors' locks and macOS's sidecars."""
    return file.suffix.lower() in (".yaml", ".yml") and not file.name.startswith(".")


def insights_files(folder: Path) -> list[Path]:
    return sorted(filter(is_insights_file, folder.glob("*")), key=str)


def misplaced_insights(folder: Path, lacking: Container[str]) -> Iterator[Diagnostic]:
    """Files that are not read, though named after a service without insights. `lacking` is in folded case."""
    for file in sorted(folder.rglob("*")) if lacking else ():
        name = re.sub(r"(?:\.(?:ya?ml|json|txt))+$", "", file.name, flags=re.IGNORECASE)
        is_read = file.parent == folder and is_insights_file(file)
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        if not is_read and not is_hidden and normal_slug(name).casefold() in lacking and os.path.isfile(file):
            message = f"This file is not read. Save it as {name}.yaml, directly in {folder.name}/."
            yield finding("orphan-insights", Location(file), message)


def read_insights(files: Sequence[Path], read: Reader, mask: Masker, cache: Cache) -> Iterator[InsightsFile]:
    contents = {}
    for file in files:
        try:
            contents[file] = read(file, limits.INSIGHTS_BYTES)
        except InputError as error:
            yield InsightsFile(Place(file, lambda _: 1), list(error.diagnostics))
    secrets = digest(*mask.secrets)
    digests = {file: digest(str(file), content, secrets) for file, content in contents.items()}

    def parse(file: Path) -> _Parsed:
        try:
            document = parse_yaml(file, contents[file], limits.INSIGHTS_BYTES)
        except InputError as error:
            return _Parsed(None, list(error.diagnostics))
        data = masked(document.data, mask)
        texts = masked_texts(document.data, data, mask)
        found = secrets_in_text(texts, document.root, source_of(contents[file]), normal_slug(file.stem))
        return _Parsed(data, [*document.diagnostics, *found], document.packed_lines())

    def validated(file: Path, parsed: _Parsed) -> InsightsFile:
        place, slug = place_in(file, parsed.lines), normal_slug(file.stem)
        insights, problems = validate(Insights, parsed.data, place, slug, slug)
        return InsightsFile(place, parsed.diagnostics + problems, insights if parsed.lines else None, digests[file])

    keyed = {key: file for file, key in digests.items()}
    yield from cache.map("insights", parse, keyed, stored=_Parsed, label="Reading insights", finish=validated)
