"""`routes/`: who serves each hostname."""

from collections.abc import Iterator

from ..checks.review import Review
from ..urls import Layout
from .context import Context, Page
from .document import Document
from .parts.routes import slugs_in

_CODES = ("route-not-attached", "unresolved-reference", "no-controller")


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if review.routes.ways or review.routes.kong:
        yield Page("routes", _routes, "Routes", lambda _: "Who serves each hostname")


def _routes(context: Context) -> Document:
    ways, kong = context.review.routes.ways, context.review.routes.kong
    findings = context.notes(diagnostic for diagnostic in context.diagnostics if diagnostic.code in _CODES)
    return context.document(
        "routes.html", "routes", "Routes", naming=slugs_in(ways, kong), ways=ways, kong=kong, findings=findings
    )
