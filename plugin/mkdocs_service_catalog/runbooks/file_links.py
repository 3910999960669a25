"""Where the relative links of a Markdown runbook lead."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ..diagnostics import Diagnostic, Location
from ..loading.edge import Edge, real
from ..model.platform import RunbookFile
from .names import key_of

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
