"""Converts the prose that most fields hold, for which Python-Markdown takes fifty times as long.

That is paragraphs of words, code spans, emphasis and plain links. Anything else is left to Python-Markdown.
"""

import re
from html import escape

_SIGNS = r"[A-Za-z0-9 ,.;:?()'\"/%@$\u00a1-\u058f\u2010-\u2027\u2190-\u22ff-]"
# Each of these means something to Markdown or an extension only in another place, or when it is doubled.
_ALONE = r"\+(?!\+)|=(?!=)|!(?![\[!])|&(?= )|(?<=[ (\w])[>#]|(?<=[A-Za-z0-9])_(?=[A-Za-z0-9])|~(?=\d[^~]*+\Z)"
_WORDS = rf"(?:{_SIGNS}++|{_ALONE})"
_CODE = rf"`(?! )(?:{_SIGNS}|[_=*\[\]{{}}#+>&|~^!]|<(?=[a-z]++-[a-z-]++>))++(?<! )`(?!`)"
_STRESSED = rf"[A-Za-z]{_WORDS}*+(?<! )"
_EMPHASIS = rf"(?<![^ \n(])(?:\*\*{_STRESSED}\*\*|\*{_STRESSED}\*)(?![^ ,.;:)\n])"
_LINK = r"\[[A-Za-z][A-Za-z0-9 ./-]*+\]\(https?://[A-Za-z0-9./#_?=%:-]++\)"
_START = r"(?=[A-Za-z`*\[\u00c0-\u058f])"
_PLAIN = re.compile(rf"{_START}(?:{_WORDS}|{_CODE}|{_EMPHASIS}|{_LINK}|(?<! )\n\n?{_START})++(?<! )")
_MARKUP = re.compile(r"`([^`]+)`|(\*\*?)([^*]+)\2|\[([^\]]+)\]\(([^)]+)\)|\n\n")


def plain_html(text: str) -> str | None:
    return f"<p>{_MARKUP.sub(_html, escape(text, False))}</p>" if _PLAIN.fullmatch(text) else None


def _html(markup: re.Match[str]) -> str:
    code, stars, words, label, url = markup.groups()
    if code or stars:
        tag = "code" if code else "em" if stars == "*" else "strong"
        return f"<{tag}>{code or words}</{tag}>"
    return f'<a href="{url}">{label}</a>' if label else "</p>\n<p>"
