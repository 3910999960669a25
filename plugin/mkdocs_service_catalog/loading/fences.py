"""Finds the blocks of code in Markdown."""

import re

import pyromark
from msgspec import Struct

_SESSIONS = frozenset({"console", "shell-session", "sh-session", "shellsession", "terminal"})
_SHELLS = _SESSIONS | {"bash", "sh", "shell", "zsh", "shell-script", "shellscript"}
_FENCED = re.compile(
    r"^(?P<indent>[ \t]*+)(?:[> ]|[-+*] |\d+[.)] )*+(?P<ticks>```++(?!.*`)|~~~++)"
    r"(?s:.*?)(?:^[ \t>]*(?P=ticks)[`~]*[ \t]*$|\Z)",
    re.MULTILINE,
)
_LESS_THAN = "\ufdd0"


class Fence(Struct, frozen=True):
    start: int
    """Its opening line, counted from 0."""
    end: int
    """The line after it."""
    lead: str
    """What stands before its opening, such as a list's bullet."""
    language: str
    code: str

    @property
    def is_shell(self) -> bool:
        return self.language in _SHELLS

    @property
    def is_session(self) -> bool:
        return self.language in _SESSIONS


def fences_in(markdown: str, *, is_commonmark: bool = False) -> list[Fence]:
    """In CommonMark, an indented block counts too."""
    if "```" not in markdown and "~~~" not in markdown and not is_commonmark:
        return []
    text = markdown.replace("\r\n", "\n").replace("\r", "\n")
    lines, found = text.split("\n"), []
    # The body of `<details>` would be HTML.
    text = (text if is_commonmark else _FENCED.sub(_unindented, text)).replace("<", _LESS_THAN)
    source, events = text.encode(), pyromark.events_with_range(text, merge_text=True)
    for event, span in events:
        match event:
            case {"Start": {"CodeBlock": kind}} if is_commonmark or kind != "Indented":
                inner, _ = next(events)
                code = str(inner.get("Text", "")) if isinstance(inner, dict) else ""
                start, end = (source.count(b"\n", 0, offset) for offset in (span["start"], span["end"] - 1))
                if isinstance(kind, dict):
                    language = next(iter(re.findall(r"[^\s{}]+", kind["Fenced"])), "").lstrip(".").lower()
                    lead = re.split("```|~~~", lines[start])[0]
                else:
                    language, code = "", code.removesuffix("\n") + "\n"
                    opening = code.partition("\n")[0].replace(_LESS_THAN, "<").strip()
                    lead = lines[start].partition(opening or "\n")[0].expandtabs(4)[:-4]
                found.append(Fence(start, end + 1, lead, language, code.replace(_LESS_THAN, "<")))
    return found


def _unindented(fenced: re.Match[str]) -> str:
    """To CommonMark, a fence in an admonition or a tab is indented code."""
    indent = fenced["indent"]
    return re.sub(rf"(?m)^[ \t]{{0,{len(indent)}}}", "", fenced[0]) if len(indent.expandtabs(4)) > 3 else fenced[0]
