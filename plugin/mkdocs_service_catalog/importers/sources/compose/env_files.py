"""Files of variables and of labels. Other dotenv libraries differ from Compose in escapes, comments and bare names."""

import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path

from ....loading import limits
from ....loading.document import decoding, read_bytes, refuse
from .variables import InvalidVariable, interpolated

_BLANK = re.compile(r"(?:\s|#.*)*+")
_ENTRY = re.compile(
    r"""(?:export[^\S\n]+)?(?P<name>[\w.\[\]-]+)[^\S\n]*+
    (?:[=:][^\S\n]*+(?:"(?P<double>(?:\\.|[^"\\])*+)"|'(?P<single>(?:\\.|[^'\\])*+)'|(?!["'])(?P<bare>[^\n]*))|$)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_ESCAPE = re.compile(r'\\([abfnrtv$"\\]|0[0-3][0-7]{2})')
_ESCAPED = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True)) | {"$": "$$"}


def env_file(file: Path, outer: Mapping[str, str], earlier: Mapping[str, str] | None = None) -> dict[str, str]:
    """A value may name those of `outer`, else those above it, else those of `earlier` files."""
    text, found, position = _text_of(file), dict[str, str](), 0
    known = ChainMap(dict(outer), found, dict(earlier or {}))
    while (blank := _BLANK.match(text, position)) and (position := blank.end()) < len(text):
        try:
            if entry := _ENTRY.match(text, position):
                value = _value_of(entry, outer, known)
                found |= {} if value is None else {entry["name"]: value}
                position = entry.end()
                continue
            message = "This line is not NAME=VALUE, or a quote in it never closes."
        except InvalidVariable as error:
            message = error.message("this line")
        raise refuse("syntax", file, text.count("\n", 0, position) + 1, message)
    return found


def _value_of(entry: re.Match[str], outer: Mapping[str, str], known: Mapping[str, str]) -> str | None:
    if entry["single"] is not None:
        return re.sub(r"\\(.)", lambda pair: "'" if pair[1] == "'" else pair[0], entry["single"])
    if entry["double"] is not None:
        text = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1]) or chr(int(escape[1], 8)), entry["double"])
    elif entry["bare"] is not None:
        text = entry["bare"].partition(" #")[0].rstrip()
    else:
        return outer.get(entry["name"])
    return str(interpolated(text, known, {}))


def raw_env_file(file: Path, outer: Mapping[str, str]) -> dict[str, str]:
    """With `format: raw`, all that follows the first `=` is the value."""
    lines = (line.lstrip().partition("=") for line in _text_of(file).split("\n"))
    return {
        name: value if equals else outer[name]
        for name, equals, value in lines
        if name and not name.startswith("#") and (equals or name in outer)
    }


def _text_of(file: Path) -> str:
    with decoding(file):
        text = read_bytes(file, limits.INSIGHTS_BYTES).decode("utf-8-sig").replace("\r\n", "\n")
    if "\n" not in text and "\r" in text.strip():
        raise refuse("syntax", file, 1, "Its lines end in CR alone, so Compose reads them as one. Save it with LF.")
    return text
