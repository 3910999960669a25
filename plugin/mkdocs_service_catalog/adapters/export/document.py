"""A page as a Markdown file that Python-Markdown turns back into the same HTML.

Headings become Markdown, since a generator builds its table of contents from those alone. All else stays HTML.
"""

import json
import re
from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any, cast

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement
from bs4.formatter import HTMLFormatter
from markdown.extensions import toc
from markdown.util import BLOCK_LEVEL_ELEMENTS

from ...prose.converter import Dialect
from ...prose.html import plain
from ...site.html import anchors_in
from ...site.rendered import Output

NOTICE = "# Written by `service-catalog export`. Edit the catalog or its insights, not this file."

_ANCHOR = re.compile(r"[\w.-]+")
_EMPHASIS = re.compile(r"\b_")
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


class _Protecting(HTMLFormatter):
    """Writes characters that mean something to a generator as references, which only the browser reads."""

    def __init__(self, active: re.Pattern[str]) -> None:
        super().__init__(
            lambda text: active.sub(lambda found: f"&#{ord(found[0])};", text), void_element_close_prefix=""
        )

    def attributes(self, tag: Tag) -> list[tuple[str, Any]]:
        return list(tag.attrs.items())


_BLOCK, _INLINE = _Protecting(_ACTIVE_IN_HTML), _Protecting(_ACTIVE_IN_MARKDOWN)


def document(page: Output, dialect: Dialect, *, attr_list: bool) -> str:
    """With `attr_list` a heading can name its own anchor and label."""
    # Themes write titles into the HTML as they are.
    title, html = json.dumps(escape(page.rendered.title), ensure_ascii=False), page.html
    meta = [NOTICE, f"title: {title}", "render_macros: false", *["hide: [toc]"] * page.rendered.wide]
    # Left alone, the parser would shorten runs of blanks, as between the words of a command.
    tree = BeautifulSoup(_LANDING + html, "html.parser", preserve_whitespace_tags={"[document]"})
    return "\n".join(["---", *meta, "---", "", "\n\n".join(_Writer(html, dialect, attr_list).blocks(tree)), ""])


class _Writer:
    def __init__(self, html: str, dialect: Dialect, attr_list: bool) -> None:
        self._attr_list = attr_list
        self._toc = dialect.configs.get("toc", {})
        self._anchors = anchors_in(html)
        self._generated: set[str] = set()

    def blocks(self, parent: Tag) -> Iterator[str]:
        for is_block, nodes in groupby(parent.contents, _is_block):
            if not is_block:
                # Only inside a block element is HTML left alone.
                loose = "".join(_html(node) for node in nodes).strip()
                yield from [f"<div>{loose}</div>"] * bool(loose.replace("&#10;", "").strip())
                continue
            for tag in (node for node in nodes if isinstance(node, Tag)):
                if tag.name in ("div", "section") and _has_heading(tag):
                    opening = (
                        Tag(name=tag.name, attrs=tag.attrs).decode(formatter=_INLINE).removesuffix(f"</{tag.name}>")
                    )
                    yield from (_INDENT + opening, *self.blocks(tag), f"</{tag.name}>")
                else:
                    yield (_has_heading(tag) and self._heading(tag)) or _html(tag)

    def _heading(self, tag: Tag) -> str | None:
        marks, anchor = "#" * int(tag.name[1]), str(tag.get("id", ""))
        if list(tag.attrs) != ["id"] or not _ANCHOR.fullmatch(anchor):
            return None
        parts = [node for node in tag.contents if not (isinstance(node, Tag) and node.get("class") == ["headerlink"])]
        inner = "".join(_html(node, _INLINE) for node in parts).strip()
        if self._attr_list and not _EMPHASIS.search(anchor):
            self._generated.add(anchor)
            label = f' data-toc-label="{_INLINE.substitute(plain("".join(map(str, parts))))}"' if "<" in inner else ""
            return f"{marks} {inner} {{ #{anchor}{label} }}"
        # The generator derives an id from the text. Ours goes beside it, and neither may appear twice.
        text = " ".join("".join(node.get_text() for node in parts).split())
        slug = self._toc.get("slugify", toc.slugify)(text, self._toc.get("separator", "-"))
        theirs = toc.unique(slug, set(self._generated))
        if theirs != anchor and theirs in self._anchors:
            return None
        self._generated.add(theirs)
        return f"{marks} " + f'<span id="{_INLINE.substitute(anchor)}"></span>' * (theirs != anchor) + inner


def _is_block(node: PageElement) -> bool:
    return isinstance(node, Tag) and node.name in BLOCK_LEVEL_ELEMENTS


def _has_heading(tag: Tag) -> bool:
    if tag.name in ("div", "section"):
        return any(_has_heading(child) for child in tag.contents if isinstance(child, Tag))
    return tag.name in ("h1", "h2", "h3")


def _html(node: PageElement, formatter: HTMLFormatter = _BLOCK) -> str:
    return (
        node.decode(formatter=formatter)
        if isinstance(node, Tag)
        else cast(NavigableString, node).output_ready(formatter)
    )
