"""The risk of a script: the worst of its commands, redirects, assignments and substitutions."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from ...model.insights import Risk
from ..shell import Call, Script, Word, is_part_of_command, parse
from .languages import awk_strings
from .programs import Context, risk_of_words
from .rules import risk_of_file, risk_of_variable, worst

_DEEPEST = 8
_MOST_OPERATORS = 2000
"""Walking nested brackets, a pipeline or a list costs the square of their number."""
_MISREAD = re.compile(r"[\x00-\x08\x0b-\x1f]|\\[ \t\n]#|\$\\\n|@P\}|\{-\w[^\s{}]*,|\{[^\s{}]*,-")
"""Where Bash sees a command or an option and the grammar does not."""
_SUBSTITUTION = re.compile(r"\\.|`((?:\\.|[^`\\])*)`|[$<>]\((?!\()|`", re.DOTALL)
_SILENT = re.compile(r"""(?:sudo +)?(?::|true|cat +/dev/null|(?:echo(?: +-n)?|printf)(?: +(?:''|""))?)""")
_UNSEEN = Word("$_", False, 0, 0)
"""Input that the script does not show."""
_TELLING = frozenset(
    "file_redirect heredoc_redirect variable_assignment for_statement unset_command declaration_command expansion "
    "regex extglob_pattern command_substitution test_command function_definition".split()
)
"""The nodes that have a risk besides that of the commands in them."""


def risk_of_script(command: str, depth: int = 0) -> Risk:
    if depth > _DEEPEST or command.count("(") + command.count("|") + command.count("&&") > _MOST_OPERATORS:
        return "unknown"
    script = parse(command)
    if not script.is_whole:
        return "unknown"
    shell = partial(risk_of_script, depth=depth + 1)
    risks: set[Risk] = {"unknown" if _MISREAD.search(command) else "read"}
    for kind in _TELLING.intersection(script.nodes):
        for node in script.nodes[kind]:
            risks.update(_risks_of_node(script, node, Context(shell)))
    before = None
    for call in script.calls:
        risks.add(risk_of_words(call.words, Context(shell, _input(script, call, before))))
        before = call
    return worst(*risks)


def _risks_of_node(script: Script, node: Node, context: Context) -> Iterator[Risk]:
    text = script.text(node)
    match node.type:
        case "file_redirect":
            yield _risk_of_redirect(script, node)
        case "heredoc_redirect" if _expands(script, node):
            yield from _risks_of_text(_body(script, node), context)
        case "variable_assignment":
            yield risk_of_variable(text, is_for_command=is_part_of_command(node))
        case "for_statement":
            yield from (risk_of_variable(script.text(name)) for name in node.children_by_field_name("variable"))
        case "unset_command" | "declaration_command":
            words = (child for child in node.named_children if child.type != "variable_assignment")
            yield from (risk_of_variable(script.text(word)) for word in words)
        case "expansion" | "regex" | "extglob_pattern":
            yield "unknown" if node.type == "regex" and is_part_of_command(node) else "read"
            yield from _risks_of_text(text, context)
        case "command_substitution" if _has(node, "`") and ("\\`" in text or "\\$" in text or text.count("`") > 2):
            yield "unknown"
            yield from _risks_of_text(text, context)
        case "test_command" if _has(node, "[") and re.search(r"\s>|\n", text):
            yield "unknown"
        case "function_definition":
            yield "unknown"


def _has(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


def _risks_of_text(text: str, context: Context) -> Iterator[Risk]:
    """The grammar overlooks some substitutions in heredocs and in `${...}`, so these are parsed on their own."""
    for match in _SUBSTITUTION.finditer(text):
        if match[1] is not None:
            yield context.shell(re.sub(r"\\([`$\\])", r"\1", match[1]))
        elif match[0] == "`":
            yield "unknown"
        elif match[0] in ("$(", "<(", ">("):
            rest = text[match.end() : match.end() + 2000]
            ends = [bracket.start() for bracket in re.finditer(r"\)", rest)][:20]
            inner = next((rest[:end] for end in ends if parse(f"({rest[:end]})").is_whole), None)
            # One that holds another is left to the grammar: following both would double the work at each level.
            yield "unknown" if inner is None or inner.count("$(") > 2 else context.shell(inner)


def _risk_of_redirect(script: Script, node: Node) -> Risk:
    operator = next(child.type for child in node.children if not child.is_named)
    destination = node.child_by_field_name("destination")
    if destination is None or operator.endswith("-") or destination.type == "process_substitution":
        return "read"
    target = script.text(destination).strip("'\"")
    if operator.endswith("&") and (target.isdigit() or target == "-"):
        return "read"
    if ">" in operator:
        risk = risk_of_file(target)
        return "destructive" if risk != "read" and operator in (">", ">|") and _writes_nothing(script, node) else risk
    return "unknown" if target.startswith(("/dev/tcp", "/dev/udp")) else "read"


def _writes_nothing(script: Script, redirect: Node) -> bool:
    """Such a redirect is there to empty its file."""
    body = redirect.parent and redirect.parent.child_by_field_name("body")
    while body and body.type == "list":
        body = body.named_children[-1]
    if body:
        return _SILENT.fullmatch(script.text(body)) is not None
    return bool(redirect.parent and redirect.parent.type == "redirected_statement")


def _expands(script: Script, heredoc: Node) -> bool:
    start = next(child for child in heredoc.children if child.type == "heredoc_start")
    return not re.search(r"['\"\\]", script.text(start))


def _body(script: Script, heredoc: Node) -> str:
    """From the source, because the grammar may take the first line for arguments."""
    start = next(child for child in heredoc.children if child.type == "heredoc_start")
    text = script.source[start.end_byte : heredoc.children[-1].start_byte].decode(errors="replace")
    return re.split(r"(?<!\\)\n", text, maxsplit=1)[-1]


def _input(script: Script, call: Call, before: Call | None) -> Word | None:
    """What the command reads, if anything."""
    if not call.redirects and not before:
        return None
    inputs = [node for node in call.redirects if script.text(node).lstrip("0").startswith("<")]
    if inputs:
        node = inputs[-1]
        if node.type == "heredoc_redirect":
            body = _body(script, node)
            return Word(body, not (_expands(script, node) and re.search(r"[$`\\]", body)), 0, 0)
        if node.type == "herestring_redirect":
            text = script.text(node.named_children[-1])
            quoted = re.fullmatch(r"""'([^']*)'|"([^"$`\\]*)"|(\w+)""", text)
            return (
                Word(quoted[quoted.lastindex or 0], True, 0, 0)
                if quoted
                else Word("$_;" + text.strip('"'), False, 0, 0)
            )
        return None if script.text(node).endswith("/dev/null") else _UNSEEN
    is_piped = before and script.source[before.words[-1].end : call.words[0].start].strip(b" \\\n") == b"|"
    return _printed_by(before) if before and is_piped else None


def _printed_by(call: Call) -> Word | None:
    if call.program not in ("echo", "printf", "awk"):
        return None if call.program in ("true", ":") else _UNSEEN
    # `$_` stands for what the printing may add, so a pipe can show harm but never the absence of it.
    text = " ".join(word.text for word in call.words[1:])
    printed = "\n".join(awk_strings(text, after="printf?")) if call.program == "awk" else text
    return Word(printed + "\n$_", False, 0, 0)
