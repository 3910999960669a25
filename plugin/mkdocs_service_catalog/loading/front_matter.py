"""The settings at the top of a Markdown runbook."""

import difflib
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..diagnostics import Diagnostic, InputError, Location, finding
from . import limits
from .document import refuse
from .yaml_document import parse_yaml_stream

_FIELDS = {
    **dict.fromkeys(["alert", "alerts", "alertname", "alert_name"], "alerts"),
    **dict.fromkeys(["service", "services"], "services"),
}
_OUR_KEY = r"[\"']?(?:title|alerts?|alert_?name|services?)[\"']?[^\S\n]*[:=]"
_FRONT_MATTER = re.compile(
    r"\s*+(?P<mark>---|\+\+\+)[^\S\n]*\n(?P<settings>(?:\s*+#.*\n)*+(?:\s*+[\"'\w.-]+[^\S\n]*[:=](?s:.*?)\n)??)"
    r"(?:(?P=mark)|\.\.\.)[^\S\n]*(?:\n|\Z)"
)
# One of our keys in a first paragraph that starts or ends with something like the mark.
_MARK = r"[-+\u2013\u2014]{2,}+[^\S\n]*+|[\u2013\u2014]"
_MEANT_AS_SUCH = re.compile(
    rf"(?:\s|<!--(?s:.*?)-->)*+(?P<start>(?:{_MARK})\w*+\s*+(?:.+\n)*?[^\S\n]*{_OUR_KEY}"
    rf"|{_OUR_KEY}.*\n(?:.+\n)*?---(?:\n|\Z))"
)


class FrontMatter(Struct):
    title: str = ""
    alerts: list[str] = []
    services: list[str] = []
    problems: list[Diagnostic] = []


def end_of_front_matter(text: str) -> int:
    found = _FRONT_MATTER.match(text)
    return found.end() if found else 0


def read_front_matter(file: Path, text: str) -> FrontMatter:
    """Other keys are another generator's. A fault in the syntax is ours too, as it hides the keys that we read."""
    if not (found := _FRONT_MATTER.match(text)):
        if not (meant := _MEANT_AS_SUCH.match(text)):
            return FrontMatter()
        message = "This is not read as front matter. Start the file with a line of ---, then the keys, then --- again."
        line = text.count("\n", 0, meant.start("start")) + 1
        return FrontMatter(problems=[finding("syntax", Location(file, line), message)])
    # The blank lines make the parsers count as the file does.
    settings = "\n" * text.count("\n", 0, found.start("settings")) + found["settings"]
    try:
        data, problems = (_toml(file, settings), []) if found["mark"] == "+++" else _yaml(file, settings)
    except InputError as error:
        return FrontMatter(problems=list(error.diagnostics))

    def place_of(key: str) -> Location:
        written = re.search(rf"^[^\S\n]*[\"']?{re.escape(key)}\b", settings, re.MULTILINE)
        return Location(file, settings.count("\n", 0, written.start() if written else 0) + 1)

    return _fields(data, place_of, FrontMatter(problems=problems))


def _toml(file: Path, settings: str) -> dict[str, Any]:
    try:
        return tomllib.loads(settings)
    except RecursionError:
        raise refuse("limit", file, 1, limits.TOO_DEEP) from None
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        number = int(line[1]) if line else settings.count("\n")
        raise refuse("syntax", file, number, f"The front matter is not valid TOML: {problem}.") from None


def _yaml(file: Path, settings: str) -> tuple[dict[str, Any], list[Diagnostic]]:
    document = next(parse_yaml_stream(file, settings.encode(), limits.INSIGHTS_BYTES, keep_tags=True), None)
    if document and isinstance(document.data, dict):
        repeated = (d for d in document.diagnostics if d.code == "repeated-key")
        return document.data, [d for d in repeated if d.message.split('"')[1].lower() in _FIELDS]
    if document and document.data and re.search(_OUR_KEY, settings):
        message = (
            'The front matter must be keys with values. Put a colon and a plain space after each, as in "alerts: ".'
        )
        raise refuse("syntax", file, document.line_of(()), message)
    return {}, []


def _fields(data: dict[str, Any], place_of: Callable[[str], Location], front: FrontMatter) -> FrontMatter:
    stated = {_FIELDS.get(key.lower()) for key in data}
    for key, value in data.items():
        if key.lower() == "title" and isinstance(value, str):
            front.title = str(value)
        elif name := _FIELDS.get(key.lower()):
            items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else [value]
            if any(isinstance(item, dict | list) for item in items):
                message = f"{key} in the front matter must be a name or a list of names."
                front.problems.append(finding("wrong-type", place_of(key), message))
            names = (str(item).strip() for item in items if not isinstance(item, dict | list | None))
            setattr(front, name, list(dict.fromkeys([*getattr(front, name), *filter(None, names)])))
        elif (meant := _meant_by(key)) and _FIELDS[meant] not in stated:
            message = f'The front matter has the key "{key}", which is not read. Did you mean "{_FIELDS[meant]}"?'
            front.problems.append(finding("unknown-key", place_of(key), message))
    return front


def _meant_by(key: str) -> str:
    # `series` is one of Hugo's own. A word with its value stuck to it has lost the space after the colon.
    word = re.split(r"[:=]", key.lower())[0]
    return "" if word == "series" else next(iter(difflib.get_close_matches(word, _FIELDS, 1, 0.82)), "")
