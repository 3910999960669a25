"""Values that would raise a command's risk, were the reader to fill them in.

The rules suggest values for the place where a placeholder stands, and the command is judged again with each.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import dropwhile

from ...model.insights import Risk
from ..fields import fields_of
from ..shell import Word, parse
from .arguments import Arguments, read_arguments
from .programs import called, inner_words
from .requests import CLIENTS, redirecting_values
from .rules import ORDER, Patterns, data, programs, words

_ANY = "zz"
"""Stands for any text in a value that is tried."""
_SPELLED = re.compile(r"\(\?[a-z]+:|\\.|\[[^\]]*\]|([:/=]?)([A-Za-z_][\w-]+|0)")
_DEEPEST = 3

Raising = tuple[str, str, Risk]
"""A field's name, an expression for its whole value in any case, and the risk with such a value.

The expression holds in Python and in JavaScript.
"""


class _Expression(str):
    """For values that cannot be tried one by one. Each makes a read unknown."""


def raising(command: str, judge: Callable[[str], Risk]) -> Iterator[Raising]:
    higher = ORDER[ORDER.index(judge(command)) + 1 :]
    command, names = _with_placeholders(command) if higher else (command, {})
    for mark, name in names.items():
        suggested = sorted(set(_suggested(command, mark, 0)))
        values = [value for value in suggested if not isinstance(value, _Expression)]
        risks = {value: judge(command.replace(mark, value.replace("*", _ANY))) for value in values}
        for risk in reversed(higher):
            found = [_expression(value) for value in values if risks[value] == risk]
            found += [value for value in suggested if isinstance(value, _Expression) and risk == "unknown"]
            if found:
                yield name, f"^(?:{'|'.join(found)})$", risk


def _with_placeholders(command: str) -> tuple[str, dict[str, str]]:
    """The command with a placeholder for each variable that may be a field, and the field's name for each mark."""
    source, names = command.encode(), {}
    for field in reversed(fields_of([command]).get(command, ())):
        mark = f"<variable.{field.name[1:]}>" if field.name.startswith("$") else f"<{field.name}>"
        source = source[: field.start] + mark.encode() + source[field.end :]
        names[mark] = field.name
    return source.decode(), dict(reversed(names.items()))


def _expression(glob: str) -> str:
    """Escapes only what JavaScript lets one escape in every mode."""
    escaped = re.sub(r"[\\^$.+?()\[\]{}|]", r"\\\g<0>", glob).replace("*", ".*")
    return re.sub(r"(?<!\w)0(?!\w)", "0+", escaped)


def _suggested(command: str, mark: str, depth: int) -> Iterator[str]:
    for call in parse(command).calls:
        yield from _for_call(call.words, mark)
        # Any string may be a script.
        for word in call.words if depth < _DEEPEST else ():
            if mark in word.text and " " in word.text.replace(mark, ""):
                yield from _suggested(word.text, mark, depth + 1)


def _for_call(call: list[Word], mark: str) -> Iterator[str]:
    if not any(mark in word.text for word in call):
        return
    if call[0].text == mark:
        yield from (name for name in programs().commands if name != "redis>")
    elif found := called(call):
        yield from _for_arguments(read_arguments(*found), mark)


def _for_arguments(arguments: Arguments, mark: str) -> Iterator[str]:
    rule = arguments.rule
    for parent, word in arguments.undecided:
        yield from _completing(word, mark, parent.commands)
    for option in arguments.options:
        if mark in str(option):
            yield from _matching(rule.options, str(option), mark)
    operands = " ".join(word.text for word in arguments.operands)
    if mark in operands:
        yield from _matching(rule.operands, operands, mark)
    if rule.language in CLIENTS:
        yield from map(_Expression, redirecting_values(arguments, mark))
    if rule.runs:
        inner = inner_words(arguments)
        yield from _for_call(list(dropwhile(lambda word: "=" in word.text, inner)), mark)
    if rule.language == "redis" and (prompt := programs().subcommand("redis>")):
        yield from _for_arguments(read_arguments(prompt, arguments.operands), mark)
    if rule.language == "sql" and any(mark in str(option) for option in arguments.options if option.name in rule.code):
        for key in (key for key in data("sql") if key.startswith(("change", "destructive"))):
            yield from (value for name in words("sql", key) for value in (name, f"{name} *"))


def _completing(word: Word, mark: str, names: Iterable[str]) -> Iterator[str]:
    """The field may be a part of the verb, as in `<action>-instances`."""
    before, found, after = word.text.partition(mark)
    for name in names if found else ():
        yield name.removeprefix(before).removesuffix(after).removesuffix("-*" if after else "")


def _matching(patterns: Patterns, text: str, mark: str) -> Iterator[str]:
    for pattern, _ in patterns:
        if pattern.fullmatch(text):
            continue
        for value in _spelled(pattern):
            shapes = (f"*{value}*", f"*{value}", f"{value}*", value)
            fitting = (s for s in shapes if pattern.fullmatch(text.replace(mark, s.replace("*", _ANY))))
            if widest := next(fitting, None):
                yield widest


@cache
def _spelled(pattern: re.Pattern[str]) -> frozenset[str]:
    """The words and zeros that a pattern spells out, with and without the sign before them."""
    found = [(sign, word) for sign, word in _SPELLED.findall(pattern.pattern) if word]
    return frozenset(value for sign, word in found for value in (word, sign + word))
