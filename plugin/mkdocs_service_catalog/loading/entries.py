"""A catalog's entries as services."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from ..cache import Cache
from ..diagnostics import Diagnostic, finding
from ..model.catalog import Facts
from ..model.places import OnCluster
from ..model.platform import Key, Place, Service
from ..model.secrets import Masker
from ..model.tree import texts_in
from .catalog_file import CatalogFile, unsafe_slug
from .masking import masked_entry, masked_texts, secrets_in_text, settings, source_of
from .validation import validate


class Entries:
    """Most entries hold no secret and no fault. Their facts depend on nothing else, and so can be kept."""

    def __init__(self, files: Mapping[Path, CatalogFile], cache: Cache) -> None:
        self._files = files
        written = {(path, slug): pair for path, file in files.items() for slug, pair in file.entries.items()}
        keyed = {files[path].digests[slug]: pair for (path, slug), pair in written.items()}
        found = cache.map(
            "entries", _has_no_secret, keyed, stored=bool, label="Reading the catalog", finish=_sound_facts
        )
        self._sound = dict(zip(written, found, strict=True))
        values = (pair for key, (entry, _) in written.items() if not self._sound[key] for pair in settings(entry))
        self.mask = Masker(values, public={slug for _, slug in written})

    def services(self, path: Path, content: bytes, diagnostics: list[Diagnostic]) -> dict[str, Service]:
        services, source, mask = {}, source_of(content), self.mask
        has_secrets = bool(mask.secrets)
        for slug, (written, place) in self._files[path].entries.items():
            if problem := unsafe_slug(slug):
                diagnostics.append(finding("unsafe-slug", place.at("slug"), f"The slug {problem}"))
            facts = self._sound[path, slug]
            if facts and not (has_secrets and any(mask.repeated("\n".join(texts_in(written))))):
                services[slug] = Service(slug, facts, place)
                continue
            entry, secrets = masked_entry(written, mask)
            texts = (text for text in masked_texts(written, entry, mask) if not _is_parameter(text.path, secrets))
            diagnostics += secrets_in_text(texts, place, source, slug)
            facts, problems = validate(Facts, entry, place, slug, slug)
            services[slug] = Service(slug, facts, place, secrets=secrets)
            diagnostics += problems
        return services


def _has_no_secret(pair: tuple[Any, Place]) -> bool:
    return bool(masked_entry(pair[0], Masker())[0] == pair[0])


def _sound_facts(pair: tuple[Any, Place], has_no_secret: bool) -> Facts | None:
    if not has_no_secret:
        return None
    facts, problems = validate(Facts, *pair, "")
    return None if problems else facts


def _is_parameter(path: tuple[Key, ...], secrets: Container[tuple[str, str]]) -> bool:
    names = [str(key).strip() for key in (path[1:] if path[:1] == ("environments",) else path)]
    if names[1:2] == ["clusters"] and names[3:4] == ["values"]:
        names[0] = OnCluster(names[0], names[2])
    return len(names) > 1 and (names[0], names[-1]) in secrets
