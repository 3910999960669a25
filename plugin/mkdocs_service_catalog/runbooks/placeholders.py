"""How a value must be quoted at each placeholder, so that it stays a value."""

import re
from collections.abc import Sequence
from typing import Literal

from tree_sitter import Node

from .invocations import invocations
from .shell import Script

Quoting = Literal["bare", "single", "double", "plain"]
"""`plain` takes only values that need no quoting, as something after the shell reads the text again."""

_JOINS_ITS_ARGUMENTS = frozenset({"eval", "ssh", "watch", "su", "trap", "let"})
_READS_CODE = frozenset(
    "sh bash zsh ash dash ksh psql mysql mariadb cqlsh sqlite3 mongosh python python3 perl ruby node awk sed".split()
)
_FILTERS = frozenset({"awk", "sed"})
"""These take their code as an argument, so what is piped to them is data."""
_QUOTES: dict[str, Quoting] = {"raw_string": "single", "string": "double"}
_COMPARES_NUMBERS = re.compile(r"\s-(?:eq|ne|[lg][te])\s")
_UNQUOTABLE = frozenset(
    "heredoc_body heredoc_start ansi_c_string arithmetic_expansion expansion simple_expansion comment subscript "
    "c_style_for_statement".split()
)


def quotings(script: Script, variables: Sequence[Node] = ()) -> list[Quoting]:
    """One for each of the script's placeholders, and then for each of the variables."""
    places = [(start, script.root.descendant_for_byte_range(start, end)) for start, end in script.placeholders]
    places += ((node.start_byte, node.parent) for node in variables)
    if not places or not script.is_whole:
        return ["plain"] * len(places)
    reread = []
    for invocation in invocations(script):
        programs = [word.text.rpartition("/")[2] for word in invocation.words]
        first = next((i for i, name in enumerate(programs) if name in _JOINS_ITS_ARGUMENTS | _READS_CODE), None)
        if first is not None:
            is_fed = programs[first] not in _FILTERS and b"|" in script.source[: invocation.words[0].start]
            end = max(
                invocation.words[-1].end, *(node.end_byte for node in (invocation.node, *invocation.redirects) if node)
            )
            reread.append((0 if is_fed else invocation.words[first].end, end))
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
