"""Parses a command with tree-sitter's Bash grammar, and finds the words that each program in it would get."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import tree_sitter_bash
from msgspec import Struct
from tree_sitter import Language, Node, Parser

_PLACEHOLDER = re.compile(rb"(?<!<)<([A-Za-z][\w.:/|-]*(?: [\w.-]+){0,5})>")
_PARSER = Parser(Language(tree_sitter_bash.language()))
_EXPANDED = frozenset(
    "simple_expansion expansion command_substitution process_substitution arithmetic_expansion ansi_c_string "
    "brace_expression".split()
)
_CHAINS = frozenset({"pipeline", "list", "negated_command", "redirected_statement"})
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_NOT_A_WORD = _REDIRECTS | {"variable_assignment", "comment"}
_HAS_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "redirected_statement"})
_needs_reading = re.compile(r"[\s'\"\\$`<({]").search
_ESCAPED_IN_STRING = re.compile(r'\\([$`"\\])|\\\n')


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

    @cached_property
    def nodes(self) -> dict[str, list[Node]]:
        """By type, in the order of the source. One walk costs less than a single query of tree-sitter's."""
        found: dict[str, list[Node]] = {}
        stack = self.root.children[::-1]
        while stack:
            node = stack.pop()
            if (kind := node.type) != "word":
                found.setdefault(kind, []).append(node)
                stack += node.children[::-1]
        return found

    @cached_property
    def calls(self) -> list[Call]:
        """Includes those in substitutions, loops and heredocs, but none that is only text to this shell."""
        calls = []
        for node, parts in _parts(self):
            for line in _lines(self.source, parts) if b"\n" in self.source else (parts,):
                words, redirects = _words(self, line)
                if words:
                    calls.append(Call(words[0].text.rpartition("/")[2], words, node, redirects))
        return sorted(calls, key=lambda call: call.words[0].start) if len(calls) > 1 else calls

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


def _parts(script: Script) -> list[tuple[Node, list[Node]]]:
    """Each command with its words and redirects."""
    commands = [(node, node.children) for node in script.find("command")]
    if _HAS_REDIRECTS.isdisjoint(script.nodes):
        return commands
    parts = dict(commands)
    # The grammar hangs a redirect, and all words after it, on the whole pipeline or list before it.
    for statement in script.find("redirected_statement"):
        body = statement.child_by_field_name("body")
        owner = body or statement
        while owner.type in _CHAINS and owner.named_children:
            owner = owner.child_by_field_name("body") or owner.named_children[-1]
        parts[owner] = [*parts.get(owner, ()), *(child for child in statement.named_children if child != body)]
    return [(node, sorted(_flattened(own), key=lambda part: part.start_byte)) for node, own in parts.items()]


def _lines(source: bytes, parts: list[Node]) -> list[list[Node]]:
    """The grammar sometimes runs on into the next line."""
    lines = [parts[:1]]
    for before, part in pairwise(parts):
        end = _end_of_redirect(before) if before.type in _REDIRECTS else before.end_byte
        if b"\n" in source[end : _start_of(source, part)].replace(b"\\\n", b""):
            lines.append([])
        lines[-1].append(part)
    return lines


def _start_of(source: bytes, node: Node) -> int:
    """The grammar may count the line breaks before a word as part of it."""
    return node.end_byte - len(source[node.start_byte : node.end_byte].lstrip(b"\n"))


def _words(script: Script, parts: list[Node]) -> tuple[list[Word], list[Node]]:
    source, is_continued = script.source, b"\\\n" in script.source
    words: list[Word] = []
    redirects = []
    last_end = -1
    for part in parts:
        if (kind := part.type) in _NOT_A_WORD:
            redirects += [part] if kind in _REDIRECTS else []
            continue
        start, end = part.byte_range
        text = source[start:end].decode("utf-8", "replace")
        word = _read_word(script, part) if _needs_reading(text) else Word(text, True, start, end)
        # The grammar splits some words, such as one that is continued on the next line.
        is_joined = is_continued and words and not source[last_end : word.start].replace(b"\\\n", b"")
        if is_joined or word.start == last_end:
            first = words.pop()
            word = Word(first.text + word.text, first.is_literal and word.is_literal, first.start, end)
        words.append(word)
        last_end = end
    return words, redirects


def _read_word(script: Script, node: Node) -> Word:
    (start, end), (text, is_literal) = node.byte_range, _unquoted(script, node)
    if script.source.startswith(b"\n", start):
        start, text = _start_of(script.source, node), text.lstrip("\n")
    for low, high in script.placeholders:
        is_literal &= low >= end or high <= start
    return Word(text, is_literal, start, end)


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
    kind = node.type
    if kind in ("concatenation", "command_name"):
        parts = [_unquoted(script, child) for child in node.children]
        return "".join(part for part, _ in parts), all(is_literal for _, is_literal in parts)
    text = script.text(node)
    if kind == "raw_string":
        return text[1:-1], True
    if kind == "string":
        is_literal = _EXPANDED.isdisjoint([child.type for child in node.children])
        return _ESCAPED_IN_STRING.sub(r"\1", text[1:-1]) if "\\" in text else text[1:-1], is_literal
    if kind in _EXPANDED:
        return text, False
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text, True
