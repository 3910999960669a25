"""The runbooks that people wrote, from either form of `operations`."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from ..loading.fences import Fence, fences_in
from ..model.insights import OlderOperations, Procedure, Scenario
from ..model.platform import Key, RunbookFile, Service
from ..model.slugs import claim, slugify
from .listings import after_prompt, is_known_command, is_only_listing, is_session_line, is_surely_a_command
from .risk import risk_of
from .runbook import FENCE_MARK, Given, Runbook, Source, Step
from .steps import Fenced, Listed, steps_of_fence

SECTION_ANCHORS = frozenset(
    [
        "top",
        "overview",
        "dependencies",
        "upstream",
        "downstream",
        "run-time",
        "purpose",
        "features",
        "architecture",
        "consumers",
        "access",
        "configuration",
        "operations",
        "first-response",
        "types",
        "routes",
        "related",
    ]
)
"""Runbooks share a service's page with these."""


def written_runbooks(service: Service) -> list[Runbook]:
    operations = service.insights.operations
    if isinstance(operations, OlderOperations):
        runbooks = list(_older(operations))
    else:
        runbooks = [_scenario(scenario, ("operations", index)) for index, scenario in enumerate(operations)]
    # Stated ids go first, so that no title can take one.
    taken = set(SECTION_ANCHORS)
    stated = [claim(anchor_of_id(runbook.id), taken) if runbook.id else "" for runbook in runbooks]
    titles = [" ".join(runbook.title.split()) or "Runbook" for runbook in runbooks]
    return [
        dataclasses.replace(runbook, title=title, anchor=anchor or claim(slugify(title) or "runbook", taken))
        for runbook, title, anchor in zip(runbooks, titles, stated, strict=True)
    ]


def anchor_of_id(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text.removeprefix("#"))


def _scenario(scenario: Scenario, path: tuple[Key, ...]) -> Runbook:
    return Runbook(
        scenario.scenario,
        scenario.id,
        symptoms=scenario.symptoms,
        sources=[Listed(scenario.steps, (*path, "steps"))],
        see_also=scenario.see_also,
        alerts=scenario.alerts,
        path=path,
    )


def _older(operations: OlderOperations) -> Iterator[Runbook]:
    if operations.verification:
        yield _procedure(Procedure(body=operations.verification), "Verification", ("operations", "verification"))
    for index, trouble in enumerate(operations.troubleshooting):
        path = ("operations", "troubleshooting", index)
        body, groups = _take_fences(trouble.resolution, (*path, "resolution"))
        yield Runbook(
            trouble.symptom, trouble.id, "", trouble.cause, body, groups, trouble.adr_refs, trouble.alerts, path=path
        )
    for index, procedure in enumerate(operations.common_operations):
        yield _procedure(procedure, "Task", ("operations", "common_operations", index))
    if operations.cli and (operations.cli.title or operations.cli.body):
        yield _procedure(operations.cli, "Command line", ("operations", "cli"))


def _procedure(procedure: Procedure, untitled: str, path: tuple[Key, ...]) -> Runbook:
    body, groups = _take_fences(procedure.body, (*path, "body"))
    title = procedure.title or untitled
    return Runbook(title, procedure.id, body=body, sources=groups, alerts=procedure.alerts, path=path)


def _take_fences(markdown: str, path: tuple[Key, ...]) -> tuple[str, list[Fenced]]:
    fences = [fence for fence in fences_in(markdown) if fence.is_shell and has_steps(fence)]
    return marked(markdown, fences), [Fenced(fence.code, path, fence.is_session) for fence in fences]


def has_steps(fence: Fence) -> bool:
    """A block of nothing but output or settings stays a block. Root's prompt may hide a command above them."""
    return not is_only_listing(fence.code) or any(
        step.command for step in Fenced(fence.code, (), fence.is_session).steps()
    )


