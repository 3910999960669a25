"""People's prose as a part of a Markdown file: as they wrote it, but unable to take the file over.

Links are resolved and headings lowered. HTML is shown as code, and blocks of code are closed and never indented.
"""

import re
from collections.abc import Iterator, Mapping
from textwrap import dedent
from typing import Any

import pyromark
from markupsafe import Markup

from .commonmark import LESS_THAN
from .converter import CODE_SPAN
from .html import Prose
from .links import is_internal
from .plain_text import as_text, destination, fence

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
_MAY_NEED_EDITS = re.compile(r"<|\]|`|\t|\r|~~~|    |\n[\W\d]*?(?:#|--|==|!!!|\?\?\?|[-=] *$)", re.MULTILINE)
_MAY_BE_BLOCKS = re.compile(r"\n|^(?:[\d>#_~+-]|\*[ *]*(?: |$)|```)")
_MAY_ESCAPE = re.compile(r"[<#]|```|~~~|\]:|[-=] *$", re.MULTILINE)
_TAG_START = re.compile(
    r"(?P<kept>\\.|\]\(<|^ *\[[^\]\n]+\]: *<|<(?:!--|[\w.+-]+[:@][^\s<>]+>))|<(?=[A-Za-z/?!])", re.MULTILINE
)
_ACTIVE_IN_TEXT = re.compile(
    rf"\\.|(?P<line_break>{LESS_THAN}br ?/?>)|(?P<tags>(?:{LESS_THAN}[^{LESS_THAN}>`\n]*>)+)|[{LESS_THAN}`]|\](?=\()"
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FENCED_OR_BOXED = re.compile(
    r"^ *(?P<ticks>```+|~~~+)[^`\n]*\n(?s:.*?)^ *(?P=ticks)"
    r'|^(?P<lead> *)(?:!!!|\?\?\?\+?|===[!+]*) +(?=[\w"])(?P<kind>[\w-]*)[\w -]*(?:"(?P<title>.*)")? *$'
    r"(?P<body>(?:\n(?:(?P=lead)(?:    |\t).*| *$))*)",
    re.MULTILINE,
)
_END = "\ufdd1"

Edit = tuple[int, int, str]
"""The bytes from one offset to another, and what takes their place."""


class MarkdownProse:
    """What `Prose` is to the templates of HTML."""

    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self.href, self.leading_to = prose.href, prose.leading_to

    def block(self, text: str, below: int = 2) -> Markup:
        """Headings in the text are moved under a heading of the given level."""
        return self.pieces(text, None, below)[0]

    def inline(self, text: str) -> Markup:
        """On one line if it is one paragraph, and otherwise apart from the line that it was meant for."""
        markdown = self.block(text, below=4)
        if not _MAY_BE_BLOCKS.search(markdown):
            return markdown
        html = pyromark.html(markdown, options=_OPTIONS)
        is_paragraph = html.startswith("<p>") and html.index("</p>") == len(html) - len("</p>\n")
        return Markup(re.sub(r" *\n *", " ", markdown) if is_paragraph else f"\n\n{markdown}\n\n")

    def pieces(self, text: str, mark: re.Pattern[str] | None, below: int, is_commonmark: bool = False) -> list[Markup]:
        """The text before, between and after the lines that hold a mark."""
        text = text if is_commonmark else self._prose.convert.with_snippets(text)
        if not mark and not _MAY_NEED_EDITS.search(CODE_SPAN.sub("c", f"\n{text}")):
            return [Markup(text.strip())]
        text = re.sub(r"\r\n?", "\n", text).replace(LESS_THAN, "").replace(_END, "")
        text = text if is_commonmark else _unboxed(text)
        # Hidden from the parser, a tag starts no block of HTML, in which it would see neither links nor fences.
        text = _TAG_START.sub(lambda found: found["kept"] or LESS_THAN, text)
        definitions = pyromark.reference_definitions(text, options=_OPTIONS) if "]:" in text else {}
        targets = {label.casefold(): (found["dest"], "") for label, found in definitions.items()}
        parser = pyromark.Markdown(
            options=_OPTIONS, broken_link_callback=lambda link: targets.get(link["reference"].casefold())
        )
        sources = list(_split(text, mark)) if mark else [text]
        events = [list(parser.events_with_range(source, merge_text=True)) for source in sources]
        levels = [level for each in events for event, _ in each if (level := _heading_level(event))]
        shift = below + 1 - min(levels, default=0)
        return [Markup(self._edited(source, each, shift, below)) for source, each in zip(sources, events, strict=True)]

    def _edited(self, text: str, events: list[Any], shift: int, below: int) -> str:
        source, parts, done, indent = text.encode(), [""], 0, 0
        edits = [*self._edits(source, events, shift), *_without_definitions(text)]
        for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
            parts[-1] += source[done:start].decode()
            done = end
            if new.startswith("```"):
                before = parts.pop()
                parts += [_closed(_unindented(before, indent)), new, ""]
                indent = len(before.rpartition("\n")[2].expandtabs(4))
            else:
                parts[-1] += new
        parts[-1] = _unindented(parts[-1] + source[done:].decode(), indent)
        edited = "\n\n".join(filter(None, (part.strip("\n") for part in parts))).replace(LESS_THAN, "<").strip()
        return edited if _is_contained(edited, below) else fence(text.replace(LESS_THAN, "<").strip("\n"), "markdown")

    def _edits(self, source: bytes, events: list[Any], shift: int) -> Iterator[Edit]:
        links: list[Mapping[str, Any]] = []
        remaining, last = iter(events), 0
        for event, span in remaining:
            start, end = span["start"], span["end"]
            match event:
                case {"Start": {"CodeBlock": kind}}:
                    code = "".join(each["Text"] for each in _until_the_end(remaining))
                    info = "" if kind == "Indented" else kind["Fenced"].replace("`", "")
                    yield start, end, fence(code.removesuffix("\n"), info)
                case {"Start": "HtmlBlock"} | {"InlineHtml": _}:
                    yield start, end, _as_shown(_COMMENT.sub("", source[start:end].decode()).replace("<", LESS_THAN))
                case {"Start": {"Heading": _}}:
                    yield from _lowered(source[start:end], start, _heading_level(event) + shift)
                case {"Start": {"Link": {"link_type": "Autolink", "dest_url": url}}} if not self.href(url):
                    list(_until_the_end(remaining))
                    yield start, end, as_text(source[start:end].decode())
                case {"Start": {"Link": link} | {"Image": link}}:
                    links.append(link)
                    end = start
                case {"End": "Link" | "Image"}:
                    link = links.pop()
                    if link["link_type"] not in ("Autolink", "Email"):
                        # A collapsed reference, `[label][]`, is said to end before its last two characters.
                        end += 2 if source[end : end + 2] == b"[]" and "Collapsed" in link["link_type"] else 0
                        yield source.index(b"]", last), end, self._target(link["dest_url"].replace(LESS_THAN, "<"))
                case {"Text": _} if (shown := _as_shown(written := source[start:end].decode())) != written:
                    # The range of a text leaves out a backslash before its first character.
                    is_escaped = source[start - 1 : start] == b"\\"
                    yield start, end, _as_shown(f"\\{written}")[1:] if is_escaped else shown
            last = end

    def _target(self, url: str) -> str:
        href = self.href(url) or (url if is_internal(url) else "")
        return f"]({destination(href)})" if href else "]"


def _until_the_end(events: Iterator[Any]) -> Iterator[Any]:
    """For an element that holds nothing but text."""
    for event, _ in events:
        if "End" in event:
            return
        yield event


def _heading_level(event: Any) -> int:
    match event:
        case {"Start": {"Heading": {"level": level}}}:
            return int(level[1])
    return 0


def _lowered(heading: bytes, start: int, level: int) -> Iterator[Edit]:
    marks = "#" * min(level, 6)
    if written := re.match(rb"#{1,6}(?=\s|$)", heading):
        yield start, start + written.end(), marks
    else:
        yield start, start, f"{marks} "
        yield start + heading.rstrip().rindex(b"\n"), start + len(heading.rstrip()), "\n"


def _without_definitions(text: str) -> Iterator[Edit]:
    """They would hold for the whole file, so each link gets its target in place."""
    for found in pyromark.reference_definitions(text, options=_OPTIONS).values() if "]:" in text else ():
        yield found["span"]["start"], found["span"]["end"], ""


def _as_shown(text: str) -> str:
    """A stray backtick or bracket could pair with one in the next text on its line."""

    def shown(found: re.Match[str]) -> str:
        if found["line_break"]:
            return " "
        if found["tags"]:
            return f"`{found[0]}`"
        return {LESS_THAN: "&lt;", "`": "\\`", "]": "\\]"}.get(found[0], found[0])

    return _ACTIVE_IN_TEXT.sub(shown, text)


def _unboxed(text: str) -> str:
    """Admonitions and tabs as a title in bold and a body, which other readers would take for code."""

    def opened(box: re.Match[str]) -> str:
        if box["ticks"]:
            return box[0]
        title = ": ".join(filter(None, [box["kind"].capitalize(), (box["title"] or "").strip()]))
        lines = ["", title and f"**{title}**", "", *_unboxed(dedent(box["body"])).strip("\n").split("\n"), ""]
        return "\n".join(line and box["lead"] + line for line in lines)

    return _FENCED_OR_BOXED.sub(opened, text)


def _split(text: str, mark: re.Pattern[str]) -> Iterator[str]:
    done = indent = 0
    for found in mark.finditer(text):
        before = text[done : found.start()]
        yield _closed(_unindented(before, indent))
        done, indent = found.end(), len(before.rpartition("\n")[2].expandtabs(4))
    yield _unindented(text[done:], indent)


def _closed(text: str) -> str:
    """Without the marks that led up to a block which was taken out. A lone `-` would underline a heading."""
    lines, marks = text.split("\n"), " \t>-+*"
    while lines and not lines[-1].strip(marks):
        lines.pop()
        marks = " \t>"
    return "\n".join(lines).rstrip()


def _unindented(text: str, indent: int) -> str:
    """What is left of a list's item after a block was taken out of it, and would now be read as code."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if indent and line.strip():
            rest = line.lstrip(" \t")
            width = len(line[: len(line) - len(rest)].expandtabs(4))
            # The next item could not interrupt what is now a paragraph.
            gap, indent = "\n" if width < indent else "", min(indent, width)
            lines[number] = gap + " " * (width - indent) + rest
    return "\n".join(lines)


def _is_contained(markdown: str, below: int) -> bool:
    """An edit may change how the rest is read, so the result is checked: no HTML, no high heading, nothing open."""
    if not _MAY_ESCAPE.search(markdown):
        return True
    events: list[Any] = list(pyromark.events(f"{markdown}\n\n{_END}", options=_OPTIONS))
    return (
        events[-2:] == [{"Text": _END}, {"End": "Paragraph"}]
        and not any("Html" in event or "InlineHtml" in event for event in events)
        and not any(0 < _heading_level(event) <= min(below, 5) for event in events)
        and not pyromark.reference_definitions(markdown, options=_OPTIONS)
    )
