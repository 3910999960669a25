"""CommonMark as HTML, and the cleaning that all HTML made of people's text goes through."""

import re
from collections import Counter
from functools import lru_cache
from html import unescape
from urllib.parse import unquote

import nh3
import pyromark
from markupsafe import Markup

from .links import URL_SCHEMES, is_openable

LESS_THAN = "\ufdd0"
"""A code point that Unicode keeps out of all text."""
_OPENING = re.compile(
    r"(?P<destination>(?:\]\(|^ *\[[^\]\n]+\]: *)<)|<(?!!--)(?=/?(?P<name>[A-Za-z?!][^\s<>/]*+)(?P<rest>[^<>]*+>)?)",
    re.MULTILINE,
)
_AUTOLINK = re.compile(r"(?:https?|ftps?|mailto):.*|[^@]+@[^@]+", re.IGNORECASE)
_VOID = frozenset({"br", "hr", "wbr"})
_WRITABLE = nh3.ALLOWED_TAGS | {"tfoot", "section"}
# Tabs and task lists are made of inputs, and icons of SVG.
_CLEANER = nh3.Cleaner(
    tags=_WRITABLE | {"input", "label", "svg", "path"},
    attributes={
        **nh3.ALLOWED_ATTRIBUTES,
        "*": {"class", "id", "title"},
        "a": {"href", "name"},
        "details": {"open"},
        "input": {"checked", "disabled", "name"},
        "label": {"for"},
        "path": {"d"},
        "svg": {"viewBox"},
        "td": {"style", "colspan", "rowspan"},
        "th": {"style", "colspan", "rowspan"},
    },
    tag_attribute_values={"input": {"type": {"checkbox", "radio"}}},
    filter_style_properties={"text-align"},
    url_schemes=set(URL_SCHEMES),
    link_rel=None,
)

_GITHUB = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH)
_HEADING = re.compile(r"<h([1-6])>(.*?)</h\1>", re.DOTALL)
_BARE_URL = re.compile(
    r"<(a|code|pre)\b.*?</\1>|<[^>]*>|\b(?P<url>(?:https?://|ftp://|mailto:)\w(?:[^\s<>\"&`]|&amp;)*+)", re.DOTALL
)
_STAND_INS = {"<": LESS_THAN, "\\": "\ufdd1", "*": "\ufdd2", "#": "\ufdd3"}
_MEANT_LITERALLY = re.compile(r"<(?!https?://[^\s<>]+>)|\\|(?<![\w\s*])(?<!^)\*(?!\*)|(?<=\w)\*(?=\w)|#(?=#* )")
_UNDERLINE = re.compile(r"^ *(?:-+|=+) *$", re.MULTILINE)
_LINK_OR_IMAGE = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>|<img [^>]*?alt="([^"]*)"[^>]*>', re.DOTALL)


def keeping_brackets(text: str) -> str:
    """`<pod-name>` and `<script>` are text. So is `<table>` where nothing closes it."""
    lower = text.lower()

    def keep(tag: re.Match[str]) -> str:
        if tag["destination"]:
            return tag[0]
        name, rest = tag["name"].lower(), tag["rest"] or ""
        closed = name in _VOID or f"</{name}>" in lower or (name == "img" and "=" in rest)
        is_markup = (name in _WRITABLE and closed) or _AUTOLINK.fullmatch(name)
        return tag[0] if rest and is_markup else LESS_THAN

    return _OPENING.sub(keep, text) if "<" in text else text


def cleaned(html: str) -> str:
    return _CLEANER.clean(html.replace(LESS_THAN, "&lt;"))


@lru_cache(maxsize=16)
def github_html(text: str) -> str:
    """For a file that was written for GitHub or Hugo, with their tables, bare links, diagrams and anchors."""
    seen = Counter[str]()

    def anchored(heading: re.Match[str]) -> str:
        words = unescape(re.sub("<[^>]*>", "", heading[2])).lower()
        name = re.sub(r"[^\w -]", "", words).replace(" ", "-") or "section"
        anchor = f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1
        return f'<h{heading[1]} id="{anchor}">{heading[2]}</h{heading[1]}>'

    html = _HEADING.sub(anchored, _linkified(_GITHUB.html(keeping_brackets(text))))
    return cleaned(html.replace('<pre><code class="language-mermaid">', '<pre class="mermaid"><code>'))


@lru_cache(maxsize=4096)
def description_html(text: str) -> Markup:
    """For a schema's description, which is a comment in someone else's code.

    Placeholders, patterns and wildcards stay as typed. It has no HTML, headings or pictures, and only full links.
    """
    literal = _MEANT_LITERALLY.sub(lambda sign: _STAND_INS[sign[0]], _UNDERLINE.sub("", text))
    html = _linkified(_LINK_OR_IMAGE.sub(_full_link, _GITHUB.html(literal)))
    for sign in "\\*#":
        html = html.replace(_STAND_INS[sign], sign)
    return Markup(cleaned(html))


def _full_link(found: re.Match[str]) -> str:
    url, label, alternative = found.groups()
    if url is None:
        return alternative
    label = _LINK_OR_IMAGE.sub(_full_link, label)
    # What looks like a relative link is as often a pattern, such as `[a-z]([-a-z]*)`.
    return f'<a href="{url}">{label}</a>' if is_openable(url) else f"[{label}]({unquote(url).replace('<', '&lt;')})"


def _linkified(html: str) -> str:
    def linked(found: re.Match[str]) -> str:
        whole = found["url"]
        # One with a placeholder leads nowhere.
        if not whole or LESS_THAN in whole or "{" in whole:
            return found[0]
        url = whole.rstrip(".,:!?'*")
        while url.endswith((")", "]")) and sum(map(url.count, ")]")) > sum(map(url.count, "([")):
            url = url[:-1].rstrip(".,:!?'*")
        return f'<a href="{url}">{url}</a>{whole[len(url) :]}'

    return _BARE_URL.sub(linked, html) if "://" in html or "mailto:" in html else html
