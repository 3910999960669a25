"""Plain text as Markdown that shows it as it was typed."""

import re

_ACTIVE = re.compile(
    r"(?P<code>(?<!`)`[^`\n]+`(?!`))|(?P<escapable>[\\`*\[\]{}]|(?<![^\W_])_|_(?![^\W_])|^[#+>!-]|(?<=^\d)\.|(?<=^\d\d)\.)"
    # Python-Markdown takes no backslash before these.
    r"|[<~^]|&(?=#?\w+;)|=(?==)|\+(?=\+)|-(?=-)|:(?=[a-z_]+:)|^[:?/|]"
)


def as_markdown(text: str) -> str:
    """Paragraphs stay, and so do backticks, which people use for code in any text."""
    paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))
    return "\n\n".join(_ACTIVE.sub(_escaped, paragraph) for paragraph in paragraphs if paragraph)


def _escaped(found: re.Match[str]) -> str:
    return found[0] if found["code"] else f"\\{found[0]}" if found["escapable"] else f"&#{ord(found[0])};"
