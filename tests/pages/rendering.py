"""Renders pages without MkDocs, and reads what was rendered."""

import json
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote, urljoin, urlsplit

from bs4 import BeautifulSoup

from mkdocs_service_catalog.checks.review import review
from mkdocs_service_catalog.model.options import Options
from mkdocs_service_catalog.prose.converter import Dialect
from mkdocs_service_catalog.site.building import Site
from mkdocs_service_catalog.site.plan import Host, Plan
from tests.support import text_of

DIALECT = Dialect(
    ("toc", "tables", "admonition", "attr_list", "pymdownx.superfences", "pymdownx.tabbed"),
    {"pymdownx.tabbed": {"alternate_style": True}},
)


class Rendered:
    def __init__(self, project, services=None, insights=None, **options):
        if services is not None:
            project.catalog(services)
        for slug, content in (insights or {}).items():
            project.insights(slug, content)
        options = replace(Options.beside(project.folder / "service-catalog.json"), home=project.folder, **options)
        self.plan = Plan(review(options), Host(dialect=DIALECT))
        self.site = Site(self.plan)
        self.site.render_all()
        self.pages = {folder: self.site.output(folder) for folder in self.plan.pages}
        self.warnings = [d for d in self.plan.diagnostics if d.severity != "note"]

    def __getitem__(self, folder):
        return BeautifulSoup(self.pages[folder].html, "html.parser").select_one(".sc")

    @cached_property
    def files(self):
        made = {path: b"".join(content()).decode() for path, content in self.site.files.items()}
        return made | self.site.assets | {p: self.pages[f].markdown.decode() for p, f in self.site.markdown.items()}

    @property
    def catalog_json(self):
        return json.loads(self.files["catalog.json"])


def rows(page, label):
    return [[text_of(cell) for cell in row.select("th, td")] for row in page.select(f'[aria-label="{label}"] tbody tr')]


def section(page, anchor):
    """The elements between a heading and the next."""
    elements = []
    for element in page.find(id=anchor).find_next_siblings():
        if element.name in ("h2", "h3"):
            break
        elements.append(str(element))
    return BeautifulSoup("\n".join(elements), "html.parser")


def target(link):
    return link.get("href") or link.get("src")


def dead_links(site, directory_urls=True):
    """Follows every relative link as a browser would, with the site below a sub-path."""
    base = "https://example.com/sub/path/"
    files = {file.relative_to(site).as_posix(): file for file in site.rglob("*") if file.is_file()}
    pages = {path: BeautifulSoup(f.read_bytes(), "html.parser") for path, f in files.items() if f.suffix == ".html"}
    ids = {path: {element["id"] for element in page.select("[id]")} for path, page in pages.items()}
    dead = []
    for path, page in pages.items():
        for link in filter(None, map(target, page.select("a, link, script, img") if path != "404.html" else [])):
            if urlsplit(link).scheme:
                continue
            url = urlsplit(urljoin(base + path, link))
            file = unquote(url.path).removeprefix("/sub/path/")
            if directory_urls and url.path.endswith("/"):
                file += "index.html"
            if file not in files or (url.fragment and unquote(url.fragment) not in ids[file]):
                dead.append((path, link))
    return dead
