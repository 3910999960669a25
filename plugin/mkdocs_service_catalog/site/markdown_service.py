"""A service's document as plain Markdown."""

from collections.abc import Iterable, Iterator

from ..model.placing import Placed
from ..pages.document import PageRunbooks, Ref
from ..pages.parts.dependencies import DependencyView, Row, Rows, Side
from ..pages.parts.running import Cell, Citation, Cited, Private, Setting, T, WorkloadsView
from ..pages.service import ServiceDocument
from ..prose.markdown import MarkdownProse
from ..prose.plain_text import as_text, bullets, code, fence, link, placed, table, with_ticks
from .markdown_runbook import runbook_blocks

_MOST_HOLDERS = 5
_LABELS = {"part_of": "Applied by"}


def service_blocks(document: ServiceDocument, book: PageRunbooks, prose: MarkdownProse) -> Iterator[str]:
    service, insights = document.service, document.service.insights
    yield prose.block(service.intro, 1)
    yield from _section("Overview", [bullets(f"{label}: {text}" for label, text in _facts(document, prose) if text)])
    yield bullets(_doubts(document))
    yield from _section("Workloads", _workloads(document.workloads) if document.workloads else [])
    yield from _section("Dependencies", [*_dependencies(document.dependencies, prose), *_limits(document)])
    yield from _section("Purpose", [prose.block(insights.purpose), prose.block(insights.purpose_rationale)])
    features = ([prose.inline(item.feature), prose.inline(item.detail)] for item in insights.features)
    yield from _section("Features", [bullets(": ".join(filter(None, each)) for each in features)])
    diagrams = ((as_text(d.title), d.mermaid and fence(d.mermaid, "mermaid")) for d in insights.architecture_diagrams)
    yield from _section("Architecture", [block for diagram in diagrams for block in diagram])
    consumers = (
        [as_text(c.name), with_ticks(c.db), prose.inline(c.usage), with_ticks(c.connection), prose.inline(c.notes)]
        for c in insights.consumers
    )
    yield from _section("Consumers", [bullets("; ".join(filter(None, each)) for each in consumers)])
    yield from _section("Access", [prose.block(insights.access)])
    if rows := [*document.differing, *document.parameters]:
        columns = ["Value"] if rows[0].lines else map(as_text, document.platform.environments)
        cells = (
            [
                code(r.parameter) if r.is_parameter else r.parameter,
                *([_lines(r.lines)] if r.lines else map(_cell, r.cells)),
            ]
            for r in rows
        )
        yield from ("## Configuration", table(["Parameter", *columns], cells))
    yield "## Operations" * bool(book.runbooks or document.files)
    yield bullets(link(with_ticks(lead.title), prose.urls.page(lead.folder)) for lead in document.files)
    for runbook in book.runbooks:
        yield f"### {with_ticks(runbook.title)}"
        yield from runbook_blocks(runbook, book, document.platform, prose, 3)
    related = (link(with_ticks(item.text or item.url), prose.href(item.url)) for item in insights.related)
    yield from _section("Related", [bullets(related)])


def _section(title: str, blocks: Iterable[str], level: int = 2) -> list[str]:
    filled = list(filter(None, blocks))
    return [f"{'#' * level} {title}", *filled] if filled else []


def _facts(document: ServiceDocument, prose: MarkdownProse) -> Iterator[tuple[str, str]]:
    service, overview = document.service, document.overview
    yield from (("Slug", code(service.slug)), ("Status", service.status))
    caught = " (catch-all: the rule covers most services, so another team may run this one)"
    yield "Owner", as_text(service.owner) + (caught if service.has_catch_all_owner else "")
    approvers = ", ".join(document.code_owners.people) if document.code_owners else ""
    yield "Approvers", as_text(approvers) if approvers != service.owner else ""
    yield "Contact", as_text(service.contact)
    yield "Code", link(as_text(document.code.value), document.code.value) if document.code else ""
    yield from (("Tier", as_text(service.insights.tier)), (document.platform.layer_word, as_text(service.layer)))
    unseen = document.unknowns.unseen_in
    yield "Not deployed in", as_text(", ".join(name for name in document.absent_from if name not in unseen))
    yield "Not seen in what could be read of", as_text(", ".join(unseen))
    yield "Suspended in", as_text(", ".join(service.suspended_in))
    yield "Suspended parent", ", ".join(placed(code(slug), names) for slug, names in service.suspended_above.items())
    yield "Image", ", ".join(_cited(code(str(item.value)), item) for item in overview.images)
    yield "Address", ", ".join(_cited(code(str(item.value)), item) for item in overview.addresses)
    for key, items in overview.facts.items():
        texts = (placed(" ".join(map(code, filter(None, item.value))), item.environments) for item in items)
        yield _LABELS.get(key, key.capitalize()), ", ".join(texts)
    yield from (("Lifecycle", as_text(service.facts.lifecycle)), ("Tags", as_text(", ".join(service.tags))))
    yield "Formerly", as_text(", ".join(service.insights.aliases))
    yield "Alerts", ", ".join(map(code, document.alert_urls))
    for label, apis in (("Provides", document.provided), ("Consumes", document.consumed)):
        yield label, ", ".join(link(as_text(api.title), prose.urls.api(api.name)) for api in apis)
    yield (
        "Objectives",
        ", ".join(as_text(f"{slo.name} {slo.target}% {slo.window}".strip()) for slo in service.facts.slos),
    )
    yield "Links", ", ".join(link(as_text(item.text or item.url), prose.href(item.url)) for item in service.links)
    for text in dict.fromkeys(each.text for each in service.facts.rule_links):
        alike = (each for each in service.facts.rule_links if each.text == text)
        links = (link(as_text(", ".join(each.environments) or each.host), each.url) for each in alike)
        yield as_text(text), " · ".join(links)
    yield "Custom types", ", ".join(code(each.name) for each in document.types.provided)


