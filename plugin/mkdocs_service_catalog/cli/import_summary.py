"""The end of an import: what it wrote, how much it saw, and the one step that would reveal most."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..diagnostics import Location, counted, some
from ..importers.imported import Imported
from ..importers.request import Request
from ..importers.sources.auto.choices import choices_in
from ..importers.sources.auto.left_out import Missing, missing_from
from ..kubernetes.needs.joining import Needs
from ..kubernetes.routing.routes import Routes
from ..loading.document import read_bytes
from ..loading.platform import load_from
from ..model.catalog import Facts
from ..model.knowledge import has_unrendered_chart
from ..model.options import Options
from ..model.proposals import RULES_FILE
from ..workers import without_workers

_UNREAD = frozenset(("written", "variables", "digests"))
"""Two thirds of a catalog, which no count here needs."""


def slim_catalog(imported: Imported) -> bytes:
    services = {
        slug: {key: value for key, value in entry.items() if key not in _UNREAD}
        for slug, entry in imported.services.items()
    }
    return json.dumps({"services": services, **imported.head}, separators=(",", ":")).encode()


def summary_of(catalog: Path, slim: bytes, importer: str, request: Request, *, is_chosen: bool) -> Iterator[str]:
    """`slim` is read in place of the catalog. With `is_chosen`, `import auto` has said what it leaves out."""
    missing = None if is_chosen or not request.entries else missing_from(choices_in(request), importer, request)
    facts, counts = _counts(catalog, slim)
    yield f"Wrote {Location(catalog).shown}: {counts}."
    if not request.entries:
        return
    yield _seen(facts, missing)
    for index in (index for index, each in enumerate(facts) if not request.pull_charts and _lacks_chart(each)):
        request.rules.proposals.add_option(index, "rendered charts", "--pull-charts")
    proposal = next(iter(request.rules.proposals.best_first()), None)
    if missing and (not proposal or missing.share >= proposal.services / max(len(facts), 1)):
        yield f"To reveal most, add {missing.flags}"
    elif proposal:
        yield proposal.said(Location(request.rules_file or catalog.parent / RULES_FILE).shown)


def _counts(catalog: Path, slim: bytes) -> tuple[list[Facts], str]:
    def read(file: Path, limit: int) -> bytes:
        return slim if file == catalog else read_bytes(file, limit)

    with without_workers():
        platform, _ = load_from(Options.beside(catalog), [], read)
    facts = [service.facts for service in platform.services.values()]
    edges = sum(len(each.depends_on) + len(each.uses) for each in facts)
    found = sum(map(len, Needs(platform, Routes(platform)).services.values()))
    unseen = sum(bool(each.not_inspected) for each in facts)
    rules = [*platform.catalogs[0].head.alert_rules, *(rule for each in facts for rule in each.alert_rules)]
    parts = [
        f"{counted(len(facts), 'service')} and {counted(edges + found, 'edge')}",
        f" ({found} found)" if found else "",
        f", {counted(len({rule.alert for rule in rules}), 'alert')}" if rules else "",
        f", {unseen} not inspected" if unseen else "",
    ]
    return facts, "".join(parts)


def _lacks_chart(facts: Facts) -> bool:
    """One that a download would bring. Where the service was not inspected, the reason tells."""
    if facts.not_inspected and "--pull-charts" not in facts.not_inspected:
        return False
    is_unrendered = any(has_unrendered_chart(facts, name) for name in facts.environments or [""])
    return bool(facts.chart) and is_unrendered


def _seen(facts: list[Facts], missing: Missing | None) -> str:
    def is_partial(each: Facts) -> bool:
        return (
            any(caveat.hides != "nothing" for caveat in each.caveats)
            or any(own.not_inspected for here in each.environments.values() for own in (here, *here.clusters.values()))
            or _lacks_chart(each)
        )

    inspected = [each for each in facts if not each.not_inspected]
    partial = sum(map(is_partial, inspected))
    seen = f"It saw {len(inspected) - partial} of {counted(len(facts), 'service')} whole"
    seen += f", and {partial} in part." if partial else "."
    if missing:
        lacks = f"{len(missing.names)} of the {counted(missing.of, 'environment')}"
        seen += f" It lacks all or part of {lacks} that import auto finds: {some(missing.names)}."
    return seen
