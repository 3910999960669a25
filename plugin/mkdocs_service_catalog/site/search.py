"""A document as entries of the site's search."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import chain, repeat
from typing import NamedTuple

from ..pages.document import Document
from ..prose.converter import Converter
from ..prose.html import plain
from .runbooks import RunbookView


class SearchEntry(NamedTuple):
    anchor: str
    title: str
    text: str = ""
    names: tuple[str, ...] = ()


_PIECE = re.compile(r"\w+(?:[.\u2011]\w+)*")


def search_entries(document: Document, views: list[RunbookView], convert: Converter) -> list[SearchEntry]:
    first, *rest = map(_with_pieces, _entries(document, views, convert))
    return [first._replace(names=document.names), *rest]


def _with_pieces(entry: SearchEntry) -> SearchEntry:
    """The search splits a text only at spaces and hyphens, and finds only the start of a word."""
    words = re.split(r"[\s-]+", f"{entry.title} {entry.text}")
    punctuated = " ".join(word for word in words if not word.rstrip(".,:;").isalnum())
    pieces = dict.fromkeys(piece for piece in _PIECE.findall(punctuated) if len(piece) > 1).keys() - words
    return entry._replace(text=" ".join([entry.text, *sorted(pieces)]).strip())


def _entries(document: Document, views: list[RunbookView], convert: Converter) -> Iterator[SearchEntry]:
    if document.book and document.book.is_the_page:
        yield SearchEntry("top", document.title, f"{document.words} {'' if document.is_brief else _text(views[0])}")
        return
    for anchor, title, words, prose in document.findable():
        yield SearchEntry(anchor, title, " ".join([*(plain(convert(text)) for text in prose if text), words]).strip())
    for view in (view for view in views if not view.runbook.is_generated):
        yield SearchEntry(
            view.runbook.anchor, view.runbook.title.replace("`", ""), "" if document.is_brief else _text(view)
        )


def _text(view: RunbookView) -> str:
    prose = plain(" ".join([view.symptoms, view.cause, *(html for html, _ in view.parts)]))
    steps = [text for step in view.runbook.steps for text in (step.text, step.command)]
    return " ".join(filter(None, [prose, *view.runbook.alerts, *steps]))


def search_html(entries: Sequence[SearchEntry]) -> str:
    """What a search plugin should index in place of the page."""
    return "".join(
        f'<h{level} id="{escape(entry.anchor)}">{escape(entry.title, False)}</h{level}>'
        + (f"<p>{escape(entry.text, False)}</p>" if entry.text else "")
        for level, entry in zip(chain([1], repeat(2)), entries, strict=False)
    )


def index_entries(entries: Sequence[SearchEntry], url: str) -> Iterator[dict[str, object]]:
    """As Material's plugin would make them of that HTML. It weighs tags far above titles."""
    for number, entry in enumerate(entries):
        text, tags = entry.text and f"<p>{escape(entry.text, False)}</p>", [escape(n, False) for n in entry.names]
        # Of the names that hold a word, the shortest is the likeliest to be meant.
        ranking = {"tags": tags, "boost": round(40 / (4 + len(tags[0])), 2)} if tags else {}
        location = f"{url}#{entry.anchor}" if number else url
        yield {"location": location, "title": escape(entry.title, False), "text": text, **ranking}
