"""The addresses of Git repositories, and of folders and files in them."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from ..loading.repository import web_url
from ..model.secrets import public_url

_START = re.compile(r"(?:https?|ssh)://[^/]+/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:]", re.IGNORECASE)
_REVISION = r"(?P<revision>(?:refs/(?:heads|tags)/)?[^/]+)/(?P<path>[^?#]+)(?:[?#].*)?"
_RAW_FILES = (
    (rf"https://raw\.githubusercontent\.com/(?P<name>[^/]+/[^/]+)/{_REVISION}", r"https://github.com/\g<name>"),
    (rf"(?P<url>https?://.+?)/-/raw/{_REVISION}", r"\g<url>"),
    (rf"(?P<url>https?://[^/]+/[^/]+/[^/]+)/raw/(?:branch/|tag/|commit/)?{_REVISION}", r"\g<url>"),
)
_FILE = re.compile(r"\.(?:ya?ml|json)$|/releases/(?:latest/)?download/", re.IGNORECASE)


def address_of(url: str) -> str:
    """The same for every way to spell one repository."""
    url = url.strip().removeprefix("git::")
    bare = re.sub(r"^(?:[\w+]+://)?(?:[^/@]*@)?", "", (web_url(url) or url).lower())
    return re.sub(r":(?:\d+/)?/*", "/", bare, count=1).rstrip("/").removesuffix(".git")


def shown(url: str) -> str:
    return public_url(web_url(url) or url)


def checkout_flag(url: str) -> str:
    return f"--checkout {shown(url)}=DIR"


class Remote(NamedTuple):
    """A place in a repository."""

    url: str
    revision: str
    """Empty for the default branch."""
    path: str
    is_file: bool = False
    is_surely_git: bool = True
    """kustomize also takes a plain URL for that of a file, whatever it ends in."""


def remote_in(address: str) -> Remote | None:
    """What a kustomization's entry names: a base, as kustomize parts its address, or a forge's raw file."""
    for shape, url in _RAW_FILES:
        if raw := re.fullmatch(shape, address):
            return Remote(raw.expand(url), unquote(raw["revision"]), unquote(raw["path"]), is_file=True)
    text, _, query = re.sub(r"(?i)^git::", "", address).partition("?")
    start = _START.match(text)
    if not start or _FILE.search(text):
        return None
    rest, asked = text[start.end() :], parse_qs(query)
    marked = next(
        filter(None, (re.match(shape, rest) for shape in (r".*?_git/[^/]*", r".*?(?=//)", r".*?\.git"))), None
    )
    name = marked or re.match(r"[^/]+/[^/]+", rest)
    if not name or not name[0]:
        return None
    host = "https://github.com/" if start[0].lower().startswith("github.com") else start[0]
    # In kustomize's own short form, a slash may stand for the colon.
    host = f"{host[:-1]}:" if "://" not in host else host
    revision = next(iter(asked.get("ref") or asked.get("version") or ()), "")
    is_surely_git = bool(marked or revision) or not text.lower().startswith("http")
    return Remote(host + name[0], revision, rest[name.end() :].strip("/"), is_surely_git=is_surely_git)
