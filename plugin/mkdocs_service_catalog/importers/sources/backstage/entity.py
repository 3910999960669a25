"""Backstage's entities, what each says of itself, and the references between them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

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
