"""Resolves the links that people write to other pages of the site."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from ..model.secrets import MASK
from ..urls import Layout

URL_SCHEMES = frozenset(
    "http https mailto tel sms ssh ftp slack msteams zoommtg pagerduty irc ircs xmpp matrix".split()
)
_PARTS = re.compile(r"([^?#]*)(.*)", re.DOTALL)
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_IGNORED_BY_BROWSERS = re.compile(r"[\x00-\x20]")


def scheme_of(url: str) -> str:
    match = _SCHEME.match(_IGNORED_BY_BROWSERS.sub("", url))
    return match[1].lower() if match else ""


def is_openable(url: str) -> bool:
    """Whether it is a full URL that a browser opens and that runs nothing. One that is masked leads nowhere."""
    return scheme_of(url) in URL_SCHEMES and MASK not in url


def is_internal(url: str) -> bool:
    return not scheme_of(url) and not url.startswith(("/", "\\", "#", "?")) and bool(url)


class Targets:
    """The files of the site, by their path in the docs folder, with their URLs."""

    def __init__(self, layout: Layout, urls: Mapping[str, str]) -> None:
        self._layout = layout
        self.urls = urls

    def resolve(self, link: str, folder: str) -> str | None:
        """Its URL from the top of the site, or None where the site has no such file."""
        match = _PARTS.fullmatch(link)
        assert match
        found = (self.urls[source] for source in self._candidates(unquote(match[1]), folder) if source in self.urls)
        return next((url + match[2] for url in found), None)

    def _candidates(self, path: str, folder: str) -> Iterator[str]:
        """An insights file is no page, so its author may count from the page, from its siblings or from the top."""
        layout = self._layout
        for base in (layout.path(folder), layout.path("services"), layout.prefix, ""):
            source = posixpath.normpath(posixpath.join(base, path))
            stem = source.removesuffix(".md").removesuffix(".html")
            yield from (source, f"{stem}.md", posixpath.normpath(f"{stem}/index.md"), f"{stem}/README.md")
