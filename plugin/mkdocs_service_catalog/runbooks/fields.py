"""What the reader of a runbook has to fill in: its placeholders, and the variables that nothing sets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from tree_sitter import Node

from .labels import NO_LABEL, is_any_name, label_of, places_in
from .shell import Script, is_part_of_command, parse

Quoting = Literal["bare", "single", "double", "plain"]
"""`plain` takes only values that need no quoting, as something after the shell reads the text again."""

_SUPPLIED = re.compile(
    r"_|HOME|USER|USERNAME|LOGNAME|SHELL|PATH|PWD|OLDPWD|TERM|LANG|TZ|TMPDIR|EDITOR|VISUAL|PAGER|DISPLAY|HOSTNAME|"
    r"E?UID|GID|GROUPS|PPID|S?RANDOM|SECONDS|EPOCH\w+|LINENO|LINES|COLUMNS|IFS|REPLY|OPTARG|OPTIND|PIPESTATUS|FUNCNAME|"
    r"SHLVL|OSTYPE|HOSTTYPE|MACHTYPE|PS[0-4]|HIST[A-Z]+|BASH\w*|(?:ZSH|LC|XDG|SUDO)_\w+|SSH_(?:AUTH_SOCK|TTY|CONNECTION)|"
    r"KUBECONFIG|GOPATH|GOROOT|JAVA_HOME|VIRTUAL_ENV|(?i:https?_proxy|no_proxy)"
)
"""By the shell, or by the usual environment."""
_VARIABLE = re.compile(r"\s*\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?\?[^{}]*)?\})", re.ASCII)
"""One with a default needs no value, and one that is cut or counted cannot be replaced by it."""
_MAY_HAVE_FIELDS = re.compile(r"<|\$(?!\()")
_LOOKS_SET = re.compile(r"(?<![^\s;&(])(\w+)=|\bfor (\w+)|\$\{(\w+):?=")
_READS_INTO = frozenset({"read", "mapfile", "readarray", "getopts"})
_REREADS = frozenset(
    "eval ssh watch su trap let sh bash zsh ash dash ksh psql mysql mariadb cqlsh sqlite3 mongosh python python3 perl "
    "ruby node awk sed".split()
)
"""These join their arguments into a command, or read them as code."""
_FILTERS = frozenset({"awk", "sed"})
"""These take their code as an argument, so what is piped to them is data."""
_QUOTES: dict[str, Quoting] = {"raw_string": "single", "string": "double"}
_COMPARES_NUMBERS = re.compile(r"\s-(?:eq|ne|[lg][te])\s")
_UNQUOTABLE = frozenset(
    "heredoc_body heredoc_start ansi_c_string arithmetic_expansion expansion simple_expansion comment subscript "
    "c_style_for_statement".split()
)


class Field(NamedTuple):
    start: int
    end: int
    """In the bytes of the command."""
    name: str
    """`pod` for `<pod>`, and `$POD` for `$POD` and `${POD}`. Fields of one name take one value."""
    quoting: Quoting
    label: str = NO_LABEL
    """The label of an alert that it means. It is the same for all fields of this name in the runbook."""


def fields_of(commands: Iterable[str]) -> dict[str, tuple[Field, ...]]:
    """For each of a runbook's commands that has any, in the order in which they stand."""
    commands = list(commands)
    readings = {command: _read(command) for command in commands if _MAY_HAVE_FIELDS.search(command)}
    if not any(reading.fields for reading in readings.values()):
        return {}
    own = set[str]()
    if any(field.name.startswith("$") for reading in readings.values() for field in reading.fields):
        own = {f"${name}" for command in commands for name in _set_by(command)}
    labels = _labels(list(readings.values()))
    found = {
        command: tuple(field._replace(label=labels[field.name]) for field in reading.fields if field.name not in own)
        for command, reading in readings.items()
    }
    return {command: fields for command, fields in found.items() if fields}


class _Reading(NamedTuple):
    """What one command tells by itself."""

    fields: list[Field]
    places: list[tuple[str, str]]
    """A field's name, and the label that fits where it stands."""
    stored: list[tuple[str, str]]
    """A field's name, and the variable that is set to it, as in `POD=<name>`."""


