"""What an importer hands back: its services, their slugs, and caveats on what it could not see."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..diagnostics import Diagnostic
from ..loading.catalog_file import unsafe_slug
from ..model.options import Fingerprints
from ..model.secrets import is_made_of_words
from ..model.slugs import claim

Entry = dict[str, Any]
"""A service in the catalog, or one of its records."""


class Origin(NamedTuple):
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(self)


@dataclass
class Imported:
    services: dict[str, Entry]
    """Catalog entries by slug."""
    diagnostics: list[Diagnostic]
    """An error does not stop the catalog from being written, but makes the exit status 1."""
    files: dict[str, str] = field(default_factory=dict)
    """Text that belongs beside the catalog, by path from its folder."""
    unowned: dict[str, dict[str, str]] = field(default_factory=dict)
    """By environment, the digests of the objects that belong to no service."""
    head: dict[str, Any] = field(default_factory=dict)
    """The catalog's keys beside `services`: the rules of no service, teams, systems and APIs."""
    fingerprints: Fingerprints = field(default_factory=dict)
    """Taken only for a comparison."""
    is_worse: bool = False
    """It lacks what the catalog has, for a fault that someone must mend, and so should not replace it."""


def assign_slugs(
    groups: Iterable[Iterable[Origin]], earlier: Mapping[str, str], reserved: Iterable[str] = ()
) -> dict[Origin, str]:
    """A name alone where that is free; earlier groups choose first.

    An origin keeps the slug that it has in the catalog already, since insights and links depend on it.
    """
    ordered = [sorted(set(group)) for group in groups]
    slugs = {origin: earlier[str(origin)] for group in ordered for origin in group if str(origin) in earlier}
    taken = {slug.lower() for slug in (*slugs.values(), *reserved)}
    places: set[tuple[str, str]] = set()
    for group in ordered:
        names = Counter(slug_of(origin.name) for origin in group)
        for origin in (origin for origin in group if origin not in slugs):
            slug = slug_of(origin.name)
            if slug in taken and (origin.namespace, origin.name) in places:
                slug += f"-{origin.kind.lower().removeprefix('helm')}"
            elif slug in taken or names[slug] > 1:
                slug = slug_of(f"{origin.namespace}-{origin.name}")
            slugs[origin] = claim(slug, taken)
        places.update((origin.namespace, origin.name) for origin in group)
    return slugs


def slug_of(name: str) -> str:
    slug = re.sub(r"[^\w.-]+", "-", name.lower())[:100].strip(".-") or "service"
    return f"{slug}-service" if unsafe_slug(slug) else slug


def without_empty(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value}


def filled_in(records: Iterable[Entry]) -> list[Entry]:
    """Those that say anything, each without its empty fields."""
    return list(filter(None, map(without_empty, records)))


class HidesObjects(str):
    """Whole objects may be missing, as those of a remote base."""


class Remark(str):
    """Nothing is unknown."""


def is_field_name(key: str) -> bool:
    """Whether a caveat may quote it. An unquoted comma makes a key of the rest of a value, which may be private."""
    return bool(re.fullmatch(r"[A-Za-z]{1,40}", key)) and is_made_of_words(key)


def caveat_record(text: str) -> Entry:
    """A caveat is a sentence. A plain one says that some settings are unknown."""
    hides = "objects" if isinstance(text, HidesObjects) else "nothing" if isinstance(text, Remark) else ""
    return {"text": str(text), "hides": hides} if hides else {"text": text}
