"""Prose as HTML that is safe to publish. Python-Markdown is slow, so it gets only the text that needs it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

import pyromark

from .commonmark import LESS_THAN, cleaned, keeping_brackets

if TYPE_CHECKING:
    from markdown import Markdown

_SIGNS = {
    "abbr": r"\*\[",
    "admonition": "!!!",
    "attr_list": r"[`*_)\]>]\{|\n[ >]*\{",
    "codehilite": "",
    "def_list": r"\n[ >]*: ",
    "fenced_code": "",
    "footnotes": r"\[\^|///",
    "md_in_html": "",
    "meta": r"\A(?: *[\w-]+:|---)",
    "nl2br": r"\n",
    "sane_lists": "",
    "smarty": r"""['"]|--|\.\.\.|<<|>>""",
    "tables": r"\|[ :]*-|-[ :]*\|",
    "toc": r"\[TOC\]",
    "pymdownx.arithmatex": r"[$\\]",
    "pymdownx.betterem": r"[*_]",
    "pymdownx.caret": r"\^",
    "pymdownx.critic": r"\{[-+~=>]",
    "pymdownx.details": r"\?\?\?",
    "pymdownx.emoji": r":[\w+-]+:",
    "pymdownx.highlight": "",
    "pymdownx.inlinehilite": "`",
    "pymdownx.keys": r"\+\+",
    "pymdownx.magiclink": r"://|www\.|[@#!?]\w",
    "pymdownx.mark": "==",
    "pymdownx.smartsymbols": r"\((?:tm|c|r)\)|c/o|\+/-|--|=/=|\d/\d|\d(?:st|nd|rd|th)",
    "pymdownx.snippets": "8<",
    "pymdownx.superfences": "",
    "pymdownx.tabbed": "===",
    "pymdownx.tasklist": r"\[[ xX]\]",
    "pymdownx.tilde": "~",
}
"""The extensions that we know, each with what a text must hold for it to act, besides a heading, a block or HTML."""
_SIGNS_IN_CODE = frozenset({"pymdownx.critic", "pymdownx.inlinehilite", "pymdownx.snippets"})
_STARTS_OTHERWISE = r"[ >]*(?:#|\+ |\d+\)|[-*]\s*(?:\n|\Z))"
"""CommonMark takes more for a list, and less for a heading."""
_READ_OTHERWISE = (
    r"\\",  # CommonMark drops a backslash before any punctuation.
    r"```|~~~",
    r"<(?!https?://)[A-Za-z/!]",
    r"\]\([^)]*[\s\ufdd0]|\]:",  # It takes no blank in a link's target, and more lines for definitions of links.
    rf"\A{_STARTS_OTHERWISE}",
    rf"\n{_STARTS_OTHERWISE}",
    r"\*(?:(?<=[^\s\w*].)\**\w|(?<=\w.)\**[^\s\w*][^*]*\*)",  # It finds no emphasis where punctuation meets a word.
)
CODE_SPAN = re.compile(r"`(?<![`\\]`)[^`\n]+`(?!`)")
_FOR_THE_THEME = re.compile(r"<(?:h[1-6]|pre)\b")
"""Headings get anchors, and blocks of code get colours."""
_PLAIN_TAGS = re.compile(r"</?(?:p|em|strong|code|ul|ol|li)>")


@dataclass(frozen=True)
class Dialect:
    extensions: Sequence[Any] = ("toc", "tables", "fenced_code", "admonition")
    configs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        return {str(each).removeprefix("markdown.extensions.") for each in self.extensions}

    @property
    def reads_only_its_text(self) -> bool:
        """False where an extension may include files or run programs, other than for a snippet that is asked for."""
        settings = {key: value for config in self.configs.values() for key, value in config.items()}
        formats = (fence.get("format") for fence in settings.get("custom_fences", []))
        return (
            self.names <= _SIGNS.keys()
            and not settings.get("auto_append")
            and "custom_icons" not in settings.get("options", {})
            and all(getattr(function, "__module__", "pymdownx").startswith("pymdownx") for function in formats)
        )

    def __repr__(self) -> str:
        return json.dumps([self.extensions, self.configs], default=_name_of, sort_keys=True)


def _name_of(value: object) -> str:
    """Settings of extensions may be functions, whose `repr` holds an address that differs from run to run."""
    name = getattr(value, "__qualname__", None)
    return f"{value.__module__}.{name}" if name and "<" not in name else repr(value)


def _has_any(signs: list[re.Pattern[str]], text: str) -> bool:
    return any(map(re.Pattern.search, signs, repeat(text)))


class Converter:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self._names = dialect, dialect.names
        self.has_snippets = "pymdownx.snippets" in self._names
        self._reads_files = not dialect.reads_only_its_text
        self.has_read_files = False
        """Whether, since this was last cleared, a result may have depended on more than its text."""
        # Each output of a page asks for the same texts.
        self._convert = lru_cache(maxsize=1024)(self._converted)

    def __call__(self, text: str) -> str:
        self.has_read_files |= self._reads_files or self._has_snippet(text)
        return self._convert(text)

    def with_snippets(self, text: str) -> str:
        """The text with the files that it includes."""
        if not self._has_snippet(text):
            return text
        self.has_read_files = True
        return "\n".join(self._markdown.reset().preprocessors["snippet"].run(text.split("\n")))

    def _has_snippet(self, text: str) -> bool:
        return self.has_snippets and "8<" in text

    def _converted(self, text: str) -> str:
        html = self._as_commonmark(text)
        return cleaned(self._markdown.reset().convert(text)) if html is None else html

    def _as_commonmark(self, text: str) -> str | None:
        """None for a text that needs Python-Markdown."""
        anywhere, outside_code = self._signs
        source = keeping_brackets(text)
        if self._reads_files or _has_any(anywhere, text) or _has_any(outside_code, CODE_SPAN.sub("`c`", source)):
            return None
        html = pyromark.html(source).rstrip("\n")
        # Without a `<` in the source, every tag is the parser's own, and these have no attributes.
        if "<" not in source and html.count("<") == len(_PLAIN_TAGS.findall(html)):
            return html.replace(LESS_THAN, "&lt;")
        return None if _FOR_THE_THEME.search(html) else cleaned(html)

    @cached_property
    def _signs(self) -> tuple[list[re.Pattern[str]], list[re.Pattern[str]]]:
        """Each by itself skips to its first character, which is several times as quick as one search for all."""
        signs = {name: sign for name, sign in _SIGNS.items() if sign and name in self._names}
        anywhere = [signs.pop(name) for name in sorted(_SIGNS_IN_CODE & signs.keys())]
        return [*map(re.compile, ["\0", *anywhere])], [*map(re.compile, [*_READ_OTHERWISE, *signs.values()])]

    @cached_property
    def _markdown(self) -> "Markdown":
        from markdown import Markdown
        from markdown.preprocessors import Preprocessor

        class KeepBrackets(Preprocessor):
            def run(self, lines: list[str]) -> list[str]:
                return keeping_brackets("\n".join(lines)).split("\n")

        markdown = Markdown(extensions=self.dialect.extensions, extension_configs=self.dialect.configs)
        # After fences are set aside (25), and before raw HTML is (20).
        markdown.preprocessors.register(KeepBrackets(markdown), "keep_brackets", 22)
        return markdown
