"""A runbook as plain Markdown. No command is indented, so each can be copied as it stands."""

from collections.abc import Iterator
from textwrap import dedent

from ..pages.document import Excerpt, PageRunbooks
from ..pages.parts.alerts import RunbookDocument
from ..prose.markdown import MarkdownProse
from ..prose.plain_text import as_text, bullets, code, fence, link, placed, with_ticks
from ..runbooks.runbook import Runbook, Step
from .runbooks import interleaved, numbered


def runbook_blocks(
    runbook: Runbook, book: PageRunbooks, platform: Excerpt, prose: MarkdownProse, level: int
) -> Iterator[str]:
    """Without its title, whose heading has the given level."""
    remarks = [f"Highest risk: {runbook.risk}."] * bool(runbook.risk)
    remarks += ["Generated from the catalog's facts.", runbook.remark] * runbook.is_generated
    yield " ".join(remarks).strip()
    if runbook.alerts:
        yield f"Alerts: {', '.join(map(code, runbook.alerts))}"
    for label, text in (("Symptoms", runbook.symptoms), ("Cause", runbook.cause)):
        yield text and f"**{label}**\n\n{prose.block(text, level)}"
    for text, steps in interleaved(runbook, prose.block(runbook.body, level, runbook.is_commonmark), numbered(runbook)):
        yield dedent(text).strip()
        for step, number, _ in steps:
            yield from _step(step, number, platform, prose)
    if references := {text: book.references[text] for text in runbook.see_also}:
        links = (link(as_text(text), url and prose.leading_to(url)) for text, url in references.items())
        yield f"See also: {', '.join(links)}"


def file_blocks(document: RunbookDocument, book: PageRunbooks, prose: MarkdownProse) -> Iterator[str]:
    facts = [f"Alert {code(each.name)}: {as_text(each.summary)}" for each in document.meanings if each.summary]
    for service in document.services:
        about = [
            link(as_text(service.name), prose.urls.service(service.slug)),
            as_text(f"{service.owner} ({service.owner_note})" if service.owner_note else service.owner),
            as_text(service.contact),
        ]
        facts.append(f"Service: {', '.join(filter(None, about))}")
    yield bullets(facts)
    yield from runbook_blocks(book.runbooks[0], book, document.platform, prose, 1)


def _step(step: Step, number: int, platform: Excerpt, prose: MarkdownProse) -> Iterator[str]:
    text = prose.inline(step.text) if step.is_markdown else with_ticks(step.text)
    about = link(as_text(platform.services[step.about].name), prose.urls.service(step.about)) if step.about else ""
    label = placed(f"**Step {number}**" + (f" (risk: {step.risk})" if step.risk else ""), step.environments)
    yield " ".join(filter(None, [label, text, about]))
    yield step.command and fence(step.command, "sh")
    if step.is_markdown or "\n" not in step.expect:
        yield step.expect and f"Expect: {prose.inline(step.expect) if step.is_markdown else with_ticks(step.expect)}"
    else:
        yield f"Expect:\n\n{fence(step.expect, 'text')}"
