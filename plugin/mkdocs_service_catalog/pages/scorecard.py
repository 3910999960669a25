"""What is missing, by service and by owner."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..checks.knowledge import GAPS, gaps_of
from ..checks.levels import is_turned_off
from ..checks.review import Review
from ..model.platform import Service
from ..model.supporting import runs_nothing
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document, Note, Ref


@dataclass
class Tally:
    services: int = 0
    caught: int = 0
    findings: int = 0
    gaps: Counter[str] = field(default_factory=Counter)


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if review.platform.services:
        yield Page("scorecard", _scorecard, "Scorecard", lambda _: "What is missing, by service and owner")


def _scorecard(context: Context) -> Document:
    platform = context.review.platform
    rows = lacks_of(context, platform.by_name)
    owners: dict[str, Tally] = {}
    for row in rows:
        tally = owners.setdefault(row.owner, Tally())
        tally.services += 1
        tally.caught += row.has_catch_all_owner
        tally.findings += len(row.findings)
        tally.gaps.update(row.gaps)
    disabled = sum(not service.enabled for service in platform.by_name)
    return context.document(
        "scorecard.html",
        "scorecard",
        "Scorecard",
        rows=rows,
        owners=owners,
        gaps=list(GAPS),
        disabled=disabled,
        supporting=len(platform.services) - len(rows) - disabled,
        complete=sum(not row.gaps and not row.findings for row in rows),
        general=context.notes(context.findings[""]),
        longest=LONGEST_LIST if context.is_small else 3,
    )


_HAVE_A_COLUMN = frozenset(f"no-{gap}" for gap in GAPS)


@dataclass(frozen=True)
class Row:
    service: Ref
    owner: str
    has_catch_all_owner: bool
    dependents: int
    gaps: list[str]
    findings: list[Note]
    file: str
    edit_url: str
    runs_nothing: bool


def lacks_of(context: Context, services: list[Service]) -> list[Row]:
    """Those that most others need come first. As in `check`, a disabled one lacks nothing.

    A unit that runs nothing is listed only for its findings, and last.
    """
    review, graph = context.review, context.review.graph
    ranked = sorted(services, key=lambda s: (-graph.downstream.count(s.slug), -graph.used_by.count(s.slug)))
    rows = []
    for service in (service for service in ranked if service.enabled):
        is_aside = runs_nothing(service, review.platform)
        gaps = [] if is_aside else gaps_of(service, review)
        row = Row(
            context.refs[service.slug],
            service.owner,
            service.has_catch_all_owner,
            graph.downstream.count(service.slug),
            [gap for gap in gaps if not is_turned_off(f"no-{gap}", service, review)],
            context.notes(found for found in context.findings[service.slug] if found.code not in _HAVE_A_COLUMN),
            *context.place_of(review.insights_file(service)),
            is_aside,
        )
        rows += [row] if row.findings or not is_aside else []
    return sorted(rows, key=lambda row: row.runs_nothing)
