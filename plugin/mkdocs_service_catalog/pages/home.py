"""The overview, for a site that has no home page of its own."""

from collections.abc import Iterator

from ..checks.review import Review
from ..diagnostics import counted
from ..model.supporting import running
from ..urls import Layout
from .context import Context, Page
from .document import Document


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    yield Page("", _home)


def _home(context: Context) -> Document:
    urls, platform = context.urls(""), context.review.platform
    cards = [
        (urls.page(page.folder), page.nav.replace("All s", "S"), page.card(context))
        for page in context.pages.values()
        if page.card
    ]
    if context.review.has_anything:
        cards.append((urls.file("incident-pack.html"), "Incident pack", "Every runbook in one file, for use offline"))
    graph, joined = context.review.graph, context.review.joined
    sizes = {
        "service": len(platform.services),
        platform.layer_word.lower(): len(platform.layers),
        "team": len(platform.teams),
        "API": len(platform.apis),
        "alert": len(joined.by_name),
        "written runbook": len(joined.files) + sum(map(len, context.review.runbooks.values())),
    }

    def reach(slug: str) -> int:
        return max(graph.downstream.count(slug), graph.used_by.count(slug))

    needed = sorted(
        (service.slug for service in running(platform.by_name, platform)), key=lambda slug: (-reach(slug), slug)
    )
    return context.document(
        "home.html",
        "",
        "Service catalog",
        warnings=context.warnings(),
        cards=[*cards, (urls.file("catalog.json"), "catalog.json", "The resolved graph, for scripts")],
        counts=[counted(size, noun) for noun, size in sizes.items() if size],
        most_needed=[context.refs[slug] for slug in needed[:5] if reach(slug)],
        has_lookup=context.review.has_anything,
        layers={layer: len(services) for layer, services in platform.layers.items() if running(services, platform)},
        supporting=len(platform.services) - len(needed),
    )
