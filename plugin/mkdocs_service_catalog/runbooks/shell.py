"""Parses a command with tree-sitter's Bash grammar, and finds the words that each program in it would get."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import tree_sitter_bash
from msgspec import Struct
from tree_sitter import Language, Node, Parser

_PLACEHOLDER = re.compile(rb"(?<!<)<([A-Za-z][\w.:/|-]*(?: [\w.-]+){0,5})>")
_PARSER = Parser(Language(tree_sitter_bash.language()))
_EXPANDED = frozenset(
    "simple_expansion expansion command_substitution process_substitution arithmetic_expansion ansi_c_string "
    "brace_expression".split()
)
_NOT_A_WORD = frozenset({"variable_assignment", "comment"})
_CHAINS = frozenset({"pipeline", "list", "negated_command", "redirected_statement"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_HAS_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "redirected_statement"})
_NOT_PLAIN = re.compile(r"[\s'\"\\$`<({]")


class Word(Struct, frozen=True, gc=False):
    text: str
    """Without its quotes. Expansions and placeholders stay as written."""
    is_literal: bool
    """False where the shell or the reader decides part of it."""
    start: int
    end: int


class Call(Struct, gc=False):
    """A simple command."""

    program: str
    """Without its folder."""
    words: list[Word]
    node: Node
    redirects: list[Node]


class Script:
    def __init__(self, command: str) -> None:
        self.source = readable = command.encode()
        found = _PLACEHOLDER.finditer(readable) if "<" in command else ()
        self.placeholders = [match.span() for match in found if b"</" + match[1] + b">" not in readable]
        """Byte ranges."""
        # The shell would read `<pod-name>` as two redirects, so the parser sees a word of the same length.
        for start, end in self.placeholders:
            readable = readable[:start] + b"_" * (end - start) + readable[end:]
        self.root = _PARSER.parse(readable + b"\n").root_node
        self.is_whole = not self.root.has_error
        self.nodes = _by_type(self.root)
        """By type, in the order of the source. One walk costs less than a single query of tree-sitter's."""
        self.calls = _calls(self)
        """Includes those in substitutions, loops and heredocs, but none that is only text to this shell."""

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def find(self, kind: str) -> Sequence[Node]:
        return self.nodes.get(kind, ())


@lru_cache(maxsize=256)
def parse(command: str) -> Script:
    """All that is asked of a command is asked while its runbook is at hand, so that one parse serves."""
    return Script(command)


def is_part_of_command(node: Node) -> bool:
    return bool(node.parent and node.parent.type == "command")


def _by_type(root: Node) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    stack = root.children[::-1]
    while stack:
        node = stack.pop()
        if (kind := node.type) != "word":
            found.setdefault(kind, []).append(node)
            stack += node.children[::-1]
    return found


def _calls(script: Script) -> list[Call]:
    parts = {node: node.children for node in script.find("command")}
    # The grammar hangs a redirect, and all words after it, on the whole pipeline or list before it.
    for statement in script.find("redirected_statement"):
        body = statement.child_by_field_name("body")
        owner = body or statement
        while owner.type in _CHAINS and owner.named_children:
            owner = owner.child_by_field_name("body") or owner.named_children[-1]
        parts[owner] = [*parts.get(owner, ()), *(child for child in statement.named_children if child != body)]
    if not _HAS_REDIRECTS.isdisjoint(script.nodes):
        parts = {node: sorted(_flattened(own), key=lambda part: part.start_byte) for node, own in parts.items()}
    calls = [
        Call(words[0].text.rpartition("/")[2], words, node, redirects)
        for node, own in parts.items()
        for words, redirects in _lines(script, own)
    ]
    return sorted(calls, key=lambda call: call.words[0].start) if len(calls) > 1 else calls


def _lines(script: Script, parts: list[Node]) -> Iterator[tuple[list[Word], list[Node]]]:
    """The grammar sometimes runs on into the next line, and it splits a word that is continued on one."""
    source = script.source
    words: list[Word] = []
    redirects: list[Node] = []
    before = 0
    for part in parts:
        kind, (start, end) = part.type, part.byte_range
        text = source[start:end].decode("utf-8", "replace")
        if starts_a_line := text[:1] == "\n":
            start += len(text) - len(text.lstrip("\n"))
        gap = source[before:start] if words else b" "
        if gap != b" " and b"\n" in (gap := gap.replace(b"\\\n", b"")):
            yield words, redirects
            words, redirects = [], []
        if kind in _REDIRECTS:
            redirects.append(part)
            end = _end_of_redirect(part)
        elif kind not in _NOT_A_WORD:
            is_literal = True
            if _NOT_PLAIN.search(text):
                text, is_literal = _unquoted(script, part)
                text = text.lstrip("\n") if starts_a_line else text
                is_literal = is_literal and not any(low < end and high > start for low, high in script.placeholders)
            if not gap and words and words[-1].end == before:
                first = words.pop()
                text, is_literal, start = first.text + text, first.is_literal and is_literal, first.start
            words.append(Word(text, is_literal, start, end))
        before = end
    if words:
        yield words, redirects


def _flattened(parts: list[Node]) -> Iterator[Node]:
    for part in parts:
        yield part
        if part.type == "file_redirect":
            yield from part.children_by_field_name("destination")[0 if _closes(part) else 1 :]
        elif part.type == "heredoc_redirect":
            yield from part.children_by_field_name("argument")
            yield from _flattened(part.children_by_field_name("redirect"))


def _closes(redirect: Node) -> bool:
    return any(child.type in ("<&-", ">&-") for child in redirect.children)


def _end_of_redirect(redirect: Node) -> int:
    ends = (child.end_byte for child in redirect.children if child.type in ("heredoc_start", "<&-", ">&-"))
    return next(ends, (redirect.child_by_field_name("destination") or redirect).end_byte)


def _unquoted(script: Script, node: Node) -> tuple[str, bool]:
    text = script.text(node)
    if node.type == "raw_string":
        return text[1:-1], True
    if node.type == "string":
        is_literal = not any(child.type in _EXPANDED for child in node.children)
        return re.sub(r'\\([$`"\\])|\\\n', r"\1", text[1:-1]), is_literal
    if node.type in ("concatenation", "command_name"):
        parts = [_unquoted(script, child) for child in node.children]
        return "".join(part for part, _ in parts), all(is_literal for _, is_literal in parts)
    return (text, False) if node.type in _EXPANDED else (re.sub(r"\\(.)", r"\1", text), True)