def _doubts(document: ServiceDocument) -> Iterator[str]:
    service = document.service
    if service.facts.not_inspected:
        yield f"Not inspected: {with_ticks(service.facts.not_inspected)}"
    for reason, places in service.uninspected.items():
        yield f"Not inspected in {as_text(', '.join(places))}: {with_ticks(reason)}"
    yield from (placed(with_ticks(item.value), item.environments) for item in document.overview.caveats)
    yield from (f"Finding {code(note.code)}: {as_text(note.message)}" for note in document.warnings + document.findings)


def _limits(document: ServiceDocument) -> Iterable[str]:
    return map(with_ticks, (document.unknowns.needs, document.unknowns.users))


def _workloads(workloads: WorkloadsView) -> Iterator[str]:
    for view in (*workloads.running, *workloads.jobs):
        source = f", read {view.reading}" if view.reading else ""
        yield placed(f"**{as_text(str(view.identity))}**", view.environments) + source
        lines = [*view.headline, *(line for row in view.rows.values() for group in row.values() for line in group)]
        # A container without a name goes by its position, which says nothing of the first.
        parts = ((line.value.container, line.value.key, line.value.label) for line in lines)
        labels = (" ".join(word for word in words if word not in ("", "#1")) for words in parts)
        texts = (_cited(code(line.value.text), line) for line in lines)
        yield bullets(f"{as_text(label)}: {text}" for label, text in zip(labels, texts, strict=True))
    variables = [
        _cited(f"{code(name)}: {_setting(item.value)}", item)
        for name, items in workloads.variables.items()
        for item in items
    ]
    yield from _section("Environment variables", [bullets(variables)], 3)


def _dependencies(view: DependencyView, prose: MarkdownProse) -> Iterator[str]:
    def named(service: Ref) -> str:
        return link(as_text(service.name), prose.urls.service(service.slug)) + " (disabled)" * (not service.enabled)

    def row(item: Row) -> str:
        reasons = [prose.inline(note.reason) for note in item.notes if note.reason]
        reasons += (f"Found: {with_ticks(p.sentence)} {link(code(p.file), p.url)}".strip() for p in item.evidence)
        name = placed(named(item.service) if item.service else code(item.name), item.environments)
        return f"{name}: {' '.join(reasons)}" if reasons else name

    def listed(title: str, part: Rows) -> list[str]:
        more = f"And {part.total - len(part.rows):,} more." * (part.total > len(part.rows))
        return _section(title, [bullets(map(row, part.rows)), more], 3)

    def indirect(side: Side) -> str:
        names = ", ".join(dict.fromkeys(code(item.service.slug) for item in side.indirect))
        more = side.total - side.direct_count - side.indirect_count
        return names and f"Indirectly: {names}" + f", and {more:,} more" * (more > 0) + "."

    for title, side in (("Cannot start without", view.upstream), ("Needed to start by", view.downstream)):
        yield from [*listed(title, Rows(side.direct, side.direct_count)), indirect(side), prose.block(side.note, 3)]
    yield from _section(
        "Waits for what the catalog lacks", [bullets(placed(code(n), at) for n, at in view.unknown.items())], 3
    )
    yield from listed("Uses at run time", view.uses)
    yield from listed("Reached from outside through", view.reached_through)
    yield from listed("Outside dependencies", view.outside)
    yield from listed("Addresses that lead nowhere", view.nowhere)
    yield from listed("Used at run time by", view.used_by)
    yield from [*listed("The way in from outside for", view.way_in_for), indirect(view.breaks)]
    yield from listed("Reconciles the custom resources of", view.reconciles)


def _cited(text: str, item: Cited[T]) -> str:
    return placed(text, item.environments) + _links(item.citations)


def _links(citations: Iterable[Placed[Citation]]) -> str:
    links = [link(as_text(str(item.value).rpartition("/")[2]), item.value.url) for item in citations]
    return f" ({', '.join(links)})" if links else ""


def _lines(lines: Iterable[Placed[Cell]]) -> str:
    return "; ".join(placed(_cell(line.value), line.environments) for line in lines)


def _cell(cell: Cell) -> str:
    if cell.clusters:
        return _lines(cell.clusters)
    if not cell.deployed or not cell.inspected:
        return "not inspected" if cell.deployed else "not deployed"
    return "not set" if cell.value is None else _value(cell.value, cell.private) + _links(cell.citations)


def _setting(setting: Setting) -> str:
    text = f"from {code(setting.text)}" if setting.is_source else _value(setting.text[:400], setting.private)
    shown, rest = setting.containers[:_MOST_HOLDERS], setting.containers[_MOST_HOLDERS:]
    more = f" and {len(rest)} more" if rest else ""
    return f"{text}, for {', '.join(map(code, shown))}{more}" if shown else text


def _value(text: str, private: Private | None) -> str:
    if not private:
        return code(text) or "empty"
    start = "private, set" if private.is_whole else f"{code(text)}, partly private, set"
    place = f" in {link(code(private.file), private.url)}" if private.file else ""
    return start + place + (f" (value {private.variant})" if private.variant else "")
