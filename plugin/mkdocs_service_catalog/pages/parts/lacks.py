"""What each service lacks."""

from dataclasses import dataclass

from ...checks.knowledge import GAPS, gaps_of
from ...checks.levels import is_turned_off
from ...model.platform import Service
from ...model.supporting import runs_nothing
from ..context import Context
from ..document import Note, Ref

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
