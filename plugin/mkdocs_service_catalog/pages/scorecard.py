"""What is missing, by service and by owner."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..checks.knowledge import GAPS
from ..checks.review import Review
from ..urls import Layout
from .context import LONGEST_LIST, Context, Page
from .document import Document
from .parts.lacks import lacks_of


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
