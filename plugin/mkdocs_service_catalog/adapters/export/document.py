"""A page as a Markdown file that Python-Markdown turns back into the same HTML.

Headings become Markdown, since a generator builds its table of contents from those alone. All else stays HTML.
"""

import json
import re
from collections.abc import Iterator, Mapping
from html import escape, unescape
from html.parser import HTMLParser
from itertools import groupby
from typing import NamedTuple

from markdown.extensions import toc
from markdown.util import BLOCK_LEVEL_ELEMENTS

from ...prose.converter import Dialect
from ...prose.html import plain
from ...site.rendered import Output, anchors_in

NOTICE = "# Written by `service-catalog export`. Edit the catalog or its insights, not this file."

_ANCHOR = re.compile(r"[\w.-]+")
_EMPHASIS = re.compile(r"\b_")
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
# Even in HTML, tabs are expanded, blank lines trimmed, and fences, snippets, macros and links looked for.
_ACTIVE_IN_HTML = re.compile(r"""[\x00-\x09\x0b-\x1f{}\[`~<>&"]|\n(?!\Z)""")
_ACTIVE_IN_MARKDOWN = re.compile(r"[\x00-\x1f!-+./:-@\[-`{-~]|-(?=-)")
# A block tag at the start of a line would take all up to its end tag out of Markdown's sight, headings included.
# After four of these it is passed on alone, and the spaces are dropped. Ordinary spaces would make it code.
_INDENT = "\N{NO-BREAK SPACE}" * 4
# Instant navigation scrolls to an anchor before the page's styles arrive, which then move another runbook there.
# A page that loads whole waits for its styles, and after Back the history's state holds the place to return to.
_LANDING = (
    '<script>if (document.readyState === "complete" && !history.state) '
    'for (const link of document.querySelectorAll("article link")) '
    'link.addEventListener("load", () => document.querySelector(":target")?.scrollIntoView());</script>'
)


class _Element(NamedTuple):
    name: str
    attributes: dict[str, str | None]
    children: list["_Element | str"]


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.root = _Element("", {}, [])
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element = _Element(tag, dict(attrs), [])
        self._open[-1].children.append(element)
        if tag not in _VOID:
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        """An override may close what it did not open, or leave inner elements open."""
        if any(element.name == tag for element in reversed(self._open)):
            while self._open.pop().name != tag:
                pass

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(data)


def document(page: Output, dialect: Dialect, *, attr_list: bool) -> str:
    """With `attr_list` a heading can name its own anchor and label."""
    # Themes write titles into the HTML as they are.
    title, html = json.dumps(escape(page.rendered.title), ensure_ascii=False), page.html
    meta = [NOTICE, f"title: {title}", "render_macros: false", *(["hide: [toc]"] if page.rendered.wide else [])]
    parser = _Parser()
    parser.feed(_LANDING + html)
    parser.close()
    body = "\n\n".join(_Writer(html, dialect, attr_list).blocks(parser.root))
    return "\n".join(["---", *meta, "---", "", body, ""])


class _Writer:
    def __init__(self, html: str, dialect: Dialect, attr_list: bool) -> None:
        self._attr_list = attr_list
        self._toc = dialect.configs.get("toc", {})
        self._anchors = anchors_in(html)
        self._generated: set[str] = set()

    def blocks(self, parent: _Element) -> Iterator[str]:
        for is_block, nodes in groupby(parent.children, _is_block):
            if is_block:
                yield from (block for node in nodes if isinstance(node, _Element) for block in self._block(node))
            # Only inside a block element is HTML left alone.
            elif (loose := "".join(map(_html, nodes)).strip()).replace("&#10;", "").strip():
                yield f"<div>{loose}</div>"

    def _block(self, element: _Element) -> Iterator[str]:
        if not _has_heading(element):
            yield _html(element)
        elif element.name in ("div", "section"):
            yield f"{_INDENT}<{element.name}{_attributes(element.attributes, _ACTIVE_IN_MARKDOWN)}>"
            yield from (*self.blocks(element), f"</{element.name}>")
        else:
            yield self._heading(element) or _html(element)

    def _heading(self, heading: _Element) -> str | None:
        marks, anchor = "#" * int(heading.name[1]), heading.attributes.get("id") or ""
        if not _ANCHOR.fullmatch(anchor):
            return None
        parts = [p for p in heading.children if isinstance(p, str) or p.attributes.get("class") != "headerlink"]
        inner, html = "".join(_html(part, _ACTIVE_IN_MARKDOWN) for part in parts).strip(), "".join(map(_html, parts))
        others = {name: value for name, value in heading.attributes.items() if name != "id"}
        if self._attr_list and not _EMPHASIS.search(anchor):
            self._generated.add(anchor)
            more = others | {"data-toc-label": plain(html)} if "<" in inner else others
            return f"{marks} {inner} {{ #{anchor}{_attributes(more, _ACTIVE_IN_MARKDOWN)} }}"
        # A section needs its entry in the table of contents more than its style. The title has no entry.
        if others and heading.name == "h1":
            return None
        # The generator derives an id from the text. Ours goes beside it, and neither may appear twice.
        text = " ".join(unescape(re.sub("<[^>]*>", "", html)).split())
        slug = self._toc.get("slugify", toc.slugify)(text, self._toc.get("separator", "-"))
        theirs = toc.unique(slug, set(self._generated))
        if theirs != anchor and theirs in self._anchors:
            return None
        self._generated.add(theirs)
        ours = f'<span id="{_protected(anchor, _ACTIVE_IN_MARKDOWN)}"></span>' if theirs != anchor else ""
        return f"{marks} {ours}{inner}"


def _is_block(node: _Element | str) -> bool:
    return isinstance(node, _Element) and node.name in BLOCK_LEVEL_ELEMENTS


def _has_heading(element: _Element) -> bool:
    if element.name in ("div", "section"):
        return any(_has_heading(child) for child in element.children if isinstance(child, _Element))
    return element.name in ("h1", "h2", "h3")


def _protected(text: str, active: re.Pattern[str]) -> str:
    """Characters that mean something to a generator as references, which only the browser reads."""
    return active.sub(lambda found: f"&#{ord(found[0])};", text)


def _attributes(attributes: Mapping[str, str | None], active: re.Pattern[str]) -> str:
    return "".join(f' {name}="{_protected(value or "", active)}"' for name, value in attributes.items())


def _html(node: _Element | str, active: re.Pattern[str] = _ACTIVE_IN_HTML) -> str:
    if isinstance(node, str):
        return _protected(node, active)
    is_raw = node.name in ("script", "style")
    inner = "".join(str(child) if is_raw else _html(child, active) for child in node.children)
    opening = f"<{node.name}{_attributes(node.attributes, active)}>"
    return opening if node.name in _VOID else f"{opening}{inner}</{node.name}>"
