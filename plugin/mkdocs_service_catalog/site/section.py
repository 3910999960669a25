"""A document as its part of an incident pack, where all pages are one."""

import re
from dataclasses import replace
from urllib.parse import quote, urljoin

from markupsafe import Markup

from ..pages.document import Document, PageRunbooks
from ..prose.converter import Converter
from ..prose.html import Prose, Resolver
from ..urls import Layout, PageLink, Urls
from .html import runbooks_html
from .runbooks import runbook_view
from .templates import Templates

_IN_A_PACK = re.compile(r"((?:services|runbooks|alerts)/[^/?#]+)/(?:index\.html)?(?:#(.*))?")
# nh3 writes every tag in this one form.
_IMAGE = re.compile(r'<img(?: alt="(?P<alt>[^"]*)"| src="(?P<src>[^"]*)"| [\w-]+="[^"]*")*>')


def pack_anchor(folder: str, anchor: str) -> str:
    return f"#{quote(folder)}{'/' if anchor else ''}{anchor}"


class PackUrls(Urls):
    """Links lead inside the pack where they can, and otherwise to the site, as the pack may be anywhere."""

    def __init__(self, layout: Layout, page: str, site_url: str) -> None:
        super().__init__(layout, "")
        self.page_folder, self._site_url = page, site_url
        self._top = quote(f"{layout.prefix}/".lstrip("/"))

    def anchor(self, name: str) -> str:
        return f"{self.page_folder}/{name}"

    def service(self, slug: str) -> str:
        return pack_anchor(f"services/{slug}", "")

    def page(self, folder: str) -> str:
        return pack_anchor(self.layout.at(folder), "") if _IN_A_PACK.fullmatch(f"{folder}/") else super().page(folder)

    def lead(self, lead: PageLink) -> str:
        return pack_anchor(self.layout.at(lead.folder), lead.anchor)

    def file(self, path: str) -> str:
        return self.on_site(self._top + quote(self.layout.at(path)))

    def outside(self, url: str) -> str:
        page, _, anchor = url.partition("#")
        if folder := next((folder for folder in self.layout.homes if self.layout.url(folder) == page), ""):
            return pack_anchor(folder, anchor)
        if url.startswith(self._top) and (found := _IN_A_PACK.fullmatch(url, len(self._top))):
            return f"#{found[1]}" + (f"/{found[2]}" if found[2] else "")
        return self.on_site(url)

    def on_site(self, url: str) -> str:
        return self._site_url + url if self._site_url else super().outside(url)

    def beside_page(self, url: str) -> str:
        return self.on_site(urljoin(f"/{self._top}{quote(self.page_folder)}/", url)[1:])


class _PackProse(Prose):
    urls: PackUrls

    def block(self, text: str, below: int = 2, is_commonmark: bool = False) -> Markup:
        """A pack loads nothing, so a picture becomes a link."""
        html = super().block(text, below, is_commonmark)
        return Markup(_IMAGE.sub(_link_to, html)) if "<img" in html else html

    def _unknown(self, url: str) -> str:
        return self.urls.beside_page(url)


def _link_to(image: re.Match[str]) -> str:
    return f'<a href="{image["src"] or ""}">Image{": " + image["alt"] if image["alt"] else ""}</a>'


def section_html(
    document: Document,
    book: PageRunbooks | None,
    templates: Templates,
    convert: Converter,
    resolve: Resolver,
    urls: PackUrls,
) -> str:
    if not book or book.is_borrowed:
        return templates.render(document.pack_template, document, urls=urls) if document.pack_template else ""
    book = replace(book, is_the_page=False)
    prose = _PackProse(convert, resolve, urls, [*document.anchors, *(runbook.anchor for runbook in book.runbooks)])
    is_theirs = "parts/runbooks.html" in templates.overridden
    views = [runbook_view(runbook, book, prose, urls, coloured=is_theirs) for runbook in book.runbooks]
    template = "parts/runbooks.html" if is_theirs else "parts/pack_runbooks.html"
    runbooks = runbooks_html(template, document, book, views, templates, urls)
    return templates.render(document.pack_template, document, runbooks=runbooks, urls=urls, prose=prose)
