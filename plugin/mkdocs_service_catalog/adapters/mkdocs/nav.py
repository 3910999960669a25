"""Appends our pages to the finished navigation, whichever plugin or setting made it."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise

from mkdocs.structure import StructureItem
from mkdocs.structure.files import Files
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page

from ...site.building import NavEntry
from .files import GeneratedPage


def extend_nav(nav: Navigation, entries: list[NavEntry], pages: dict[str, GeneratedPage]) -> None:
    placed = {page.file.src_uri for page in nav.pages}

    def item(entry: NavEntry) -> list[StructureItem]:
        page = pages[entry.folder]
        own: list[StructureItem] = [] if page.file.src_uri in placed else [page]
        children = [made for child in entry.children for made in item(child)]
        if own:
            page.title = "Overview" if children else escape(entry.title)
        return [_section(escape(entry.title), own + children)] if children else own

    items = [made for entry in entries for made in item(entry)]
    home = item(NavEntry("Overview", "")) if "" in pages else []
    if not nav.items:
        nav.items += home + items
    elif home and pages[""].file.src_uri == "index.md":
        pages[""].title = "Home"
        nav.items[:] = [*home, *nav.items, _section("Service catalog", items)]
    elif home or items:
        nav.items.append(_section("Service catalog", home + items))

    nav.pages = list(_pages_in(nav.items))
    for before, after in pairwise(nav.pages):
        # Other plugins, such as Material's blog, choose the neighbours of their own pages.
        if isinstance(before, GeneratedPage) or isinstance(after, GeneratedPage):
            before.next_page, after.previous_page = before.next_page or after, after.previous_page or before
    nav.homepage = nav.homepage or next((page for page in nav.pages if page.is_homepage), None)
    _adopt_unlisted(nav, pages)


def _adopt_unlisted(nav: Navigation, pages: dict[str, GeneratedPage]) -> None:
    """A theme opens the sections above the current page, which need not be among their children."""
    listed = {page.file.src_uri for page in nav.pages}
    overviews = {folder: page for folder, page in pages.items() if page.file.src_uri in listed}
    for folder, page in pages.items():
        if folder not in overviews:
            page.parent = overviews.get(folder.partition("/")[0], pages["services"]).parent


def keep_written_titles(written: object, files: Files) -> None:
    """MkDocs passes over the title in `nav` for a page that exists already, as ours do."""
    if isinstance(written, list):
        for item in written:
            keep_written_titles(item, files)
    elif isinstance(written, dict):
        for title, target in written.items():
            file = files.get_file_from_path(target) if isinstance(target, str) else None
            if title and file and isinstance(file.page, GeneratedPage):
                file.page.title = title
            keep_written_titles(target, files)


def _section(title: str, children: list[StructureItem]) -> Section:
    section = Section(title, children)
    for child in children:
        child.parent = section
    return section


def _pages_in(items: Sequence[StructureItem]) -> Iterator[Page]:
    for item in items:
        if isinstance(item, Page):
            yield item
        elif isinstance(item, Section):
            yield from _pages_in(item.children)
