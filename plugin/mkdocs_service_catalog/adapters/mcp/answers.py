"""The answers, as Markdown that fits a context window."""

from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from ...changes.impact import impact_lines
from ...diagnostics import Suggester, counted
from ...folders import Refusal
from ...model.platform import Service
from ...model.secrets import mask_text
from ...pages.context import Context
from ...pages.document import Document
from ...pages.provenance import Provenance
from ...pages.service.dependencies import may_need_more
from ...prose.html import Prose, plain
from ...prose.plain_text import as_text, bullets, code, with_ticks
from ...site.finder import finder_index
from ...site.markdown import markdown_blocks
from ...site.plan import Plan
from ...urls import Urls
from .causes import causes_of
from .finding import Finder, Found, address_in
from .resolved import without_resolved
from .runbooks import LONGEST_TEXT, Match, runbooks_for

_LONGEST_ANSWER = 12_000
_MOST_SERVICES, _MOST_CAUSES, _MOST_RUNBOOKS = 25, 5, 5


class _Unlinked(Urls):
    def page(self, folder: str) -> str:
        return ""


class Answers:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._review, self._platform = plan, plan.review, plan.review.platform
        self._context = Context(plan.review, plan.diagnostics, plan.layout, Provenance(plan.review), plan.pages, "", {})

    @cached_property
    def _finder(self) -> Finder:
        return Finder(finder_index(self._review))

    def search(self, query: str) -> str:
        everything = (Found(service.slug, "name", []) for service in self._platform.by_name)
        found = self._finder.find(query) if query.strip() else list(everything)
        return self._stamped([self._unrouted(query, found), *(self._listed(query, found) or ["No service matches."])])

    def _listed(self, text: str, found: list[Found]) -> list[str]:
        def line(each: Found) -> str:
            service = self._platform.services[each.slug]
            why = (as_text("".join(sentence)) for sentence in each.why)
            lead = (
                plain(self._plan.convert(service.intro.partition("\n\n")[0]))[:200]
                if each.kind != "description"
                else ""
            )
            return " ".join([f"{_named(service)}.", *why, as_text(lead)]).strip()

        heading = counted(len(found), "service")
        heading += f", of which the first {_MOST_SERVICES}." if len(found) > _MOST_SERVICES else "."
        if found and found[0].kind == "otherPath" and (address := address_in(text)):
            heading = f"No route of {code(address.host)} matches {code(address.path)}. These have its other paths."
        return [heading, bullets(map(line, found[:_MOST_SERVICES]))] if found else []

    def _unrouted(self, text: str, found: list[Found]) -> str:
        """For a hostname that nothing is known of. Kubernetes' own names are for no route."""
        address = address_in(text)
        if not address or not address.is_sure or ".svc." in f"{address.host}.":
            return ""
        if (found and found[0].kind != "namesake") or text.strip() in self._review.joined.by_name:
            return ""
        return (
            f"No route in the catalog has the host {code(address.host)}. "
            "DNS, a CDN or a chart that was not rendered may lead it to a service."
        )

    def service(self, name: str) -> str:
        service = self._find(name)
        document = self._plan.pages[f"services/{service.slug}"].document(self._context)
        blocks = self._markdown("service.md", document)
        if sum(map(len, blocks)) > _LONGEST_ANSWER:
            blocks = self._markdown("service.md", document, only_titles=True)
        return self._stamped(blocks, service.slug)

    def impact(self, name: str) -> str:
        text = "\n".join(line[:500] for line in impact_lines(self._find(name).slug, self._review))
        # Each list is cut by itself, so that a long one leaves room for the next.
        return self._stamped(_within(part.split("\n"), _LONGEST_ANSWER // 4, "\n") for part in text.split("\n\n"))

    def common_cause(self, names: list[str], environment: str) -> str:
        red, known = list(dict.fromkeys(self._find(name).slug for name in names)), self._platform.environments
        if not red or (environment and environment not in known):
            raise Refusal(f"Name at least one service, and at most one of the environments {known}.")
        environment, causes = causes_of(red, environment, self._review)
        where = f" in {as_text(environment)}" * bool(environment)
        if not causes and (unsure := sorted(may_need_more(self._review).intersection(red))):
            doubt = f"Git shows only part of the dependencies of {', '.join(map(code, unsure))}"
            return self._stamped([f"No shared upstream is known{where}, but there may be one: {doubt}."])
        if not causes:
            return self._stamped([f"They share no upstream{where}. Treat them as separate problems."])
        tied = [code(cause.slug) for cause in causes if cause.rank == causes[0].rank][:_MOST_CAUSES]
        verdict = (
            f"The likely cause{where} is {tied[0]}." if len(tied) == 1 else f"Equally likely{where}: {', '.join(tied)}."
        )
        lines = (
            f"{_named(self._platform.services[cause.slug])}. Explains {len(cause.paths)} of {len(red)}: "
            + "; ".join(" → ".join(path[:12]) for path in cause.paths[:6])
            for cause in causes[:_MOST_CAUSES]
        )
        return self._stamped([verdict, bullets(lines)])

    def runbooks(self, text: str) -> str:
        text, resolved = without_resolved(text)
        over = counted(resolved, "resolved alert")
        if resolved and not text.strip():
            return self._stamped(
                [f"Nothing is firing: the text has only {over}. For its runbook, give its name alone."]
            )
        remarks = [
            f"{over} left out." if resolved else "",
            f"Only the first {LONGEST_TEXT:,} characters were read." if len(text) > LONGEST_TEXT else "",
        ]
        services, address = self._finder.find(text), address_in(text)
        unrouted = self._unrouted(text, services)
        is_address = address and address.is_sure and services and services[0].kind not in ("alert", "description")
        served = self._listed(text, services) if is_address and not unrouted else []
        remarks += [*served, unrouted]
        # The words of a hostname or an image are no evidence.
        meant = (each.slug for each in services if each.serves or each.kind not in ("route", "otherPath"))
        asked = next(meant, "") if served else text
        found = runbooks_for(asked, self._review, self._plan.layout, only_whole=bool(unrouted)) if asked else []
        if not found and services and not served and not unrouted:
            served = self._listed(text, services)
            remarks, found = [*remarks, *served], runbooks_for(services[0].slug, self._review, self._plan.layout)
        matches = found[:_MOST_RUNBOOKS]
        if not matches:
            advice = "No runbook matches. Try the error message alone, or the name of the service."
            return self._stamped([*remarks, advice] if served or unrouted else [advice, *remarks])
        best, *others = matches
        rest = bullets(f"{with_ticks(m.title)}{f', of {code(m.slug)}' * bool(m.slug)} ({m.reason})" for m in others)
        blocks = [*remarks, rest and f"After the one below, these may fit:\n\n{rest}", *self._whole(best)]
        return self._stamped(blocks, self._plan.pages[best.folder].source)

    def _whole(self, match: Match) -> list[str]:
        document = self._plan.pages[match.folder].document(self._context)
        service = self._platform.services.get(match.slug)
        return self._markdown("parts/found.md", document, match=match, service=service and _named(service))

    def _markdown(self, template: str, document: Document, **more: object) -> list[str]:
        prose = Prose(self._plan.convert, lambda _: None, _Unlinked(self._plan.layout, document.folder))
        return markdown_blocks(template, document, prose, **more)

    def _find(self, name: str) -> Service:
        if service := self._platform.find(name):
            return service
        raise Refusal(
            f'"{mask_text(name[:100])}" is not in the catalog.{Suggester(self._platform.services)(name[:100])}'
        )

    def _stamped(self, blocks: Iterable[str], slug: str | Path | None = None) -> str:
        marks = self._context.history.marks(slug)
        text = _within(list(filter(None, blocks)), _LONGEST_ANSWER, "\n\n")
        return f"{marks.filled(text.encode(), lambda _: '').decode()}\n\n{marks.stamp}"


def _within(blocks: list[str], most: int, between: str) -> str:
    """Only whole blocks, so that no command is cut."""
    kept = [block for block, end in zip(blocks, accumulate(map(len, blocks)), strict=True) if end <= most]
    return between.join([*kept, *["(Cut here. The site has the rest.)"] * (len(kept) < len(blocks))])


def _named(service: Service) -> str:
    about = [
        as_text(service.name) * (service.name != service.slug),
        f"owner: {as_text(service.noted_owner) or 'none recorded'}",
    ]
    about += [
        f"contact: {as_text(service.contact)}" * bool(service.contact),
        "disabled" * (not service.enabled),
    ]
    return f"{code(service.slug)} ({', '.join(filter(None, about))})"
