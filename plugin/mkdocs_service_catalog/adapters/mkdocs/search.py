"""Gives the search our pages, and that of Material our finder."""

import sys

from mkdocs.config.defaults import MkDocsConfig

from ...site.building import Site
from ...site.finder import sentences_by_folder
from ...site.search import index_entries, search_html
from ...urls import ASSETS
from .files import GeneratedPage

_PLUGIN = "material/search"


def add_script(site: Site, config: MkDocsConfig) -> None:
    script = site.layout.path(ASSETS, "search.js")
    if _PLUGIN in config.plugins and script not in config.extra_javascript:
        config.extra_javascript.append(script)


def to_index(page: GeneratedPage, site: Site, config: MkDocsConfig) -> str:
    """What the search plugin is left to read. Material's gets the entries as they are, which spares it the parsing."""
    entries = getattr(getattr(config.plugins.get(_PLUGIN), "search_index", None), "entries", None)
    own = page.output.rendered.search
    if _PLUGIN not in config.plugins:
        return search_html(own, site.context.once(sentences_by_folder).get(page.output.folder, ()))
    # With jieba installed, it has Chinese to split.
    if entries is None or "search" in page.meta or ("jieba" in sys.modules and not str(own).isascii()):
        return search_html(own)
    entries += index_entries(own, page.url)
    return ""
