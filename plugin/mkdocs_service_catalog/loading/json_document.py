"""Reads JSON, keeping numbers as they were typed."""

import json
import re
from pathlib import Path
from typing import Any

from ..diagnostics import Diagnostic
from ..model.fields import Unquoted
from ..model.platform import Key
from . import limits
from .document import Document, Lines, decoding, refuse, repeated_key

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]|\r\n?|\n|[^\s,:{}\[\]"]+')
_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f]..)|.)", re.IGNORECASE)
_BOOLEANS = {True: Unquoted("true"), False: Unquoted("false")}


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
        data = None
        _scan(file, text, [])
    # `json` lets half a surrogate pair through, and no page or message that holds one can be written.
    if half := next((match for match in _ESCAPE.finditer(text) if match["half"]), None):
        message = f"{half[0]} is half of a character. Complete it or remove it."
        raise refuse("syntax", file, text.count("\n", 0, half.start()) + 1, message)
    document = Document(file, data, lambda: _scan(file, text, []))
    if _spell_booleans(data) > limits.NESTING or repeats:
        _scan(file, text, document.diagnostics)
    return document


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


def _scan(file: Path, text: str, repeats: list[Diagnostic]) -> Lines:
    """Finds the lines of JSON that is known to be well formed."""
    top = Lines(1)
    stack: list[tuple[Lines, bool]] = [(top, False)]
    line = 1
    keyed: Lines | None = None
    for match in _TOKEN.finditer(text):
        token = match[0]
        container, is_mapping = stack[-1]
        if token[0] in "\r\n":
            line += 1
        elif token in "}]":
            stack.pop()
        elif is_mapping and keyed is None:
            key: Key = json.loads(token) if "\\" in token else token[1:-1]
            if key in container.inside:
                repeats.append(repeated_key(file, str(key), line, container.inside[key].line))
            keyed = container.inside[key] = Lines(line)
        else:
            value = keyed or container.inside.setdefault(len(container.inside), Lines(line))
            keyed = None
            if token in "{[":
                stack.append((value, token == "{"))
                if len(stack) > limits.NESTING + 1:
                    raise refuse("limit", file, line, limits.TOO_DEEP)
    return top.inside[0]
