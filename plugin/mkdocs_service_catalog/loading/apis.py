"""The APIs of the catalogs and of the insights, with their providers and consumers."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..cache import Cache, digest
from ..diagnostics import Diagnostic, InputError, Location, Suggester, finding
from ..model.apis import Api, ApiFile, Definition, Described
from ..model.platform import Catalog, Service
from ..model.secrets import Masker
from ..model.slugs import claim, slugify
from .catalog_file import normal_slug
from .definitions import masked_definition, read_definition, type_of
from .edge import real
from .inputs import LinkedFiles
from .references import gathered

_SAYS_NOTHING = frozenset("openapi swagger api schema spec service index".split())


def read_apis(
    catalogs: Sequence[Catalog], services: Mapping[str, Service], linked: LinkedFiles, mask: Masker
) -> tuple[dict[str, Api], list[Diagnostic]]:
    apis: dict[str, Api] = {}
    texts: dict[str, tuple[str, Location]] = {}
    found = []
    for catalog in reversed(catalogs):
        for name, each in catalog.head.apis.items():
            apis[name] = Api(each, Definition(each.type), each.owner)
            texts |= {name: (each.definition, Location(catalog.file))} if each.definition else {}
    files: dict[str, object] = {}
    for slug, service in services.items():
        for index, written in enumerate(service.insights.apis):
            top, place = linked.top_of(linked.options.insights.resolve().parent), service.known_at("apis", index)
            # Others refer to the API by name, so that stays while the insights are under a former slug.
            (file, text, problem), name = _read(written, top, linked), _name_of(written, normal_slug(place.file.stem))
            identity = real(file) if file else written.file
            if files.setdefault(name, identity) != identity:
                wanted, name = name, claim(f"{slug}-{slugify(written.file.replace('/', ' '))}", set(apis))
                message = f'Another file is already the API "{wanted}", so this one is "{name}". Give it a name.'
                found.append(finding("unknown-api", place, message, slug))
            api = apis.setdefault(name, Api(written, Definition()))
            stated = {key: value for key, value in written if value and key in Described.model_fields}
            api.described = api.described.model_copy(update=stated)
            api.providers.append(slug)
            if file:
                api.file, texts[name] = file.relative_to(top).as_posix(), (text, Location(file))
            else:
                api.definition = Definition(written.type, problem=problem)
                message = f'The definition of {name}, "{written.file}", cannot be read. {problem}'
                found.append(_unread(place, message, [slug], is_fault="://" not in written.file))
    found += _define(apis, texts, linked, mask)
    found += _join(apis, services)
    return dict(sorted(apis.items())), found


def _name_of(written: ApiFile, slug: str) -> str:
    stem = Path(written.file).name.partition(".")[0]
    if stem.lower() == "asyncapi":
        return written.name or f"{slug}-events"
    return written.name or (slug if stem.lower() in _SAYS_NOTHING or not stem else stem)


def _read(written: ApiFile, top: Path, linked: LinkedFiles) -> tuple[Path | None, str, str]:
    """The file and its text, or why there are none."""
    if "://" in written.file:
        return None, "", "Nothing is fetched, so put it in the repository."
    for folder in (top, linked.options.insights, linked.options.catalog.parent):
        file = Path(os.path.normpath(real(folder) / written.file.lstrip("/").replace("\0", "")))
        try:
            if file.is_relative_to(top) and (text := linked.text(file)) is not None:
                return file, text, ""
        except InputError as error:
            return None, "", error.diagnostics[0].message
    return None, "", "It is not a file of the repository."


def _unread(place: Location, message: str, services: Sequence[str], *, is_fault: bool) -> Diagnostic:
    """A definition that is elsewhere, or in a language that we do not read, is nothing that its owner could mend."""
    found = finding("unread-api", place, message, *services)
    return found if is_fault else replace(found, severity="note")


def _definitions(
    apis: dict[str, Api], texts: dict[str, str], cache: Cache, stage: str, mask: Masker
) -> dict[str, Definition]:
    secrets = digest(*mask.secrets)
    keyed = {
        digest(name, text, apis[name].described.type, apis[name].file, secrets): name for name, text in texts.items()
    }

    def parsed(name: str) -> Definition:
        api, text = apis[name], texts[name]
        read = read_definition(text, api.described.type, Path(api.file).suffix)
        # A file that is no definition may be anything, and is not published.
        safe = masked_definition(read.text if api.file else text, read.type, mask)
        again = read_definition(safe, read.type) if read.text and safe != text else read
        return replace(again, text=safe, problem=mask(again.problem))

    return dict(zip(texts, cache.map(stage, parsed, keyed), strict=True))


def _define(
    apis: dict[str, Api], texts: dict[str, tuple[str, Location]], linked: LinkedFiles, mask: Masker
) -> list[Diagnostic]:
    found = []
    definitions = _definitions(
        apis, {name: text for name, (text, _) in texts.items()}, linked.options.cache, "apis", mask
    )
    top = linked.top_of(linked.options.insights.resolve().parent) if texts else Path()

    def read(file: Path) -> str | None:
        return linked.text(file) if file.is_relative_to(top) else None

    split = (name for name, definition in definitions.items() if definition.is_split and apis[name].file)
    wholes = {name: gathered(texts[name][0], texts[name][1].file, read) for name in split}
    for name, whole in _definitions(apis, wholes, linked.options.cache, "split-apis", mask).items() if wholes else ():
        # The download stays the file as it was written.
        written = definitions[name]
        definitions[name] = replace(whole, text=written.text, suffix=written.suffix) if written.text else whole
    for name, definition in definitions.items():
        api, place = apis[name], texts[name][1]
        api.definition = definition
        if definition.problem:
            message = f"The operations of {name} cannot be read. {definition.problem}"
            is_fault = bool(api.file and (type_of(api.described.type) or not api.described.type))
            place = replace(place, line=definition.line) if api.file else place
            found.append(_unread(place, message, api.providers, is_fault=is_fault))
    return found


def _join(apis: dict[str, Api], services: Mapping[str, Service]) -> list[Diagnostic]:
    """A name that nothing defines still says who provides it and who calls it."""
    found, suggest = [], Suggester(apis)
    for slug, service in services.items():
        for name in service.facts.provides_apis:
            apis.setdefault(name, Api(Described(), Definition())).providers.append(slug)
    for slug, service in services.items():
        for index, name in enumerate(service.insights.consumes_apis):
            if name not in apis or not (apis[name].providers or apis[name].described.model_fields_set):
                message = f'{slug} consumes the API "{name}", which nothing defines.{suggest(name)}'
                found.append(finding("unknown-api", service.known_at("consumes_apis", index), message, slug))
        for name in service.consumes_apis:
            apis.setdefault(name, Api(Described(), Definition())).consumers.append(slug)
    spellings = {service.owner.casefold(): service.owner for service in services.values()}
    for api in apis.values():
        api.owner = spellings.get(api.owner.casefold(), api.owner)
        api.providers = list(dict.fromkeys(api.providers))
        api.owner = api.owner or next((services[slug].owner for slug in api.providers), "")
    return found
