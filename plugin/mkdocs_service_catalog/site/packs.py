"""The incident packs: that of the whole platform, and one for each owner."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote, unquote

from markupsafe import Markup

from ..checks.review import Review
from ..pages.context import LONGEST_LIST, Attachment, Context
from ..pages.teams import pack_names
from ..urls import Layout, PageLink
from .assets import PACK_SCRIPTS, STYLES
from .directory import PackDocument, directory_of
from .lookup import data_script, lookup_data
from .renderer import Publisher
from .section import PackUrls, pack_anchor


def pages(review: Review, layout: Layout) -> Iterator[Attachment]:
    if review.has_anything:
        yield Attachment("incident-pack.html", partial(_content, ""))
    yield from (Attachment(name, partial(_content, owner)) for owner, name in pack_names(review).items())


def _content(owner: str, context: Context, publisher: Publisher) -> Iterator[bytes]:
    platform = context.review.platform
    own = [service.slug for service in platform.by_name if service.owner == owner or not owner]
    slugs = _with_upstreams(own, context.review) if owner else own
    directory = directory_of(context, set(slugs))
    others = (folder for slug in slugs for folder in directory.books[slug] if folder != f"services/{slug}")
    document = PackDocument(
        template="incident-pack.html",
        folder="",
        title=f"Incident pack of {owner}" if owner else "Incident pack",
        platform=context.excerpt(),
        directory=directory,
        contents=[context.refs[slug] for slug in own],
        upstreams=[context.refs[slug] for slug in slugs[len(own) :]],
        folders=[*(f"services/{slug}" for slug in slugs), *directory.files, *directory.alerts, *others],
        files=[PageLink(publisher.output(folder).rendered.title, folder) for folder in directory.files],
        owner=owner,
    )
    return pack(document, publisher)


def _with_upstreams(own: list[str], review: Review) -> list[str]:
    """All that they need directly, to start or at run time, and the nearest of what those need."""
    found, last, limit = dict.fromkeys(own), own, None
    while last:
        needed = (
            name for slug in last for edges in (review.graph.upstream, review.graph.uses) for name in edges.direct(slug)
        )
        last = [name for name in dict.fromkeys(needed) if name not in found][:limit]
        found.update(dict.fromkeys(last))
        limit = LONGEST_LIST if limit is None else limit - len(last)
    return [*own, *sorted(found.keys() - own)]


_SLOT = "\ue002{}\ue002"
"""Stands for the data or a section, which are too large to pass through a template."""
_SLOTS = re.compile(_SLOT.format(r"(\w+)").encode())
_LINK = re.compile(rb' href="#((?:services|runbooks|alerts)/[^/"]+)/?([^"]*)"')


def pack(document: PackDocument, publisher: Publisher) -> Iterator[bytes]:
    templates, settings = publisher.renderer.templates, publisher.renderer.settings
    urls, held = PackUrls(settings.layout, "", settings.site_url), {quote(f).encode() for f in document.folders}

    def link(found: re.Match[bytes]) -> bytes:
        """What this pack lacks is on the site."""
        if found[1] in held:
            return found[0]
        return b' href="%b%b"' % (
            urls.on_site(settings.layout.url(unquote(found[1]))).encode(),
            found[2] and b"#" + found[2],
        )

    frame = publisher.html(
        document,
        urls=urls,
        date=publisher.marks.stamp.date,
        sections=[Markup(_SLOT.format(number)) for number in range(len(document.folders))],
        data=Markup(_SLOT.format("data")),
        styles=templates.assets.joined(*STYLES, "pack.css"),
        scripts=templates.assets.joined(*PACK_SCRIPTS),
    )
    first, *rest = _SLOTS.split(frame)
    yield first
    for slot, after in zip(rest[::2], rest[1::2], strict=True):
        if slot == b"data":
            on_the_page = () if "parts/runbooks.html" in templates.overridden else ("title", "text")
            data = lookup_data(
                document.directory, lambda f: publisher.output(f).rendered.lookup, pack_anchor, on_the_page
            )
            yield data_script(data)
        else:
            yield _LINK.sub(link, publisher.output(document.folders[int(slot)]).section)
        yield after
