"""Takes the secrets out of parsed data, before anything else sees it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..model.catalog import Deployment
from ..model.fields import Unquoted, is_blank
from ..model.places import OnCluster
from ..model.platform import Key
from ..model.secrets import Masker, Span, mask_value
from ..model.tree import Tree


@dataclass(frozen=True)
class Masked:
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
