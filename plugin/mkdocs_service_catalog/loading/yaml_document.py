"""Reads YAML, keeping scalars as they were typed.

The data is built from the parser's events: PyYAML's own loaders retype `no` and `12:30`, accept a repeated key,
recurse without bound, and forget the lines.
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from msgspec import Struct

from ..diagnostics import Diagnostic, Location, finding
from ..model.fields import Unquoted
from ..model.platform import Key
from . import limits
from .document import Document, Lined, Lines, lines_of, not_unicode, refuse, repeated_key, text_of

_NULL = frozenset({"", "~", "null", "Null", "NULL"})
_TYPED = re.compile(r"(?i:true|false|yes|no|on|off)|-?\d+(?:\.\d+(?:[eE][-+]\d+)?)?")
_TYPED_BY_GO = re.compile(
    r"[yYnN]|[-+]?(?:0[xXoObB][\da-fA-F_]+|(?:\.\d[\d_]*|\d[\d_]*(?:\.[\d_]*)?)(?:[eE][-+]?\d+)?)"
)
_CLOSED_QUOTES = re.compile(r"""(?:[^'"\\]|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+")*+""", re.DOTALL)
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(?:str|int|float|bool|null|binary|timestamp|merge|value)")
_LOST_STRUCTURE = re.compile(r"(?:[a-z_]+:|-)?\u00a0")
_TEXT_KEYS = frozenset(
    "intro purpose purpose_rationale access contact owner description feature detail usage notes reason upstream_note "
    "downstream_note scenario symptoms symptom cause resolution verification text expect title body features".split()
)
_NO_COMMENT = re.compile(r" #(?:(?P<ticket>\d)|[a-z])")
_LEADS_ON = re.compile(r"\b(?:in|on|to|at|via|or|and|see|the|ask|join|ping|channel|slack:?)\Z", re.IGNORECASE)
_BEFORE_A_BLANK = re.compile(r"(\\+)(?:([ \t]*\n)|[ \t])")
_NO_BREAK_SPACE = re.compile(rb"[ -]*(?:[\w.\"'/-]+:)?\xc2\xa0")
"""Where YAML wants a plain one: in the indentation, after a dash or after a key."""


class _Node(Struct):
    value: Any
    lines: Lines
    size: int
    """Roughly the bytes that it takes once its aliases are written out."""
    values: int
    depth: int = 0
    anchor: str | None = None
    key: str | None = None
    """In an unfinished mapping, the key that awaits its value."""
    key_line: int = 0
    merged: tuple[Any, Lines] | None = None


def parse_yaml(file: Path, content: bytes, limit: int) -> Document:
    """Reads a file that holds one document."""
    documents = [d for d in parse_yaml_stream(file, content, limit) if d.data is not None]
    if len(documents) > 1:
        message = "A second YAML document starts here, but the file may hold only one. Remove the --- line."
        raise refuse("syntax", file, documents[1].line_of(()), message)
    return documents[0] if documents else Document(file, None, Lines(1))


def parse_yaml_stream(
    file: Path, content: bytes, limit: int, *, keep_tags: bool = False, retyped: Callable[[str], str] | None = None
) -> Iterator[Document]:
    """For YAML that other programs accept, `keep_tags` reads a word such as `!=` as text.

    `retyped` gives what such a program makes of a scalar that has no quotes.
    """
    builder = _Builder(file, content, limit, keep_tags, retyped)
    try:
        for event in yaml.parse(content, Loader=yaml.CSafeLoader):
            if document := builder.take(event):
                yield document
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        if "control" in error.reason and b"\0" not in content:
            raise refuse("syntax", file, line, "This line holds a control character. Remove it.") from None
        raise not_unicode(file, line) from None
    except yaml.MarkedYAMLError as error:
        line, message = explain(error, content)
        # Some builds of libyaml have a depth limit of their own, and meet it while looking ahead.
        if "nesting depth" in (error.problem or ""):
            raise refuse("limit", file, line, limits.TOO_DEEP) from None
        raise refuse("syntax", file, line, message) from None


class _Builder:
    def __init__(
        self, file: Path, content: bytes, limit: int, keep_tags: bool, retyped: Callable[[str], str] | None
    ) -> None:
        self._keep_tags, self._retyped = keep_tags, retyped
        self._file = file
        self._content = content
        self._limit = limit
        self._repeated = self._repeated_size = 0
        self._may_cut_text = b"#" in content and bool(_NO_COMMENT.search(text_of(content)))
        self._open: list[_Node] = []
        self._anchors: dict[str, _Node] = {}
        self._problems: list[Diagnostic] = []
        self._tags: dict[tuple[str | int, ...], str] = {}

    def take(self, event: Any) -> Document | None:
        """Returns the document that this event completes, if any."""
        line, kind = event.start_mark.line + 1, type(event)
        if self._keep_tags and getattr(event, "tag", None) in ("!reset", "!override"):
            self._tags[tuple(len(node.value) if node.key is None else node.key for node in self._open)] = event.tag
            event.tag = None
        if kind is yaml.ScalarEvent:
            value, size = self._scalar(event, line), len(event.value) + 1
            if self._open and not event.anchor:
                # Nearly every event ends here, so it gets no node.
                self._add(value, line, {}, size, 1)
                return None
            node = _Node(value, Lines(line), size, 1, anchor=event.anchor)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            self._open.append(_Node({} if kind is yaml.MappingStartEvent else [], Lines(line), 1, 1, 1, event.anchor))
            if len(self._open) > limits.NESTING:
                raise refuse("limit", self._file, line, limits.TOO_DEEP)
            return None
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            node = self._open.pop()
            self._merge(node)
        elif kind is yaml.AliasEvent:
            node = self._alias(str(event.anchor), line)
        else:
            return None
        if node.anchor:
            self._anchors[node.anchor] = node
        if self._open:
            self._open[-1].depth = max(self._open[-1].depth, node.depth + 1)
            self._add(node.value, node.lines.line, node.lines.inside, node.size, node.values)
            return None
        problems, self._problems, self._repeated_size = self._problems, [], 0
        tags, self._tags = self._tags, {}
        return Document(self._file, node.value, node.lines, problems, tags)

    def _scalar(self, event: Any, line: int) -> str | None:
        value: str = event.value
        if event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            if self._keep_tags:
                return f"{event.tag} {value}".strip()
            # Neither this nor an unknown alias is repeated in the message, as it may be an unquoted password.
            message = "YAML takes a word that starts with ! for a tag and would drop it. Quote the value."
            raise refuse("syntax", self._file, line, message)
        if "\\ " in value and event.style not in ('"', "|") and self._in_command():
            value = self._unfolded(event, line)
        if not event.style and "\u00a0" in value and _LOST_STRUCTURE.match(value) and not self._only_pads(value, line):
            message = (
                "A no-break space stands where YAML wants a plain one, so it reads this as text. Type a plain one."
            )
            self._problems.append(finding("no-break-space", Location(self._file, line), message))
        if event.style or event.tag == "tag:yaml.org,2002:str":
            return value
        if self._may_cut_text and self._is_cut_text(event):
            message = 'YAML takes " #" for a comment, so the text ends there. Quote it, or type "# " for a comment.'
            self._problems.append(finding("cut-text", Location(self._file, event.end_mark.line + 1), message))
        if value in _NULL:
            return None
        if ("'" in value or '"' in value) and self._in_command() and self._is_cut(event):
            message = 'YAML takes " #" for a comment even between the quotes of a command. Quote the whole step.'
            self._problems.append(finding("unquoted-step", Location(self._file, line), message))
        value = self._retyped(value) if self._retyped else value
        is_typed = _TYPED.fullmatch(value) or (self._keep_tags and _TYPED_BY_GO.fullmatch(value))
        # Thousands of objects repeat the same few words.
        return Unquoted(value) if is_typed else sys.intern(value)

    def _only_pads(self, value: str, line: int) -> bool:
        """Whether it is one more space between a key and its value."""
        is_beside_key = bool(self._open) and self._open[-1].key is not None and self._open[-1].key_line == line
        return is_beside_key and value.startswith("\u00a0")

    def _unfolded(self, event: Any, line: int) -> str:
        source = self._source[event.start_mark.line + (event.style == ">") : event.end_mark.line + 1]
        value = _with_continued_lines(event.value, "\n".join(source))
        if value != event.value:
            message = (
                "YAML folds this continued line into one, where the shell would not see what follows the backslash "
                'as an option. The page shows it as typed. Write the step as a block, below "- |".'
            )
            self._problems.append(finding("folded-command", Location(self._file, line), message))
        return value

    def _is_cut_text(self, event: Any) -> bool:
        """Only a ticket's number or a chat channel is plainly no comment."""
        line, column = event.end_mark.line, event.end_mark.column
        if line >= len(self._source) or not (rest := _NO_COMMENT.match(self._source[line], column)):
            return False
        # In a list, the key is that of the mapping around it.
        key = next((node.key for node in self._open[:-3:-1] if isinstance(node.value, dict)), None)
        return key in _TEXT_KEYS and bool(rest["ticket"] or key == "contact" or _LEADS_ON.search(event.value[-12:]))

    def _in_command(self) -> bool:
        keys = [node.key for node in self._open if node.key is not None]
        return keys[-1:] == ["steps"] or keys[-2:] == ["steps", "run"]

    def _is_cut(self, event: Any) -> bool:
        """Whether a comment starts inside the shell's quotes. Outside them the shell sees a comment too."""
        closed = _CLOSED_QUOTES.match(event.value)
        quote = event.value[closed.end() :][:1] if closed else ""
        if not quote:
            return False
        rest = self._source[event.end_mark.line][event.end_mark.column :].lstrip()
        return rest.startswith("#") and quote in rest

    @cached_property
    def _source(self) -> list[str]:
        return lines_of(self._content)

    def _alias(self, anchor: str, line: int) -> _Node:
        if anchor not in self._anchors:
            message = "A word that starts with * refers to no finished anchor above it. If it is text, quote it."
            raise refuse("syntax", self._file, line, message)
        target = self._anchors[anchor]
        if len(self._open) + target.depth > limits.NESTING:
            raise refuse("limit", self._file, line, limits.TOO_DEEP)
        self._repeated += target.values
        self._repeated_size += target.size
        if self._repeated > limits.REPEATED_VALUES or self._repeated_size > self._limit:
            limit = f"{limits.megabytes(self._limit)} or {limits.REPEATED_VALUES:,} values"
            raise refuse("limit", self._file, line, f"YAML aliases expand past the limit of {limit}.")
        return _Node(target.value, Lines(line, target.lines.inside), target.size, target.values, target.depth)

    def _add(self, value: Any, line: int, inside: dict[Key, Lined], size: int, values: int) -> None:
        parent = self._open[-1]
        parent.size += size
        parent.values += values
        if (key := parent.key) is not None:
            parent.key = None
            if key == "<<":
                if parent.merged:
                    self._problems.append(repeated_key(self._file, key, parent.key_line, parent.merged[1].line))
                parent.merged = value, Lines(line, inside)
                return
            if key in parent.value:
                self._problems.append(repeated_key(self._file, key, parent.key_line, parent.lines.inside[key].line))
            parent.value[key] = value
            parent.lines.inside[key] = Lines(parent.key_line, inside)
        elif isinstance(parent.value, list):
            parent.lines.inside[len(parent.value)] = Lines(line, inside)
            parent.value.append(value)
        elif isinstance(value, str) or value is None:
            parent.key, parent.key_line = "null" if value is None else sys.intern(str(value)), line
        else:
            message = "YAML reads a list or mapping as a key here. Quote a value that starts with { or [."
            raise refuse("syntax", self._file, line, message)

    def _merge(self, node: _Node) -> None:
        if node.merged is None:
            return
        value, lines = node.merged
        sources = zip(value, lines.inside.values(), strict=True) if isinstance(value, list) else [(value, lines)]
        for source, source_lines in sources:
            if not isinstance(source, dict):
                raise refuse("syntax", self._file, lines.line, "<< takes a mapping or a list of mappings.")
            for key in [key for key in source if key not in node.value]:
                node.value[key] = source[key]
                node.lines.inside[key] = source_lines.inside[key]


def _with_continued_lines(value: str, source: str) -> str:
    """Gives back the line breaks after backslashes. Folding keeps each, so the nth here is the nth in the source."""
    typed = _BEFORE_A_BLANK.finditer(source)

    def restore(folded: re.Match[str]) -> str:
        original = next(typed, None)
        is_folded = original and original[2] and not folded[2] and len(folded[1]) % 2
        return f"{folded[1]}\n  " if is_folded else folded[0]

    return _BEFORE_A_BLANK.sub(restore, value)


def explain(error: yaml.MarkedYAMLError, content: bytes) -> tuple[int, str]:
    """The line and the likely cause of a syntax error."""
    problem = error.problem or ""
    unfinished = "end of stream" in problem or "expected ':'" in problem
    mark = error.context_mark if unfinished and error.context_mark else error.problem_mark
    line = mark.line if mark else 0
    line = _line_of_no_break_space(error, content, line)
    text = b"".join(content.splitlines()[line : line + 1])
    if text.startswith((b"<<<<<<<", b"=======", b">>>>>>>")):
        hint = "A merge conflict is unresolved here."
    elif b"\t" in text[: len(text) - len(text.lstrip())]:
        hint = "Indent with spaces, not tabs."
    elif text.startswith(b"```"):
        hint = "Remove the Markdown fence."
    elif "\N{NO-BREAK SPACE}".encode() in text:
        hint = "This line holds a no-break space. Type a plain one."
    elif re.match(rb"\s*- +(?:\[\[? |\{ ).*(?:&&|\|\||;)", text):
        hint = "YAML takes a command that starts with [ or { for a list or mapping. Quote the whole step."
    elif "end of stream" in problem:
        hint = "Close the quote or bracket."
    else:
        hint = 'Check the indentation, and quote a value that holds ": " or starts with a symbol.'
    return line + 1, f"This is not valid YAML: {problem}. {hint}"


def _line_of_no_break_space(error: yaml.MarkedYAMLError, content: bytes, line: int) -> int:
    """YAML reads on past one, and stumbles only lines later. It is the cause if a plain space moves the error."""
    lines = content.splitlines(keepends=True)
    suspects = [number for number, text in enumerate(lines[: line + 1]) if _NO_BREAK_SPACE.match(text)]
    if not suspects:
        return line
    for number in suspects:
        lines[number] = lines[number].replace(b"\xc2\xa0", b" ")
    try:
        for _ in yaml.parse(b"".join(lines), Loader=yaml.CSafeLoader):
            pass
    except yaml.YAMLError as later:
        mark = getattr(later, "problem_mark", None)
        if not mark or not error.problem_mark or mark.line <= error.problem_mark.line:
            return line
    return suspects[-1]