def marked(markdown: str, fences: list[Fence]) -> str:
    """With a mark in the place of each of the fences."""
    lines = re.split(r"\r\n?|\n", markdown)
    for number, fence in reversed(list(enumerate(fences))):
        blank = re.sub(r"[^\t>]", " ", fence.lead).rstrip()
        lines[fence.start : fence.end] = [blank, fence.lead + FENCE_MARK.format(number), blank]
    return "\n".join(lines)


_FOR_MKDOCS = re.compile(r'^(?:!!!|\?\?\?\+?) \w|^=== "', re.MULTILINE)
_MAY_BE_SHELL = ("", "text", "txt", "plain", "plaintext")
_IN_THE_TEXT = re.compile(r"(?<!`)`(?:\$ )?((?:kubectl|oc|flux|helm|argocd|docker) [^`\n]+ [^`\n]+)`(?!`)")
_STARTS_A_COMMAND = re.compile(r"""[a-z./~$(\[<"'\\]|\w+=|\w+ ?\(\)""")


@dataclass(frozen=True)
class Block:
    """A block of shell, from its first line in the file."""

    code: str
    line: int
    is_console: bool

    def steps(self) -> list[Step]:
        steps, position = [], 0
        for step in steps_of_fence(self.code, (), is_console=self.is_console):
            first = step.command.partition("\n")[0].strip()
            position = max(position, self.code.find(first, position))
            steps.append(replace(step, path=(self.line + self.code.count("\n", 0, position),)))
            position += len(first)
        return steps


def runbook_of(file: RunbookFile, *, is_in_docs: bool) -> Runbook:
    is_commonmark = not is_in_docs and not _FOR_MKDOCS.search(file.body)
    blocks = fences_in(file.body, is_commonmark=is_commonmark)
    shell = list(filter(_is_shell, blocks))
    body, lines = marked(file.body, shell), file.body.split("\n")
    sources: list[Source] = [
        Block(
            each.code,
            each.start + 1 + bool(re.search("```|~~~", lines[each.start])),
            each.is_session or not each.is_shell,
        )
        for each in shell
    ]
    if not shell and (mentioned := list(_in_the_text(lines, blocks))):
        body += f"\n\n**The read-only commands that this text names**\n\n{FENCE_MARK.format(0)}\n"
        sources.append(Given(mentioned))
    anchor = slugify(file.title) or "runbook"
    return Runbook(
        file.title,
        body=body.strip("\n"),
        sources=sources,
        anchor=anchor,
        is_file=True,
        is_commonmark=is_commonmark,
    )


def _is_shell(block: Fence) -> bool:
    """People mark a command's output as shell, and leave a command unmarked."""
    lines = [line.strip() for line in block.code.split("\n") if line.strip()]
    first = next((line for line in lines if not line.startswith("#")), "")
    if block.is_shell:
        return has_steps(block) and (
            not first
            or any(map(is_session_line, lines))
            or bool(_STARTS_A_COMMAND.match(first))
            or any(map(is_known_command, [lines[0][2:], *lines[1:]]))
        )
    if block.language not in _MAY_BE_SHELL:
        return False
    if after_prompt(first):
        return not first.startswith("$ #")
    starts = lines if re.match(r"[A-Z_]+=", first) else [first]
    return not block.language and any(map(is_surely_a_command, starts))


def _in_the_text(lines: list[str], blocks: list[Fence]) -> Iterator[Step]:
    """Only what reads: a text may name a command to warn of it."""
    in_blocks, seen = {number for block in blocks for number in range(block.start, block.end)}, set()
    for number, line in enumerate(lines):
        in_a_table = line.lstrip().startswith("|")
        for command in (
            _IN_THE_TEXT.findall(line.replace("\\|", "|") if in_a_table else line) if number not in in_blocks else ()
        ):
            if command not in seen and risk_of(command) == "read":
                seen.add(command)
                yield Step(command, path=(number + 1,))
