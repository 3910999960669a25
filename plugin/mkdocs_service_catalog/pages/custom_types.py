"""`crds/`: a page for each custom type."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ..checks.review import Review
from ..diagnostics import MANIFEST_CODES
from ..kubernetes.schemas import Field
from ..kubernetes.types import CustomType
from ..model.knowledge import Hidden, known_in_part, partly_known
from ..model.kubernetes import Crd, CrdVersion, CustomResource
from ..model.placing import Placed
from ..model.platform import Service
from ..runbooks.custom_types import type_runbooks
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document, Ref
from .parts.runbooks import named_in, page_runbooks
from .services import version_order

_ANCHORS = ("top", "overview", "versions", "instances", "deleting", "operations", "fields")


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if types := review.types.all:
        yield Page("crds", _types, "Custom types")
    for found in types:
        yield Page(layout.type_folder(found), partial(_type, found), holder=found.holder.slug)


def _types(context: Context) -> Document:
    rows = [(type_ref(context, found), len(found.instances)) for found in context.review.types.all]
    return context.document("crds.html", "crds", "Custom types", rows=rows, unseen=context.once(_unseen))


def _unseen(review: Review) -> str:
    """Why there may be CRDs and instances that the catalog lacks."""
    return known_in_part(partly_known(review.platform, Hidden.OBJECTS))


def _type(found: CustomType, context: Context) -> Document:
    folder, review, refs = context.layout.type_folder(found), context.review, context.refs
    book = page_runbooks(
        context, folder, found.kind, type_runbooks(found, review.platform, review.options.environments)
    )
    holders = [*found.providers, *found.users]
    notes = [note for service in holders[:LONGEST_LIST] for note in context.kubernetes_findings(service.slug)]
    notes += (note for note in context.findings[""] if note.severity == "note" and note.code in MANIFEST_CODES)
    findings = [note for note in notes if _is_about(note.message, found)]
    definitions = [
        Definition(environments, crd, _newest_first(crd), _distinct_schemas(context, crd))
        for environments, crd in found.definitions_by_environment(review.platform.environments)
    ]
    protected = [each for each in definitions if each.crd.protected]
    return context.document(
        "crd.html",
        folder,
        found.kind,
        naming=named_in(book),
        type=type_ref(context, found),
        operators=[refs[service.slug] for service in found.operators],
        is_operator_inferred=not any(service.facts.operator for service in found.operators),
        operators_in=found.inferred_in,
        instances=[(refs.get(service.slug), resource) for service, resource in found.instances],
        unseen=context.once(_unseen),
        definitions=definitions,
        defined_in=[name for each in definitions for name in each.environments],
        short_names=_said_once([Placed(", ".join(d.crd.short_names), tuple(d.environments)) for d in definitions]),
        scopes=_said_once([Placed(each.crd.scope, tuple(each.environments)) for each in definitions]),
        is_protected=bool(protected),
        protected_in=[name for each in protected for name in each.environments] if protected != definitions else [],
        findings=context.notes(dict.fromkeys(findings)),
        wide=False,
        words=" ".join([found.name, *(found.crd.short_names if found.crd else [])]),
        anchors=_ANCHORS,
        book=book,
        pack_template="parts/pack_type.html",
    )


def _said_once(lines: list[Placed[str]]) -> list[Placed[str]]:
    if len({line.value for line in lines}) > 1:
        return lines
    return [Placed(line.value) for line in lines[:1] if line.value]


def _is_about(message: str, found: CustomType) -> bool:
    return found.kind in re.findall(r"\w+", message)


def _newest_first(crd: Crd) -> list[CrdVersion]:
    return sorted(crd.versions, key=lambda version: version_order(version.name), reverse=True)


def _distinct_schemas(context: Context, crd: Crd) -> list[tuple[list[str], Field]]:
    """Versions often share a schema, which is then shown once. The storage version comes first."""
    schemas: dict[str, tuple[list[str], Field]] = {}
    for version in sorted(_newest_first(crd), key=lambda version: not version.storage):
        schema = context.review.platform.schema_of(crd).at(version.name)
        if version.served and schema.data:
            key = json.dumps(schema.data, sort_keys=True)
            schemas.setdefault(key, ([], Field("", "", schema, False)))[0].append(version.name)
    return list(schemas.values())


@dataclass(frozen=True)
class TypeRef:
    group: str
    kind: str
    name: str
    providers: list[Ref]
    is_inferred: bool
    """Git does not hold its CRD, so its providers are known only by their charts."""
    inferred_in: dict[str, list[str]]

    @property
    def is_unowned(self) -> bool:
        """Its CRD is in Git, and belongs to no service."""
        return not self.providers and not self.is_inferred


@dataclass(frozen=True)
class ServiceTypes:
    provided: list[TypeRef]
    created: list[tuple[TypeRef, list[CustomResource]]]


class Definition(NamedTuple):
    environments: list[str]
    """Empty where every environment has this one."""
    crd: Crd
    versions: list[CrdVersion]
    schemas: list[tuple[list[str], Field]]


def type_ref(context: Context, found: CustomType) -> TypeRef:
    providers = [context.refs[service.slug] for service in found.providers]
    return TypeRef(
        found.group, found.kind, found.name, providers, not found.crd, {} if found.crd else found.inferred_in
    )


def service_types(context: Context, service: Service) -> ServiceTypes:
    types = context.review.types
    created: dict[tuple[str, str], tuple[TypeRef, list[CustomResource]]] = {}
    for resource in service.facts.resources:
        if found := types.of(resource):
            created.setdefault((found.group, found.kind), (type_ref(context, found), []))[1].append(resource)
    provided = [type_ref(context, found) for found in types.provided.get(service.slug, [])]
    return ServiceTypes(provided, [created[key] for key in sorted(created)])
