"""People's prose as plain Markdown, whatever extensions and HTML they wrote it with."""

import re
from functools import cache
from typing import Any

from ..runbooks.runbook import FENCE_MARK
from ..urls import Urls
from .converter import Converter
from .html import Prose, Resolver
from .plain_text import as_text, fence

_HAS_MARKDOWN = re.compile(r"((?:^|/)(?:services|runbooks)/[^/?#]+/)(?:index\.html)?(?=#|$)")
_CODE_SPAN = re.compile(r"(?<![`\\])`[^`\n]+`(?!`)")
_NEEDS_CONVERTING = re.compile(
    r"[<`{]|\]\((?!https?://)|\]:|\[\^|^[ \t]*(?:#|!!!|\?\?\?|///|==|--|~~~|:)", re.MULTILINE
)


class MarkdownUrls(Urls):
    """A link leads to a page's Markdown, where it has any."""

    def page(self, folder: str) -> str:
        return f"{self.file(folder)}/index.md" if _HAS_MARKDOWN.fullmatch(f"{folder}/") else super().page(folder)

    def outside(self, url: str) -> str:
        is_ours = url.startswith(self.layout.prefix) and url.count("/", len(self.layout.prefix) + 1) == 2
        return super().outside(_HAS_MARKDOWN.sub(r"\1index.md", url) if is_ours else url)


class MarkdownProse:
    def __init__(self, convert: Converter, resolve: Resolver, urls: Urls) -> None:
        self.urls = urls
        self._prose = Prose(convert, resolve, self.urls)
        self.href, self.leading_to = self._prose.href, self._prose.leading_to

    def block(self, text: str, below: int = 2, is_commonmark: bool = False) -> str:
        if not _NEEDS_CONVERTING.search(_CODE_SPAN.sub("code", text)):
            return text
        return str(_converter().convert(self._prose.block(text, below, is_commonmark))).strip()

    def inline(self, text: str) -> str:
        return self.block(text, below=4)


@cache
def _converter() -> Any:
    from markdownify import MarkdownConverter

    class Plain(MarkdownConverter):
        def escape(self, text: str, parent_tags: set[str]) -> str:
            return "\n".join(map(_keeping_edges, text.split("\n")))

        def convert_pre(self, el: Any, text: str, parent_tags: set[str]) -> str:
            if FENCE_MARK[0] in text:
                return f"\n\n{text.strip()}\n\n"
            classes = (name for each in (el.parent, el, el.code) if each for name in each.get("class", ()))
            language = next(
                (name.removeprefix("language-") for name in classes if name.startswith(("language-", "mermaid"))), ""
            )
            return f"\n\n{fence(el.get_text().rstrip(), language)}\n\n"

        def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
            is_permalink = "headerlink" in el.get("class", ())
            return "" if is_permalink else super().convert_a(el, text, parent_tags)  # type: ignore[misc]

        def convert_summary(self, el: Any, text: str, parent_tags: set[str]) -> str:
            return f"\n\n{text}\n\n"

        def convert_label(self, el: Any, text: str, parent_tags: set[str]) -> str:
            return "" if "tabbed-labels" in el.parent.get("class", ()) else f"\n\n{text}\n\n"

        def convert_div(self, el: Any, text: str, parent_tags: set[str]) -> str:
            """The labels of tabs stand together above them, and are moved each to its own."""
            if "tabbed-block" in el.get("class", ()) and (
                labels := el.parent.find_previous_sibling(class_="tabbed-labels")
            ):
                label = labels.find_all("label")[len(el.find_previous_siblings(class_="tabbed-block")) :][:1]
                text = "".join(f"**{as_text(each.get_text())}**\n\n" for each in label) + text.strip()
            return f"\n\n{text.strip()}\n\n"

    return Plain(heading_style="atx", bullets="-", autolinks=False, table_infer_header=True)


def _keeping_edges(text: str) -> str:
    return text[: len(text) - len(text.lstrip())] + as_text(text) + text[len(text.rstrip()) :] * bool(text.strip())
