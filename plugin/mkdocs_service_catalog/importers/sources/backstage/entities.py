"""Backstage's entities, what each says of itself, and the references between them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from ....diagnostics import Suggester, counted
from ...imported import Origin, without_empty
from .values import Value

SERVICE_KINDS = ("component", "resource")
_KINDS = (*SERVICE_KINDS, "api", "system", "domain", "group", "user", "location")
_KEYS = {
    "metadata": ("name", "namespace", "title", "description", "tags", "links", "annotations"),
    "spec": ("type", "lifecycle", "owner", "system", "dependsOn", "dependencyOf", "providesApis", "consumesApis"),
}
_REFERENCE = re.compile(r"(?:([^:/]+):)?(?:([^/]+)/)?([^:/].*)")
# Code is matched only to be passed over.
_CODE_OR_RELATIVE_LINK = re.compile(
    r"(?P<code>```.*?```|`[^`]*`)|!?\[(?P<text>[^\[\]]*)\]\((?!<?(?:[a-zA-Z][\w+.-]*:|//))[^()]*\)", re.DOTALL
)


class Reference(NamedTuple):
    """In lower case, which is how Backstage compares them."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}:{self.namespace}/{self.name}"


@dataclass(frozen=True)
class Entity:
    origin: Origin
    metadata: Value
    spec: Value

    @property
    def key(self) -> Reference:
        return Reference(*(map(_compared, self.origin)))

    def reference(self, value: Value, default_kind: str) -> Reference:
        """Reads `[kind:][namespace/]name`. The namespace defaults to this entity's own, not to `default`."""
        text = re.sub(r" ?([:/]) ?", r"\1", _compared(value.text()))
        match = _REFERENCE.fullmatch(text)
        kind, namespace, name = match.groups() if match else (None, None, text)
        return Reference(kind or default_kind, namespace or self.key.namespace, name)