@lru_cache(maxsize=256)
def _read(command: str) -> _Reading:
    script = parse(command)
    variables = list(_variables(script))
    named = [(start, end, script.source[start + 1 : end - 1].decode()) for start, end in script.placeholders]
    # The grammar counts the blanks before a variable in a string as part of it.
    named += ((node.end_byte - len(script.text(node).lstrip().encode()), node.end_byte, n) for node, n in variables)
    if not named:
        return _Reading([], [], [])
    quoted = quotings(script, [node for node, _ in variables])
    fields = sorted(Field(*each, quoting) for each, quoting in zip(named, quoted, strict=True))
    names = {script.source[field.start : field.end].decode(): field.name for field in fields}
    places = [(names[text], label) for call in script.calls for text, label in places_in(call) if text in names]
    stored = [(names[value], f"${name}") for name, value in _assignments(script) if value in names]
    return _Reading(fields, places, stored)


def _variables(script: Script) -> Iterator[tuple[Node, str]]:
    """Those that this shell expands. What stands in single quotes is for another one."""
    for node in (*script.find("simple_expansion"), *script.find("expansion")) if script.is_whole else []:
        match = _VARIABLE.fullmatch(script.text(node))
        if match and not _SUPPLIED.fullmatch(name := match[1] or match[2]):
            yield node, f"${name}"


def _assignments(script: Script) -> Iterator[tuple[str, str]]:
    """One before a command is for that command alone, and not for its arguments."""
    for node in script.find("variable_assignment"):
        if not is_part_of_command(node):
            name, _, value = script.text(node).partition("=")
            yield re.split(r"\W", name)[0], value.strip("'\"")


def _set_by(command: str) -> frozenset[str]:
    script = parse(command)
    if not script.is_whole:
        return frozenset(name for names in _LOOKS_SET.findall(command) for name in names)
    names = {name for name, value in _assignments(script) if value not in (f"${name}", f"${{{name}}}")}
    for loop in script.find("for_statement"):
        names.update(map(script.text, loop.children_by_field_name("variable")))
    names.update(re.findall(r"\$\{(\w+):?=", command))
    for call in script.calls:
        if call.program in _READS_INTO:
            names.update(word.text for word in call.words[1:])
        elif call.program == "printf" and len(call.words) > 2 and call.words[1].text == "-v":
            names.add(call.words[2].text)
    return frozenset(names)


def _labels(readings: list[_Reading]) -> dict[str, str]:
    places: dict[str, set[str]] = defaultdict(set)
    for reading in readings:
        for name, label in reading.places:
            places[name].add(label)
    for reading in readings:
        for name, variable in reading.stored:
            # `POD=<name>` stands wherever `$POD` does, and the variable's name says more than the field's.
            places[name] |= {label_of(variable, places[variable])} if is_any_name(name) else places[variable]
    return {field.name: label_of(field.name, places[field.name]) for each in readings for field in each.fields}


def quotings(script: Script, variables: Sequence[Node] = ()) -> list[Quoting]:
    """One for each of the script's placeholders, and then for each of the variables."""
    places = [(start, script.root.descendant_for_byte_range(start, end)) for start, end in script.placeholders]
    places += ((node.start_byte, node.parent) for node in variables)
    if not places or not script.is_whole:
        return ["plain"] * len(places)
    reread = []
    for call in script.calls:
        programs = [word.text.rpartition("/")[2] for word in call.words]
        first = next((i for i, name in enumerate(programs) if name in _REREADS), None)
        if first is not None:
            is_fed = programs[first] not in _FILTERS and b"|" in script.source[: call.words[0].start]
            end = max(call.words[-1].end, *(node.end_byte for node in (call.node, *call.redirects)))
            reread.append((0 if is_fed else call.words[first].end, end))
    return [
        "plain"
        if script.source[start - 1 : start] in (b"\\", b"$") or any(low <= start < high for low, high in reread)
        else _quoting(script, node, start)
        for start, node in places
    ]


def _is_code(script: Script, node: Node, start: int) -> bool:
    """Backticks, arithmetic, and a string within a string, as in JSON or a jq filter."""
    before = script.source[node.start_byte : start]
    if node.type in _QUOTES:
        return before[1:].count(b'"') % 2 == 1
    if node.type == "test_command" and _COMPARES_NUMBERS.search(script.text(node)):
        return True
    return node.type in ("command_substitution", "compound_statement", "test_command") and before.startswith(
        (b"`", b"((")
    )


def _quoting(script: Script, node: Node | None, start: int) -> Quoting:
    nearest: Quoting | None = None
    while node:
        if node.type in _UNQUOTABLE or (
            (nearest is None or node.type not in _QUOTES) and _is_code(script, node, start)
        ):
            return "plain"
        # A substitution starts afresh, also inside double quotes.
        nearest = nearest or _QUOTES.get(node.type) or ("bare" if node.type == "command_substitution" else None)
        node = node.parent
    return nearest or "bare"
