"""A document as entries of the theme's search, which finds pages and runbooks. The finder finds the services."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from ..pages.document import Document, Findable
from ..prose.converter import Converter
from ..prose.html import plain
from .runbooks import RunbookView


class SearchEntry(NamedTuple):
    anchor: str
    title: str
    html: str = ""
    """Paragraphs, of which Material shows those that match."""
    names: tuple[str, ...] = ()


_PUNCTUATED = re.compile(r"(?<![^\s-])(?!\w+[.,:;]*(?![^\s-]))[^\s-]+")
_PIECE = re.compile(r"\w+(?:[.\u2011]\w+)+|\w\w+")


def search_entries(document: Document, views: list[RunbookView], convert: Converter) -> list[SearchEntry]:
    def sentences(view: RunbookView) -> list[str]:
        return [] if document.is_brief else _paragraphs(view)

    if document.book and document.book.is_the_page:
        return [_entry("top", document.title, sentences(views[0]), document.words)._replace(names=document.names)]
    top = Findable("top", document.title, document.words, (document.summary,))
    entries = [
        _entry(anchor, title, (plain(convert(text)) for text in prose if text), words)
        for anchor, title, words, prose in (top, *document.findable)
    ]
    written = (view for view in views if not view.runbook.is_generated)
    entries += (_entry(view.runbook.anchor, view.runbook.title.replace("`", ""), sentences(view)) for view in written)
    return [entries[0]._replace(names=document.names), *entries[1:]]


def _paragraphs(view: RunbookView) -> list[str]:
    prose = map(plain, [view.symptoms, view.cause, *(html for html, _ in view.parts)])
    alerts = [f"It answers the alert {alert}." for alert in view.runbook.alerts]
    return [*prose, *alerts, *(f"{step.text} {step.command}".strip() for step in view.runbook.steps)]


def _entry(anchor: str, title: str, paragraphs: Iterable[str], words: str = "") -> SearchEntry:
    first, *rest = list(filter(None, paragraphs)) or [""]
    html = _paragraph(first, f"{words} {_pieces(f'{title} {words}')}") + "".join(map(_paragraph, rest))
    return SearchEntry(anchor, title, html)


def _paragraph(text: str, words: str = "") -> str:
    """The search indexes what is hidden, and its excerpt shows only the text."""
    hidden = f"{words} {_pieces(text)}".strip()
    html = escape(text, False) + (f" <span hidden>{escape(hidden, False)}</span>" if hidden else "")
    return f"<p>{html}</p>" if html else ""


def _pieces(text: str) -> str:
    """The search splits a text only at spaces and hyphens, and finds only the start of a word."""
    return " ".join(dict.fromkeys(_PIECE.findall(" ".join(_PUNCTUATED.findall(text)))))


def search_html(entries: Sequence[SearchEntry], sentences: Iterable[str] = ()) -> str:
    """What a search plugin should index in place of the page. `sentences` are about the whole page."""
    first, *rest = entries
    top = f'<h1 id="top">{escape(first.title, False)}</h1>{first.html}{"".join(map(_paragraph, sentences))}'
    return top + "".join(f'<h2 id="{escape(e.anchor)}">{escape(e.title, False)}</h2>{e.html}' for e in rest)


def index_entries(entries: Sequence[SearchEntry], url: str) -> Iterator[dict[str, object]]:
    """As Material's plugin would make them of that HTML. It weighs tags far above titles."""
    for number, entry in enumerate(entries):
        tags = [escape(name, False) for name in entry.names]
        # Of the names that hold a word, the shortest is the likeliest to be meant.
        ranking = {"tags": tags, "boost": round(40 / (4 + len(tags[0])), 2)} if tags else {}
        location = f"{url}#{entry.anchor}" if number else url
        yield {"location": location, "title": escape(entry.title, False), "text": entry.html, **ranking}
