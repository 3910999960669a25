"""Reads runbooks that are written in Markdown."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ..cache import Cache, digest
from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.platform import RunbookFile, runbook_name
from ..model.secrets import Masker
from . import limits
from .document import Reader, decoding
from .edge import IGNORED, real
from .front_matter import end_of_front_matter, read_front_matter
from .inputs import Inputs

_INDEXES = frozenset("index _index readme summary _sidebar _footer home".split())
_TITLE = re.compile(
    r"(?:\s|<!--(?s:.*?)-->)*+(?:# +(?P<hashed>.+?)(?: +\{ ?#.*\})?[ #]*|(?P<underlined>.+)\n=+ *)(?:\n|\Z)"
)
_FENCED = re.compile(r"(?s)(```|~~~).*?\1")
_HUGO_LINK = re.compile(r"""\{\{[<%] *(?:rel)?ref +"([^"\n]+)" *[>%]\}\}""")
_HUGO_CODE = re.compile(r"\{\{< *(?:highlight +\"?(\w+)[^\n>]*|/ *highlight *)>\}\}(?= *$)", re.MULTILINE)


def runbook_files(
    folders: Iterable[Path], inputs: Inputs | None = None, diagnostics: list[Diagnostic] | None = None
) -> list[Path]:
    """A file that is named outright is taken as it is. Without `inputs`, no link to a folder is followed."""
    found, unread = [], [] if diagnostics is None else diagnostics
    for top in inputs.held(folders, unread) if inputs else folders:
        if os.path.isfile(top):
            found.append(top)
        elif os.path.isdir(top):
            files = runbooks_among(_walk(top, inputs, unread, {real(top)}), top)
            found += inputs.held(files, unread) if inputs else files
    return list(dict.fromkeys(found))


def _walk(top: Path, inputs: Inputs | None, unread: list[Diagnostic], walked: set[Path]) -> Iterator[Path]:
    """`walked` has the real tops so far. A link into one adds nothing, and a link to a folder above one never ends."""

    def report(error: OSError) -> None:
        message = f"Cannot list the folder: {error.strerror}."
        unread.append(finding("unreadable-file", Location(Path(error.filename)), message))

    for parent, inner, names in os.walk(top, onerror=report):
        yield from (Path(parent, name) for name in sorted(names))
        folders = [Path(parent, name) for name in sorted(inner) if not name.startswith(".") and name != "node_modules"]
        inner.clear()
        for folder in folders:
            if inputs and (left_out := inputs.left_out(folder)):
                if inputs.why_not(folder) != IGNORED or runbook_files([folder]):
                    unread.append(left_out)
            elif not folder.is_symlink():
                inner.append(folder.name)
            elif inputs and not any(real(folder).is_relative_to(t) or t.is_relative_to(real(folder)) for t in walked):
                walked.add(real(folder))
                yield from _walk(folder, inputs, unread, walked)


def runbooks_among(files: Iterable[Path], top: Path) -> list[Path]:
    """An `index.md` that is alone in its folder lists nothing. It is a page that is kept with its pictures."""
    pages = [file for file in files if re.fullmatch(r"[^.].*\.(?i:mdx?|markdown)", file.name)]
    counts = Counter(folder for file in pages for folder in file.parents)
    bundles = {file for file in pages if file.stem == "index" and file.parent != top and counts[file.parent] == 1}
    return [file for file in pages if file.stem.lower() not in _INDEXES or file in bundles]


def read_runbooks(
    files: Sequence[Path], read: Reader, mask: Masker, cache: Cache, diagnostics: list[Diagnostic]
) -> list[RunbookFile]:
    keyed, secrets = {}, digest(*mask.secrets)
    for file in files:
        try:
            content = read(file, limits.INSIGHTS_BYTES)
            with decoding(file):
                key = digest(str(file), content, secrets)
                keyed[key] = partial(_parsed, file, content.decode(json.detect_encoding(content)), key, mask)
        except InputError as error:
            diagnostics += error.diagnostics
    parsed = cache.map("runbook-files", lambda parse: parse(), keyed)
    diagnostics += (found for _, problems in parsed for found in problems)
    return [runbook for runbook, _ in parsed]


def _parsed(file: Path, written: str, key: str, mask: Masker) -> tuple[RunbookFile, list[Diagnostic]]:
    text = re.sub(r"\r\n?", "\n", written)
    message = (
        "This holds a secret. It is masked in all that we publish, but is in Git: change it, and say where it is kept."
    )
    problems = [
        finding("secret-in-value", Location(file, text.count("\n", 0, at) + 1), message) for at, _ in mask.find(text)
    ]
    front = read_front_matter(file, _HUGO_LINK.sub(r"\1", text))
    problems += front.problems
    text = _HUGO_CODE.sub(r"```\1", _HUGO_LINK.sub(r"\1", mask(text)))
    start = end_of_front_matter(text)
    heading = _TITLE.match(text, start)
    if front.title and heading and re.search(r"^# ", _FENCED.sub("", text[heading.end() :]), re.MULTILINE):
        # Its sections are at the top level, so this is only the first of them.
        heading = None
    title = (heading["hashed"] or heading["underlined"]) if heading else mask(front.title)
    start = heading.end() if heading else start
    alerts, services = list(map(mask, front.alerts)), list(map(mask, front.services))
    title = " ".join(re.sub(r"\[([^\]]+)\]\([^)]*\)|\*\*", r"\1", title).split()) or runbook_name(file)
    return RunbookFile(file, title, "\n" * text.count("\n", 0, start) + text[start:], alerts, services, key), problems
