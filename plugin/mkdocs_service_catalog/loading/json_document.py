"""Reads JSON, keeping numbers as they were typed."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from ..diagnostics import Diagnostic, InputError
from ..model.fields import Unquoted
from ..model.platform import Key
from . import limits
from .document import Document, decoding, refuse, repeated_key

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]')
_TOKEN_START = re.compile(r"[^\s,:]")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..)|.)", re.IGNORECASE)
_BOOLEANS = {True: Unquoted("true"), False: Unquoted("false")}
_decode = json.JSONDecoder(parse_int=str).raw_decode


def parse_json(file: Path, content: bytes) -> Document:
    with decoding(file):
        text = content.decode(json.detect_encoding(content))
    repeats = False

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeats
        result = dict(pairs)
        repeats |= len(result) < len(pairs)
        return result

    try:
        data = json.loads(
            text, object_pairs_hook=mapping, parse_float=Unquoted, parse_int=Unquoted, parse_constant=Unquoted
        )
    except json.JSONDecodeError as error:
        raise refuse("syntax", file, *_explain(error)) from None
    except RecursionError:
        raise _too_deep(file, text) from None
    # `json` lets half a surrogate pair through, and no page or message that holds one can be written.
    if half := next((match for match in _ESCAPE.finditer(text) if match["half"]), None):
        message = f"{half[0]} is half of a character. Complete it or remove it."
        raise refuse("syntax", file, text.count("\n", 0, half.start()) + 1, message)
    if _spell_booleans(data) > limits.NESTING:
        raise _too_deep(file, text)
    top = _Value.top_of(text)
    return Document(file, data, top, list(top.repeated_keys(file)) if repeats else [])


def _explain(error: json.JSONDecodeError) -> tuple[int, str]:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return 1, 'The file is empty. The smallest catalog is {"services": {}}.'
    if before.endswith(",") and after.startswith(("}", "]")):
        return before.count("\n") + 1, "JSON allows no comma after the last item. Remove it."
    hints = {
        ("<<<<<<<", "=======", ">>>>>>>"): "A merge conflict is unresolved here.",
        ("```",): "Remove the Markdown fence.",
        ("//", "/*", "#"): "JSON has no comments.",
        ("'", "“", "”", "‘"): 'JSON needs straight double quotes (").',
    }
    hint = next((hint for starts, hint in hints.items() if after.startswith(starts)), "")
    hint = hint if after.strip() else "The file ends too early."
    return (
        error.lineno,
        f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}. {hint}".strip(),
    )


def _spell_booleans(data: Any) -> int:
    """Replaces booleans by their text, for which `json` has no hook, and returns the depth of the data."""
    depth, level = 0, [data] if isinstance(data, dict | list) else []
    while level:
        depth += 1
        below = []
        for container in level:
            for key, value in container.items() if isinstance(container, dict) else enumerate(container):
                kind = type(value)
                if kind is bool:
                    container[key] = _BOOLEANS[value]
                elif kind is dict or kind is list:
                    below.append(value)
        level = below
    return depth


def _too_deep(file: Path, text: str) -> InputError:
    depth = 0
    for match in _STRING_OR_BRACKET.finditer(text):
        depth += (match[0] in "{[") - (match[0] in "}]")
        if depth > limits.NESTING:
            break
    return refuse("limit", file, len(_LINE_BREAK.findall(text, 0, match.start())) + 1, limits.TOO_DEEP)


class _Value:
    """A value in well-formed JSON. Only those on the way to a finding are looked into."""

    def __init__(self, text: str, start: int, line_at_start: int, line: int) -> None:
        self._text, self._start, self._line_at_start = text, start, line_at_start
        self.line = line
        """That of its key, if it has one."""

    @classmethod
    def top_of(cls, text: str) -> "_Value":
        text = _LINE_BREAK.sub("\n", text) if "\r" in text else text
        start = _next_token(text, 0)
        line = text.count("\n", 0, start) + 1
        return cls(text, start, line, line)

    @cached_property
    def inside(self) -> dict[Key, "_Value"]:
        return dict(self._members())

    def _members(self) -> Iterator[tuple[Key, "_Value"]]:
        text, start, line = self._text, self._start, self._line_at_start
        opener, end = text[start], start + 1
        for index in count() if opener in "{[" else ():
            first = _next_token(text, end)
            if text[first] in "}]":
                return
            key, end = _decode(text, first) if opener == "{" else (index, first)
            first_line = line + text.count("\n", start, first)
            start = _next_token(text, end)
            line = first_line + text.count("\n", first, start)
            yield key, _Value(text, start, line, first_line)
            end = _decode(text, start)[1]

    def repeated_keys(self, file: Path) -> Iterator[Diagnostic]:
        lines: dict[Key, int] = {}
        for key, value in self._members():
            if key in lines:
                yield repeated_key(file, str(key), value.line, lines[key])
            lines[key] = value.line
            yield from value.repeated_keys(file)


def _next_token(text: str, position: int) -> int:
    found = _TOKEN_START.search(text, position)
    return found.start() if found else len(text)
