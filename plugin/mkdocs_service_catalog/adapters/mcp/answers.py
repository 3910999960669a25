"""The answers, as Markdown that fits a context window."""

from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path

from ...changes.impact import impact_lines
from ...diagnostics import Suggester, counted
from ...folders import Refusal
from ...model.platform import Service
from ...model.secrets import mask_text
from ...pages.context import Context
from ...pages.document import Document
from ...pages.parts.unknowns import may_need_more
from ...pages.provenance import Provenance
from ...prose.html import Prose, plain
from ...prose.plain_text import as_text, bullets, code, with_ticks
from ...site.addresses import addresses
from ...site.markdown import markdown_blocks
from ...site.plan import Plan
from ...urls import Urls
from .causes import causes_of
from .finding import LONGEST_TEXT, Match, runbooks_for, services_for
from .hosts import Entry, address_in, routes_for
from .resolved import without_resolved

_LONGEST_ANSWER = 12_000
_MOST_SERVICES, _MOST_CAUSES, _MOST_RUNBOOKS = 25, 5, 5


class _Unlinked(Urls):
    def page(self, folder: str) -> str:
        return ""


class Answers:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._review, self._platform = plan, plan.review, plan.review.platform
        self._context = Context(plan.review, plan.diagnostics, plan.layout, Provenance(plan.review), plan.pages, "", {})

    def search(self, query: str) -> str:
        found = services_for(query, self._review)
        if served := self._served(query)[0]:
            return self._stamped(served)
        heading = f"{counted(len(found), 'service')}" + f", of which the first {_MOST_SERVICES}" * (
            len(found) > _MOST_SERVICES
        )
        lines = (f"{_named(s)}. {as_text(self._lead(s))}".strip() for s in found[:_MOST_SERVICES])
        return self._stamped([self._unrouted(query), f"{heading}." if found else "No service matches.", bullets(lines)])

    def _lead(self, service: Service) -> str:
        return plain(self._plan.convert(service.intro.partition("\n\n")[0]))[:200]

    def _served(self, text: str) -> tuple[list[str], list[str]]:
        """For a known hostname or URL, what to say and the services that answer."""
        host, path = address_in(text) or ("", "")
        known = self._context.once(addresses) if host else {}
        matching = routes_for(host, path, known)
        routes = matching or routes_for(host, "", known)
        lines = (
            f"{_named(self._platform.services[route['slug']])} {_route(route)}" for route in routes[:_MOST_SERVICES]
        )
        heading = (
            f"Routes for {code(host + path)}:"
            if matching
            else f"No route of {code(host)} matches {code(path)}. It has these:"
        )
        return [heading, bullets(lines)] if routes else [], [
            route["slug"] for route in matching if "unserved" not in route
        ]

    def _unrouted(self, text: str) -> str:
        """For a hostname that `_served` does not know. Kubernetes' own names are for no route."""
        host = (address_in(text) or ("", ""))[0]
        if (
            not host
            or ".svc." in f"{host}."
            or self._platform.find(text)
            or text.strip() in self._review.joined.by_name
        ):
            return ""
        return (
            f"No route in the catalog has the host {code(host)}. "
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
        served, servers = self._served(text)
        unrouted = "" if served else self._unrouted(text)
        remarks += [*served, unrouted]
        # The words of a hostname are no evidence.
        asked = " ".join(servers[:1]) if served else text
        found = runbooks_for(asked, self._review, self._plan.layout, only_whole=bool(unrouted)) if asked else []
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
        return f"{marks.filled(text.encode(), '').decode()}\n\n{marks.stamp}"


def _within(blocks: list[str], most: int, between: str) -> str:
    """Only whole blocks, so that no command is cut."""
    kept = [block for block, end in zip(blocks, accumulate(map(len, blocks)), strict=True) if end <= most]
    return between.join([*kept, *["(Cut here. The site has the rest.)"] * (len(kept) < len(blocks))])


def _route(route: Entry) -> str:
    address = code(route["host"] + (route["path"] if route["path"].startswith("/") else f" {route['path']}"))
    parts = [
        f"holds the route for {address}" if route.keys() & {"unserved", "unseen"} else f"serves {address}",
        route["in"] and f" in {as_text(', '.join(route['in']))}",
        "when" in route and f", only with {as_text(route['when'])}",
        "unserved" in route and f", which {as_text(route['unserved'])}",
        "unseen" in route and f", which goes to {code(route['unseen'])}, a backend that Git does not show",
        "note" in route and f" ({as_text(route['note'])})",
        "${" in route["host"] and ", if that is this host",
        "unread" in route and f". Not read, and may change this: {as_text(route['unread'])}",
    ]
    return "".join(part for part in parts if part) + "."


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
