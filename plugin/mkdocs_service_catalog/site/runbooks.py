"""Runbooks, ready for their templates."""

import re
from dataclasses import dataclass, replace
from typing import TypeVar

from markupsafe import Markup

from ..model.insights import Risk
from ..pages.document import PageRunbooks
from ..prose.html import Prose
from ..runbooks.risk import raising_values
from ..runbooks.runbook import FENCE_MARK, Given, Runbook, Step
from ..urls import Urls
from .filters import few, ticks
from .highlight import command_html

T = TypeVar("T")

_MARK = re.compile("(?:<p>)?" + FENCE_MARK.format(r"(\d+)") + "(?:</p>)?")
# Markdown takes the mark of a deeply indented fence for a block of code.
_MARK_AS_CODE = re.compile(r"<pre[^<>]*>(?:<[^<>]*>|\s)*(" + FENCE_MARK.format(r"\d+") + r")(?:</\w+>|\s)*?</pre>")
_NOTHING = Markup()


@dataclass(frozen=True, slots=True)
class StepView:
    step: Step
    number: int
    anchor: str
    text: Markup
    expect: Markup
    risk: Risk | None
    command: Markup
    context_problem: str
    raising: list[tuple[str, str, Risk]]
    """Each field, with a pattern for its value and the risk that the step then has."""


@dataclass(frozen=True)
class RunbookView:
    runbook: Runbook
    symptoms: Markup
    cause: Markup
    parts: list[tuple[Markup, list[StepView]]]
    """Prose, then the steps that follow it."""
    see_also: list[tuple[str, str]]
    """Each text with its URL, which is empty where there is none."""


def split(book: PageRunbooks) -> PageRunbooks:
    """With its steps read, once for all outputs."""
    return replace(book, runbooks=[replace(each, sources=list(map(Given, each.groups))) for each in book.runbooks])


def numbered(runbook: Runbook) -> list[list[tuple[Step, int, str]]]:
    """Each step with its number, and the end of its anchor. Variants of one step share a number."""
    groups: list[list[tuple[Step, int, str]]] = []
    number = variant = 0
    for group in runbook.groups:
        groups.append([])
        for step in group:
            number, variant = (number, variant + 1) if step.is_variant else (number + 1, 1)
            groups[-1].append((step, number, f"--{number}-{variant}" if step.is_variant else f"--{number}"))
    return groups


def runbook_view(
    runbook: Runbook, book: PageRunbooks, prose: Prose, urls: Urls, *, coloured: bool = True
) -> RunbookView:
    anchor = urls.anchor(runbook.anchor)
    fields = runbook.fields

    def step_view(step: Step, number: int, suffix: str) -> StepView:
        render = prose.inline if step.is_markdown else ticks
        text, expect = render(step.text) if step.text else _NOTHING, render(step.expect) if step.expect else _NOTHING
        if step.environments:
            # Part of the text, so that an override of the template and the incident notes have it too.
            text = Markup('<strong class="sc-only">In {}:</strong> {}').format(few(step.environments), text)
        html = command_html(step.command, fields.get(step.command, ()))
        command = html.coloured if coloured else html.bare
        return StepView(
            step, number, anchor + suffix, text, expect, step.risk, command, html.problem, raising_values(step.command)
        )

    groups = [[step_view(*each) for each in group] for group in numbered(runbook)]
    return RunbookView(
        replace(runbook, anchor=anchor),
        prose.block(runbook.symptoms, below=3),
        prose.block(runbook.cause, below=3),
        [
            (Markup(html), steps)
            for html, steps in interleaved(
                runbook, prose.block(runbook.body, 1 if book.is_the_page else 3, runbook.is_commonmark), groups
            )
        ],
        [(text, book.references[text] and prose.leading_to(book.references[text])) for text in runbook.see_also],
    )


def interleaved(runbook: Runbook, body: str, groups: list[list[T]]) -> list[tuple[str, list[T]]]:
    """The pieces of a converted body, each with the group of steps that follows it."""
    if not runbook.body:
        return [("", [step for group in groups for step in group])]
    pieces = _MARK.split(_MARK_AS_CODE.sub(r"\1", str(body)))
    placed = (groups[index] if index < len(groups) else [] for index in map(int, pieces[1::2]))
    return list(zip(pieces[::2], [*placed, []], strict=True))
