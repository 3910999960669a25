"""`routes/`: who serves each hostname."""

from collections.abc import Iterable, Iterator

from ..checks.review import Review
from ..checks.subject import Subject
from ..kubernetes.routing.answers import Control, Reconciled, Way
from ..model.places import environment_of
from ..urls import Layout
from .context import Context, Page
from .document import Document
from .environments import production_first

_CODES = ("route-not-attached", "unresolved-reference", "no-controller")
_UNKNOWN = Control("", "", (), is_broken=False)


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if review.routes.ways or review.routes.kong:
        yield Page("routes", _routes, "Routes")


def _routes(context: Context) -> Document:
    review, kong = context.review, context.review.routes.kong
    ranks = {name: rank for rank, name in enumerate(production_first(review))}
    ways = sorted(review.routes.ways, key=lambda way: min((ranks[environment_of(at)] for at in way[1]), default=0))
    findings = context.notes(diagnostic for diagnostic in context.diagnostics if diagnostic.code in _CODES)
    return context.document(
        "routes.html",
        "routes",
        "Routes",
        naming=slugs_in(ways, kong),
        ways=ways,
        has_gateways=any(way.parent for way, _ in ways),
        has_controls=any(way.control != _UNKNOWN for way, _ in ways),
        kong=kong,
        findings=findings,
    )


def hosts_of(subject: Subject, slug: str) -> list[str]:
    """The hostnames that a service answers for, in any environment."""
    return sorted({way.hostname for way, _ in subject.routes.served.get(slug, []) if way.hostname})


def slugs_in(ways: Iterable[tuple[Way, list[str]]], kong: Iterable[tuple[Reconciled, list[str]]]) -> Iterator[str]:
    answers: list[Way | Reconciled] = [*(way for way, _ in ways), *(each for each, _ in kong)]
    for answer in answers:
        yield from (answer.slug, *(running.slug for running in answer.control.running))
        yield from (slug for to in answer.destinations for slug in to.slugs) if isinstance(answer, Way) else ()
