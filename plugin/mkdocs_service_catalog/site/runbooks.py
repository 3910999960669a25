"""The runbooks of a page as HTML, which the incident packs hold too."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from ..pages.document import Document, PageRunbooks
from ..prose.html import Prose
from ..runbooks.runbook import FENCE_MARK, Runbook, Step
from .environment import marked
from .filters import few, ticks
from .templates import Templates

_MARK = re.compile("(?:<p>)?" + FENCE_MARK.format(r"(\d+)") + "(?:</p>)?")
# Markdown takes the mark of a deeply indented fence for a block of code.
_MARK_AS_CODE = re.compile(r"<pre[^<>]*>(?:<[^<>]*>|\s)*(" + FENCE_MARK.format(r"\d+") + r")(?:</\w+>|\s)*?</pre>")
_ESCAPED = re.compile("[&<>\"']")
_PERCENT_ENCODED = [(character, f"%{ord(character):02X}") for character in "%&<>\"'\n\r"]
_NOTHING = Markup()


class StepView(NamedTuple):
    step: Step
    anchor: str
    text: Markup
    command: Markup
    source: Markup
    """The command for an attribute, if it has any of the characters that a search highlight can corrupt."""
    expect: Markup


class RunbookView(NamedTuple):
    runbook: Runbook
    symptoms: Markup
    cause: Markup
    parts: list[tuple[Markup, list[StepView]]]
    """Prose, then the steps that follow it."""
    see_also: list[tuple[str, str]]
    """Each text with its URL, which is empty where there is none."""


def render_runbooks(document: Document, templates: Templates, prose: Prose) -> tuple[list[RunbookView], Markup]:
    if not (shown := document.book):
        return [], _NOTHING
    views = [_runbook_view(runbook, shown, prose) for runbook in shown.runbooks]
    variables = {"key": shown.key, "name": shown.name, "contexts": shown.contexts, "urls": prose.urls}
    return views, Markup(templates.render("parts/runbooks.html", document, runbooks=views, **variables))


def _runbook_view(runbook: Runbook, shown: PageRunbooks, prose: Prose) -> RunbookView:
    groups = [list(_step_views(runbook.anchor, group, prose)) for group in runbook.groups]
    symptoms, cause = prose.block(runbook.symptoms, below=3), prose.block(runbook.cause, below=3)
    if runbook.body:
        parts = _interleaved(prose.block(runbook.body, 1 if shown.is_the_page else 3, runbook.is_commonmark), groups)
    else:
        parts = [(_NOTHING, group) for group in groups]
    see_also = [
        (text, shown.references[text] and prose.leading_to(shown.references[text])) for text in runbook.see_also
    ]
    return RunbookView(runbook, symptoms, cause, parts, see_also)


def _step_views(anchor: str, steps: list[Step], prose: Prose) -> Iterator[StepView]:
    variant = 1
    for step in steps:
        variant = variant + 1 if step.is_variant else 1
        render = prose.inline if step.is_markdown else ticks
        text = _without_code(render(step.text)) if step.text else _NOTHING
        if step.environments:
            # Part of the text, so that an override of the template and the incident notes have it too.
            text = Markup(f'<strong class="sc-only">In {few(step.environments)}:</strong> {text}')
        yield StepView(
            step,
            f"{anchor}--{step.number}-{variant}" if step.is_variant else f"{anchor}--{step.number}",
            text,
            marked(step.html),
            _percent_encoded(step.html) if _ESCAPED.search(step.command) else _NOTHING,
            _without_code(render(step.expect)) if step.expect else _NOTHING,
        )


def _without_code(html: Markup) -> Markup:
    """Only the command may be a step's `code` element: scripts find it that way."""
    return Markup(str(html).replace("<code", "<samp").replace("</code", "</samp")) if "<code" in html else html


def _percent_encoded(html: str) -> Markup:
    """Only what an attribute cannot hold, which is several times as quick and as short as `quote`."""
    for character, encoded in _PERCENT_ENCODED:
        html = html.replace(character, encoded)
    return marked(html)


def _interleaved(body: str, groups: list[list[StepView]]) -> list[tuple[Markup, list[StepView]]]:
    """The pieces of a converted body, each with the group of steps that follows it."""
    pieces = _MARK.split(_MARK_AS_CODE.sub(r"\1", str(body)))
    placed = (groups[index] if index < len(groups) else [] for index in map(int, pieces[1::2]))
    return list(zip(map(Markup, pieces[::2]), [*placed, []], strict=True))
