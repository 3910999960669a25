"""Markdown to HTML that is safe to publish, with the site's own extensions."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import nh3
from markdown import Markdown
from markdown.preprocessors import Preprocessor

from .plain_prose import plain_html

URL_SCHEMES = frozenset(
    "http https mailto tel sms ssh ftp slack msteams zoommtg pagerduty irc ircs xmpp matrix".split()
)
_LESS_THAN = "\ufdd0"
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

_PLAIN_TEXT_STAYS = frozenset(
    "admonition attr_list def_list fenced_code footnotes md_in_html sane_lists tables toc pymdownx.caret "
    "pymdownx.details pymdownx.highlight pymdownx.keys pymdownx.mark pymdownx.superfences pymdownx.tabbed "
    "pymdownx.tasklist pymdownx.tilde".split()
)
_SELF_CONTAINED = frozenset(
    "abbr codehilite meta nl2br smarty pymdownx.arithmatex pymdownx.betterem pymdownx.critic pymdownx.inlinehilite "
    "pymdownx.magiclink pymdownx.smartsymbols pymdownx.emoji pymdownx.snippets".split()
)


@dataclass(frozen=True)
class Dialect:
    extensions: Sequence[Any] = ("toc", "tables", "fenced_code", "admonition")
    configs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def reads_only_its_text(self) -> bool:
        """False where an extension may include files or run programs, other than for a snippet that is asked for."""
        settings = {key: value for config in self.configs.values() for key, value in config.items()}
        formats = (fence.get("format") for fence in settings.get("custom_fences", []))
        return (
            self._has_only(_PLAIN_TEXT_STAYS | _SELF_CONTAINED)
            and not settings.get("auto_append")
            and "custom_icons" not in settings.get("options", {})
            and all(getattr(function, "__module__", "pymdownx").startswith("pymdownx") for function in formats)
        )

    @property
    def leaves_plain_text(self) -> bool:
        return self._has_only(_PLAIN_TEXT_STAYS)

    def __repr__(self) -> str:
        return json.dumps([self.extensions, self.configs], default=_name_of, sort_keys=True)

    def _has_only(self, names: frozenset[str]) -> bool:
        return all(isinstance(e, str) and e.removeprefix("markdown.extensions.") in names for e in self.extensions)


def _name_of(value: object) -> str:
    """Settings of extensions may be functions, whose `repr` holds an address that differs from run to run."""
    name = getattr(value, "__qualname__", None)
    return f"{value.__module__}.{name}" if name and "<" not in name else repr(value)


def _keeping_brackets(text: str) -> str:
    """`<pod-name>` and `<script>` are text. So is `<table>` where nothing closes it."""
    lower = text.lower()

    def keep(tag: re.Match[str]) -> str:
        if tag["destination"]:
            return tag[0]
        name, rest = tag["name"].lower(), tag["rest"] or ""
        closed = name in _VOID or f"</{name}>" in lower or (name == "img" and "=" in rest)
        is_markup = (name in _WRITABLE and closed) or _AUTOLINK.fullmatch(name)
        return tag[0] if rest and is_markup else _LESS_THAN

    return _OPENING.sub(keep, text) if "<" in text else text


class _KeepAngleBrackets(Preprocessor):
    def run(self, lines: list[str]) -> list[str]:
        return _keeping_brackets("\n".join(lines)).split("\n")


@lru_cache(maxsize=16)
def commonmark(text: str) -> str:
    """For a file that was written for GitHub or Hugo, whose lists Python-Markdown would read otherwise."""
    from .commonmark import commonmark_html

    return _CLEANER.clean(commonmark_html(_keeping_brackets(text)).replace(_LESS_THAN, "&lt;"))


_plain_html = lru_cache(maxsize=256)(plain_html)


class Converter:
    def __init__(self, dialect: Dialect) -> None:
        self._markdown = Markdown(extensions=dialect.extensions, extension_configs=dialect.configs)
        # After fences are set aside (25), and before raw HTML is (20).
        self._markdown.preprocessors.register(_KeepAngleBrackets(self._markdown), "keep_angle_brackets", 22)
        self.dialect, self._has_shortcut = dialect, dialect.leaves_plain_text
        self._reads_files, self._has_snippets = (
            not dialect.reads_only_its_text,
            "pymdownx.snippets" in dialect.extensions,
        )
        self.has_read_files = False
        """Whether, since this was last cleared, a result may have depended on more than its text."""
        # Each output of a page asks for the same texts.
        self._convert = lru_cache(maxsize=256)(self._converted)

    def __call__(self, text: str) -> str:
        self.has_read_files |= self._reads_files or (self._has_snippets and "8<" in text)
        return (self._has_shortcut and _plain_html(text)) or self._convert(text)

    def _converted(self, text: str) -> str:
        return _CLEANER.clean(self._markdown.reset().convert(text).replace(_LESS_THAN, "&lt;"))
