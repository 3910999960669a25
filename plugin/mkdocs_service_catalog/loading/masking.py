"""Takes the secrets out of parsed data, before anything else sees it, and reports those in text."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from msgspec import Struct

from ..diagnostics import Diagnostic, Location, finding
from ..model.catalog import Deployment
from ..model.fields import Unquoted, is_blank
from ..model.places import OnCluster
from ..model.platform import Key, Place
from ..model.secrets import Masker, Span, mask_value
from ..model.tree import Tree
from .fences import Fence, fences_in

_HOLD_FENCES = ("verification", "resolution", "body")


class Masked(Struct, frozen=True):
    """A text as it was written, and where its secrets are."""

    path: tuple[Key, ...]
    text: str
    spans: list[Span]


def parameter_tables(entry: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each environment and cluster of a catalog entry with its parameters, however they are written."""
    if not isinstance(entry, dict):
        return
    tables = [(name, entry.get(name)) for name in ("dev", "prod")]
    if isinstance(entry.get("environments"), dict):
        for name, value in entry["environments"].items():
            here = Tree(Deployment.expand(value))
            tables.append((name.strip(), here.get("values")))
            for cluster in here.mapping("clusters"):
                tables.append((OnCluster(name.strip(), cluster.strip()), here.get("clusters", cluster, "values")))
    yield from ((name, table) for name, table in tables if isinstance(table, dict))


def parameters(entry: Any) -> Iterator[tuple[str, str, str]]:
    for environment, table in parameter_tables(entry):
        yield from ((environment, name, value) for name, value in table.items() if isinstance(value, str))


def _variable_tables(entry: Any) -> Iterator[dict[str, Any]]:
    return (record.get("values") for record in Tree(entry).each("variables") if record.has("values"))


def settings(entry: Any) -> Iterator[tuple[str, str]]:
    """Each name and value among its parameters and environment variables."""
    yield from ((name, value) for _, name, value in parameters(entry))
    yield from (pair for table in _variable_tables(entry) for pair in table.items() if isinstance(pair[1], str))


def masked(data: Any, mask: Masker) -> Any:
    if isinstance(data, str):
        return data if len(data) < 8 or isinstance(data, Unquoted) else mask(data)
    if isinstance(data, dict):
        return {key: masked(value, mask) for key, value in data.items()}
    return [masked(item, mask) for item in data] if isinstance(data, list) else data


def masked_texts(before: Any, after: Any, mask: Masker, path: tuple[Key, ...] = ()) -> Iterator[Masked]:
    """The texts in which masking made a difference. Their paths count as the model does, without blank items."""
    if before == after:
        return
    if isinstance(before, str):
        yield Masked(path, before, mask.find(before))
    elif isinstance(before, dict):
        for key, value in before.items():
            yield from masked_texts(value, after[key], mask, (*path, key))
    elif isinstance(before, list):
        pairs = (pair for pair in zip(before, after, strict=True) if path[-1:] == ("steps",) or not is_blank(pair[0]))
        for index, (old, new) in enumerate(pairs):
            yield from masked_texts(old, new, mask, (*path, index))


def masked_entry(entry: Any, mask: Masker) -> tuple[Any, dict[tuple[str, str], str]]:
    """Also returns a digest of each masked value, which is never published."""
    originals = {(environment, name): value for environment, name, value in parameters(entry)}
    entry = masked(entry, mask)
    for table in _variable_tables(entry):
        table.update({name: mask_value(name, value) for name, value in table.items() if isinstance(value, str)})
    digests = {}
    for environment, table in parameter_tables(entry):
        for name, value in table.items():
            if isinstance(value, str):
                table[name] = mask_value(name, value)
                original = originals.get((environment, name), value)
                if table[name] != original:
                    digest = hashlib.sha256(original.encode(errors="replace")).hexdigest()
                    digests[environment, name.strip()] = digest
    return entry, digests


def source_of(content: bytes) -> Callable[[], list[str]]:
    return cache(lambda: content.decode(json.detect_encoding(content), errors="replace").split("\n"))


def secrets_in_text(
    found: Iterable[Masked], place: Place, source: Callable[[], list[str]], slug: str
) -> Iterator[Diagnostic]:
    """`source` gives the lines of the file, for a secret may be far below the start of its text."""
    for masked in found:
        key = next((key for key in reversed(masked.path) if isinstance(key, str)), "entry")
        message = (
            f"The {key} of {slug} holds a secret. It is masked in all that we publish, but is in Git: "
            "change it, and write where it is kept."
        )
        first = place.at(*masked.path).line
        commands = set(_command_lines(masked))
        lines = source()[first - 1 : first + len(masked.text)]
        # A text's secrets come in the order of the file.
        row = column = line = position = 0
        for start, end in masked.spans:
            line, position = line + masked.text.count("\n", position, start), start
            row, column = _find(masked.text[start:end].split("\n")[0], lines, row, column)
            if line not in commands:
                yield finding("secret-in-value", Location(place.file, first + row), message, slug)


def _find(secret: str, lines: list[str], row: int, column: int) -> tuple[int, int]:
    """Stays where it is if the file spells the secret otherwise, as with escapes."""
    for index in range(row, len(lines)):
        if (at := lines[index].find(secret, column if index == row else 0)) >= 0:
            return index, at + len(secret)
    return row, column


def _command_lines(masked: Masked) -> Iterator[int]:
    path = masked.path
    if path[:1] != ("operations",):
        return
    is_step = path[-1] in ("run", "steps") or (path[-2:-1] == ("steps",) and isinstance(path[-1], int))
    whole = Fence(-1, 0, "", "sh", masked.text)
    for fence in [whole] if is_step else fences_in(masked.text) if path[-1] in _HOLD_FENCES else []:
        for number, line in enumerate(fence.code.split("\n") if fence.is_shell else (), fence.start + 1):
            is_comment = line.lstrip().startswith("#") and path[-1] != "run"
            if line.lstrip().startswith("$ ") if fence.is_session else not is_comment:
                yield number
