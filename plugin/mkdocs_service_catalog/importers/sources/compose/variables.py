"""Compose's interpolation. The variables are those of files in Git, and never those of whoever imports."""

import re
from collections.abc import Mapping
from typing import Any

from ....loading import limits
from ....model.tree import with_texts

_START = re.compile(
    r"\$(?:(?P<escaped>\$)|(?P<bare>[A-Za-z_]\w*)|\{(?:(?P<name>[A-Za-z_]\w*)(?:(?P<operator>:?[-?+])|(?=\})))?)",
    re.ASCII,
)
_LONGEST = 100_000
_ONLY_UNKNOWN = re.compile(r"(?:\$\{\w+\})*")
PROJECT_NAME = "COMPOSE_PROJECT_NAME"


class InvalidVariable(Exception):
    """Compose refuses the whole project."""

    def message(self, place: str) -> str:
        return (
            f"A ${{ in {place} never closes, or is not like ${{NAME}} or ${{NAME:-default}}. "
            "Correct it, or write $$ for a dollar sign."
        )


def unknown(name: str) -> str:
    return f"${{{name}}}"


def interpolated(value: Any, variables: Mapping[str, str], used: dict[str, str]) -> Any:
    """Notes in `used` each variable whose value is known. One that is not stays as `${NAME}`."""
    return with_texts(value, lambda text: _interpolated(text, variables, used) if "$" in text else text)


def _interpolated(value: str, variables: Mapping[str, str], used: dict[str, str]) -> str:
    pieces, position = [], 0
    while match := _START.search(value, position):
        if match[0] == "${":
            raise InvalidVariable
        end = _closing(value, match.end()) if match["name"] else match.end() - 1
        pieces += [value[position : match.start()], _value_of(match, value[match.end() : end], variables, used)]
        position = end + 1
    return "".join([*pieces, value[position:]])[:_LONGEST]


def _closing(text: str, start: int) -> int:
    depth = 0
    for brace in re.finditer(r"[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if depth < 0 or depth > limits.NESTING:
            return start + brace.start()
    # A default may open more braces than it closes.
    if (last := text.rfind("}", start)) < 0:
        raise InvalidVariable
    return last


def _value_of(match: re.Match[str], argument: str, variables: Mapping[str, str], used: dict[str, str]) -> str:
    name, operator = match["bare"] or match["name"], match["operator"] or ""
    if match["escaped"]:
        return "$"
    # A default stands for what Git does not set, also by way of another variable. The project always has a name.
    is_empty = name != PROJECT_NAME and _ONLY_UNKNOWN.fullmatch(variables.get(name, ""))
    is_set = name in variables and not (is_empty and operator.startswith(":"))
    if operator.endswith("+"):
        return str(interpolated(argument, variables, used)) if is_set else ""
    if (not is_set and not operator.endswith("-")) or (is_set and variables[name] == unknown(name)):
        return unknown(name)
    used[name] = variables[name] if is_set else interpolated(argument, variables, used)
    return used[name]
