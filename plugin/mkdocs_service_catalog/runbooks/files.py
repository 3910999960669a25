"""A Markdown file as a runbook."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..loading.fences import Fence, fences_in
from ..model.platform import RunbookFile
from ..model.slugs import slugify
from .listings import is_known_command, is_surely_a_command
from .prompts import after_prompt, is_session_line
from .risk import risk_of
from .runbook import FENCE_MARK, Given, Runbook, Source, Step
from .steps import steps_of_fence
from .written import has_steps, marked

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
