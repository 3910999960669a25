"""The model as overrides of templates get it. Our own templates read only their document."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from ..diagnostics import Diagnostic, Location
from ..pages.context import LONGEST_LIST, Context
from ..pages.document import Document, Note
from ..pages.parts.configuration import version_row
from ..pages.parts.table import row_of
from ..pages.parts.types import TypeRef
from ..pages.service import ServiceDocument, source_url


class Released:
    def __init__(self, context: Context, render: Callable[..., str]) -> None:
        self._context, self._review, self._render = context, context.review, render

    @property
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"narrowed": str, "rows": lambda services: [row_of(self._review, each.slug) for each in services]}

    def counterpart(self, part: object) -> object:
        if isinstance(part, Note):
            location = Location(self._review.repository.root / part.file, part.line)
            return Diagnostic(part.severity, part.code, location, part.message)
        if isinstance(part, TypeRef):
            return next(
                found for found in self._review.types.all if (found.group, found.kind) == (part.group, part.kind)
            )
        is_ours = type(part).__module__.startswith(__name__.partition(".")[0])
        return (
            self._review.platform.services.get(getattr(part, "slug", "")) if is_ours and hasattr(part, "name") else None
        )

    def variables(self, document: Document, template: str) -> dict[str, Any]:
        review, options, page = self._review, self._review.options, self._context.pages.get(document.folder)
        found: dict[str, Any] = {
            "platform": review.platform,
            "repository": review.repository,
            "graph": review.graph,
            "alerts": review.alerts,
            "stamp": self._context.history.stamp(page.source if page else None),
            "contexts": [
                {"name": name, "context": environment.context, "production": options.is_production(name)}
                for name, environment in options.environments.items()
                if environment.context
            ],
        }
        if isinstance(document, ServiceDocument):
            return found | self._of_service(document, template)
        if template == "home.html":
            found |= {"edges": len(review.graph.upstream.edges), "waves": len(review.graph.waves)}
            found |= {"types": len(review.types.all), "alerts": len(review.alerts)}
            found["has_routes"] = "routes" in self._context.pages
        if template == "crd.html":
            found["schemas"] = next((definition.schemas for definition in document.values["definitions"]), [])
        return found

    def _of_service(self, document: ServiceDocument, template: str) -> dict[str, Any]:
        service, graph = self._review.platform.services[document.service.slug], self._review.graph
        found: dict[str, Any] = {"service": service, "limit": LONGEST_LIST, "longest": LONGEST_LIST}
        if template == "parts/pack_service.html":
            labels = ("Cannot start without", "Needed to start by", "Uses at run time", "Used at run time by")
            relations = (graph.upstream, graph.downstream, graph.uses, graph.used_by)
            found["lists"] = {label: edges.direct(service.slug) for label, edges in zip(labels, relations, strict=True)}
        if template == "service.html":
            urls, has_routes = self._context.urls(document.folder), document.ways or document.kong
            found |= {
                "source_url": source_url(self._context, service, service.facts.source),
                "versions": version_row(service, self._review.platform.environments),
                "routes_html": Markup(
                    self._render("parts/service_routes.html", document, urls=urls) if has_routes else ""
                ),
            }
        return found