def _compared(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def is_entity(data: object) -> bool:
    """Kustomize, Dapr and others have a kind `Component` too, so the API group decides where there is one."""
    if not isinstance(data, dict):
        return False
    if version := data.get("apiVersion"):
        return str(version).strip().lower().startswith("backstage.io/")
    return str(data.get("kind")).strip().lower() in SERVICE_KINDS and "spec" in data


def entity_from(value: Value) -> Entity | None:
    kind, metadata = value.at("kind").text(), value.at("metadata")
    if not kind:
        value.report("wrong-type", "This entity has no kind. Add one, such as kind: Component.")
        return None
    # Plugins add kinds of their own, so only a near miss is taken for a typo.
    if kind.lower() not in _KINDS and (close := get_close_matches(_plain(kind), SERVICE_KINDS, cutoff=0.85)):
        value.at("kind").report("unknown-key", f'The kind "{kind}" is not imported. Did you mean "{close[0].title()}"?')
    name = metadata.at("name").text()
    if not name:
        if kind.lower() in _KINDS:
            metadata.report("wrong-type", f"This {kind} has no metadata.name. Add one, or check the indentation.")
        return None
    origin = Origin(kind.capitalize(), metadata.at("namespace").text() or "default", name)
    entity = Entity(origin, metadata, value.at("spec"))
    if entity.key.kind in SERVICE_KINDS:
        _report_stray_keys({"": value, "metadata": entity.metadata, "spec": entity.spec})
    return entity


def _plain(word: str) -> str:
    return re.sub(r"[-_ ]", "", unicodedata.normalize("NFKC", word).lower())


def _report_stray_keys(sections: dict[str, Value]) -> None:
    """Entities may carry keys of their own, so only one of ours that is misspelt or misplaced is reported."""
    homes = {key.lower(): (section, key) for section, keys in _KEYS.items() for key in keys}
    homes |= {section: ("", section) for section in _KEYS}
    for section, value in sections.items():
        for key in value.mapping():
            home, known = homes.get(_plain(key), (section, key))
            if known not in sections[home].mapping():
                meant = f"{home}.{known}".lstrip(".")
                value.at(key).report("unknown-key", f'"{key}" is not read here. Did you mean "{meant}"?')


def description_of(entity: Entity) -> str:
    """A relative link leads into Backstage or the entity's repository. On our site it would be a broken one."""
    text = entity.metadata.at("description").text()
    return _CODE_OR_RELATIVE_LINK.sub(lambda match: match["code"] or match["text"], text)


def links_of(entity: Entity) -> Iterator[dict[str, str]]:
    for link in entity.metadata.at("links").each():
        is_bare = isinstance(link.data, str)
        url = link.text() if is_bare else link.at("url").text()
        if re.match(r"[a-zA-Z][\w+.-]*:", url):
            yield without_empty({"text": "" if is_bare else link.at("title").text(), "url": url})
        elif url:
            link.report(
                "not-inspected", f'Skipped the link "{url}", which works only inside Backstage. Give a full URL.'
            )
        else:
            link.report("wrong-type", "This link has no url. Add one, or check the indentation.")


class Relations:
    def __init__(self, entities: dict[Reference, Entity]) -> None:
        self._entities = entities
        self.services = [entities[key] for key in sorted(entities) if key.kind in SERVICE_KINDS]
        self._suggesters = {
            kind: Suggester(
                [f"{key.namespace}/{key.name}".removeprefix("default/") for key in entities if key.kind == kind]
            )
            for kind in {key.kind for key in entities}
        }
        self._undefined: defaultdict[Reference, list[Value]] = defaultdict(list)
        self._providers: defaultdict[Reference, list[Reference]] = defaultdict(list)
        for service in self.services:
            for value in service.spec.at("providesApis").each():
                self._providers[self._named(service, value, "api")].append(service.key)

    def owner(self, service: Entity) -> str:
        value = service.spec.at("owner")
        return self.readable(self._named(service, value, "group")) if value.text() else ""

    def apis(self, service: Entity, field: str) -> list[str]:
        keys = (service.reference(value, "api") for value in service.spec.at(field).each())
        return sorted({self.readable(key) for key in keys if key.name and key.kind == "api"})

    def layer(self, service: Entity) -> str:
        value = service.spec.at("system")
        if not value.text():
            return ""
        key = self._named(service, value, "system")
        system = self._entities.get(key)
        return (system and system.metadata.at("title").text()) or self.readable(key)

    def uses(self) -> dict[Reference, dict[Reference, set[str]]]:
        """For each service, those that it needs, with the APIs through which it does."""
        uses: dict[Reference, dict[Reference, set[str]]] = {service.key: {} for service in self.services}
        for user, used, api in self._edges():
            if user != used:
                uses[user].setdefault(used, set()).update([api] if api else [])
        return uses

    def report_undefined(self) -> None:
        """Once for each name. Where no file defines the kind at all, it is kept elsewhere, as groups often are."""
        for key, values in self._undefined.items():
            if key.kind in self._suggesters:
                others = f" It is named in {counted(len(values) - 1, 'more place')}." * (len(values) > 1)
                message = f"No imported file defines {key}, so only its name is used.{others}{self._suggest(key)}"
                min(values, key=lambda value: value.location).report("unknown-dependency", message)

    def _named(self, service: Entity, value: Value, default_kind: str) -> Reference:
        """Reads a reference whose name serves even where nothing defines it."""
        key = service.reference(value, default_kind)
        if key not in self._entities:
            self._undefined[key].append(value)
        return key

    def readable(self, key: Reference) -> str:
        """One spelling for all references to an entity: its own, else lower case."""
        name = self._entities[key].origin.name if key in self._entities else key.name
        return name if key.namespace == "default" else f"{key.namespace}/{name}"

    def _edges(self) -> Iterator[tuple[Reference, Reference, str]]:
        for service in self.services:
            for field, kind, verb in (("dependsOn", "", "depends on"), ("consumesApis", "api", "consumes")):
                for value in service.spec.at(field).each():
                    for used, api in self._services_behind(service, value, kind, verb):
                        yield service.key, used, api
            for value in service.spec.at("dependencyOf").each():
                for user, _ in self._services_behind(service, value, "", "is a dependency of"):
                    yield user, service.key, ""

    def _services_behind(self, service: Entity, value: Value, kind: str, verb: str) -> list[tuple[Reference, str]]:
        key = service.reference(value, kind)
        if not key.name:
            return []
        # Backstage has no default kind for a dependency and rejects the entity. One match leaves no doubt, though.
        candidates = [key] if key.kind else [key._replace(kind=kind) for kind in SERVICE_KINDS]
        found = [each for each in candidates if each in self._entities or each in self._providers]
        said = f'{service.origin.name} {verb} "{value.text()}"'
        if not found:
            hint = next(filter(None, map(self._suggest, candidates)), "")
            where = f" in the namespace {key.namespace}" * (key.namespace != "default")
            value.report("unknown-dependency", f"{said}, which no imported file defines{where}. It is left out.{hint}")
        elif len(found) > 1:
            message = (
                f"{said}, which is both a Component and a Resource. It is left out. Write {found[0]} or {found[1]}."
            )
            value.report("unknown-dependency", message)
        elif found[0].kind in SERVICE_KINDS:
            return [(found[0], "")]
        elif key in self._providers:
            return [(provider, self.readable(key)) for provider in self._providers[key]]
        else:
            why = "no imported Component provides" if key.kind == "api" else "is neither a Component nor a Resource"
            value.report("not-inspected", f"{said}, which {why}. It adds no dependency.")
        return []

    def _suggest(self, key: Reference) -> str:
        for kind in SERVICE_KINDS if key.kind in SERVICE_KINDS else (key.kind,):
            for namespace in (key.namespace, "default"):
                if (namesake := Reference(kind, namespace, key.name)) in self._entities:
                    return f' Did you mean "{namesake}"?'
        suggest = self._suggesters.get(key.kind)
        return suggest(f"{key.namespace}/{key.name}".removeprefix("default/")) if suggest else ""
