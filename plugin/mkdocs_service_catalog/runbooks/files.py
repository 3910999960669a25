"""A runbook that is a Markdown file of its own: its steps, and the files that it links to."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from ..diagnostics import Diagnostic, Location
from ..loading.edge import Edge, real
from ..loading.fences import Fence, fences_in
from ..model.platform import RunbookFile
from ..model.slugs import slugify
from .listings import after_prompt, is_known_command, is_session_line, is_surely_a_command
from .risk import risk_of
from .runbook import FENCE_MARK, Given, Runbook, Source, Step
from .steps import steps_of_fence
from .written import has_steps, marked

_FOR_MKDOCS = re.compile(r'^(?:!!!|\?\?\?\+?) \w|^=== "', re.MULTILINE)
_MAY_BE_SHELL = ("", "text", "txt", "plain", "plaintext")
_IN_THE_TEXT = re.compile(r"(?<!`)`(?:\$ )?((?:kubectl|oc|flux|helm|argocd|docker) [^`\n]+ [^`\n]+)`(?!`)")
_STARTS_A_COMMAND = re.compile(r"""[a-z./~$(\[<"'\\]|\w+=|\w+ ?\(\)""")
_CODE = re.compile(r"(`+|~{3,})(?!`)(?s:.*?)\1")
_LINK = re.compile(
    r"""(?:\]\(|^ {0,3}\[[^\]^\n]+\]:)[ \t]*(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))"""
    r"""|\b(?:src|href)=["']([^"'\n]+)""",
    re.MULTILINE,
)
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|[/\\#?{]")
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif")


class FileLink(NamedTuple):
    written: str
    line: int
    target: Path | None
    """None where the repository has no such file."""
    fragment: str
    left_out: Diagnostic | None = None
    """Why a picture that is there is not published."""


@dataclass(eq=False)
class MarkdownRunbook:
    file: RunbookFile
    runbook: Runbook
    links: list[FileLink]
    services: list[str] = field(default_factory=list)


class _Block(Struct, frozen=True):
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
        _Block(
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
        if number in in_blocks:
            continue
        in_a_table = line.lstrip().startswith("|")
        for command in _IN_THE_TEXT.findall(line.replace("\\|", "|") if in_a_table else line):
            if command not in seen and risk_of(command) == "read":
                seen.add(command)
                yield Step(command, path=(number + 1,))


def key_of(name: str) -> str:
    """The same for `KubePodNotReady` and `kube-pod-not-ready`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_picture(file: Path) -> bool:
    """Nothing else that a runbook links to is published."""
    return file.suffix.lower() in _PICTURE_SUFFIXES and os.path.isfile(file)


def links_of(runbook: RunbookFile, by_name: Mapping[str, list[Path]], edge: Edge) -> Iterator[FileLink]:
    """`by_name` has the runbooks by the key of their name, as a site generator's links name no file."""
    text = _CODE.sub(lambda code: "\n" * code[0].count("\n"), runbook.body)
    for found in _LINK.finditer(text):
        written = unquote(found[1] or found[2] or found[3])
        if not _NOT_RELATIVE.match(written):
            path, mark, fragment = written.partition("#")
            file = _file_at(path.partition("?")[0].replace("\0", ""), runbook.file)
            namesakes = by_name.get(key_of(file.name.removesuffix(".md").removesuffix(".html")), [])
            is_held = os.path.exists(file) and (file in namesakes or edge.holds(file))
            target = file if is_held else namesakes[0] if len(namesakes) == 1 and file.suffix != ".md" else None
            line = text.count("\n", 0, found.start()) + 1
            is_left_out = not target and is_picture(file)
            left_out = edge.left_out(file, Location(runbook.file, line), written) if is_left_out else None
            yield FileLink(written, line, target, mark + fragment, left_out)


def _file_at(path: str, runbook: Path) -> Path:
    """A runbook that is reached by a symbolic link was written where it really lies."""
    file = Path(os.path.abspath(runbook.parent / path))
    return file if os.path.exists(file) else Path(os.path.abspath(real(runbook).parent / path))
