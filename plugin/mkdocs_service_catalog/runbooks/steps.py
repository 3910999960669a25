"""Splits lines of shell into steps."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, takewhile
from textwrap import dedent
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ..model.insights import WrittenStep
from ..model.platform import Key
from .command_end import command_end, is_simple, slip_in
from .listings import (
    CONTINUED,
    Shape,
    after_prompt,
    is_session_line,
    is_surely_a_command,
    is_typed_by_root,
    opens_a_shell,
    shape_of,
    starts_a_session,
)
from .risk import risk_of
from .runbook import Step

_EXPECTED = re.compile(r"expect(?:ed|s)?(?: output| result)?\s*:\s*", re.IGNORECASE)
_MOST_UNFINISHED = 20
"""Each is read to the end of its runbook, which a huge one must not cost for every line."""


class _Line(Struct, frozen=True):
    text: str
    path: tuple[Key, ...]


class _Piece(Struct, frozen=True):
    kind: Literal["command", "comment", "output", "sentence"]
    text: str
    path: tuple[Key, ...]
    is_unclosed: bool = False
    """It may be a sentence with an apostrophe, unless it is a heredoc."""


class Listed(Struct, frozen=True):
    items: Sequence[str | WrittenStep]
    path: tuple[Key, ...]

    def steps(self) -> list[Step]:
        return steps_of_list(self.items, self.path)


class Fenced(Struct, frozen=True):
    code: str
    path: tuple[Key, ...]
    is_console: bool

    def steps(self) -> list[Step]:
        return steps_of_fence(self.code, self.path, is_console=self.is_console)


def steps_of_list(items: Sequence[str | WrittenStep], path: tuple[Key, ...]) -> list[Step]:
    steps: list[Step] = []
    for is_line, run in groupby(enumerate(items), key=lambda pair: isinstance(pair[1], str)):
        if is_line:
            lines = [_Line(line, (*path, i)) for i, item in run for line in str(item).rstrip("\n").split("\n")]
            steps += _steps(_pieces(lines))
            continue
        for index, item in run:
            assert isinstance(item, WrittenStep)
            step = _written_step(item, (*path, index))
            if steps and not steps[-1].command and not steps[-1].is_markdown and not step.text:
                step = replace(step, text=steps.pop().text)
            steps.append(step)
    return [step for step in steps if step.command or step.text or step.expect]


def _written_step(item: WrittenStep, path: tuple[Key, ...]) -> Step:
    """All of a `run` is one step."""
    command, expect = item.run, item.expect
    pieces = _pieces([_Line(line, path) for line in command.split("\n")])
    typed = "\n".join(piece.text for piece in pieces if piece.kind != "output")
    if typed != command:
        output = (f"`` {piece.text} ``" for piece in pieces if piece.kind == "output" and piece.text.strip())
        command, expect = typed.strip("\n"), "\n".join([expect, *output]).strip()
    return Step(command, item.text, expect, True, item.risk, path)


def steps_of_fence(code: str, path: tuple[Key, ...], *, is_console: bool = False) -> list[Step]:
    # A heredoc ends only at a word that is not indented.
    lines = (dedent(code) if code.lstrip("\n").startswith((" ", "\t")) else code).rstrip("\n").split("\n")
    if _is_roots_session(lines, is_console=is_console):
        lines = [f"$ {line[2:]}" if is_typed_by_root(line, needs_a_sign=False) else line for line in lines]
    return _steps(_pieces([_Line(line, path) for line in lines], may_hold_listings=True))


def _is_roots_session(lines: list[str], *, is_console: bool) -> bool:
    """Root's prompt looks like a comment. It is one only if the commands stand behind it, and none stands alone."""
    if not is_typed_by_root(lines[0], needs_a_sign=not is_console) or any(map(is_session_line, lines)):
        return False
    if not is_console:
        pieces = _Splitter([_Line(line, ()) for line in lines], may_hold_listings=True).pieces()
        return not any(piece.kind == "command" for piece in pieces)
    alone = [line for line in lines if line.strip() and not line.startswith(("#", " ", "\t"))]
    if any(risk_of(line) != "unknown" or is_surely_a_command(line) or line.startswith("$") for line in alone):
        return False
    typed = (line[2:] for line in lines if is_typed_by_root(line, needs_a_sign=False))
    return not alone or any(risk_of(command) != "unknown" for command in typed)


def _pieces(lines: list[_Line], *, may_hold_listings: bool = False) -> list[_Piece]:
    """An item that is a terminal session is read as one, and the others as a script."""
    script = list(_Splitter(lines, may_hold_listings).pieces())
    if not (sessions := {piece.path for piece in script if piece.kind == "command" and _shows_a_prompt(piece)}):
        return script
    pieces: list[_Piece] = []
    for path, own in groupby(script, key=lambda piece: piece.path):
        if path in sessions:
            pieces += _session([line for piece in own for line in piece.text.split("\n")], path)
        else:
            pieces += own
    return pieces


def _shows_a_prompt(piece: _Piece) -> bool:
    first, *rest = piece.text.split("\n")
    return starts_a_session(first) or (piece.is_unclosed and any(map(is_session_line, rest)))


class _Splitter:
    def __init__(self, lines: list[_Line], may_hold_listings: bool) -> None:
        self._lines = lines
        self._may_hold_listings = may_hold_listings
        self._texts = [line.text for line in lines]
        self._unfinished = 0

    def pieces(self) -> Iterator[_Piece]:
        texts, index = self._texts, 0
        shape: Shape | None = None
        while index < len(texts):
            line = self._lines[index]
            end = index + 1
            if line.text.strip()[:1] in ("", "#"):
                # A listing may have gaps, but a table ends at one.
                shape = "listing" if shape in ("table", "listing") else None
                yield _Piece("comment", line.text, line.path)
            elif self._may_hold_listings and (shape := shape_of(texts, index, shape)):
                yield _Piece("sentence" if shape == "sentence" else "output", line.text, line.path)
            else:
                end, is_unclosed = self._end(index)
                while self._may_hold_listings and end < len(texts) and _is_wrapped(texts[end - 1], texts[end]):
                    end, is_unclosed = self._end(end)
                yield _Piece("command", "\n".join(texts[index:end]), line.path, is_unclosed)
            index = end

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        """With the offset of each line."""
        return "\n".join([*self._texts, ""]), [0, *accumulate(len(text) + 1 for text in self._texts)]

    def _end(self, start: int) -> tuple[int, bool]:
        lines = self._lines
        # Only the lines below tell where a `$'` closes.
        if not slip_in(lines[start].text) and "$'" not in lines[start].text:
            return start + 1, False
        if self._unfinished < _MOST_UNFINISHED:
            text, starts = self._joined
            ending = command_end(text, starts[start])
            if not ending.lacks:
                return self._past_comment(start, bisect_left(starts, ending.offset)), False
            self._unfinished += 1
            if ending.in_heredoc:
                # An end word with blanks around it is a slip. With none at all, the rest is the file's content.
                ends = (i + 1 for i in range(start + 1, len(lines)) if lines[i].text.strip() == ending.lacks)
                return next(ends, len(lines)), False
        # It never ends. Keep together what its author wrote together: continued lines, and one list item.
        end = start + 1
        while end < len(lines) and (lines[end].path == lines[end - 1].path or _is_continued(lines[end - 1].text)):
            end += 1
        return end, True

    def _past_comment(self, start: int, end: int) -> int:
        """A comment among continued lines cuts the command. Its indented rest must not pass for a step."""
        texts = self._texts[start:end]
        if len(texts) > 1 and texts[-1].lstrip().startswith("#") and _is_continued(texts[-2]):
            while end < len(self._lines) and re.match(r"[ \t]+\S|-", self._lines[end].text):
                end += 1
        return end


def _is_wrapped(line: str, following: str) -> bool:
    """Its author left out the backslash. Neither half is a step: the first would run without its options."""
    return bool(
        re.match(r"\s*(?:--[A-Za-z][\w-]*|-[A-Za-z]{1,3})(?:[= ]|$)", following)
        or re.match(r"""--[\w-]+\n\s*['"]""", f"{line.rpartition(' ')[2]}\n{following}")
    )


def _is_continued(line: str) -> bool:
    return line.rstrip().endswith("\\")


def _session(lines: list[str], path: tuple[Key, ...]) -> Iterator[_Piece]:
    """What follows a command is its output."""
    first = next(line for line in lines if line.strip()[:1] not in ("", "#"))
    index, has_begun, is_in_a_shell = 0, False, False
    while index < len(lines):
        line = lines[index]
        typed = after_prompt(line, first)
        index += 1
        if typed is None and is_in_a_shell:
            # Just above a prompt is where a comment would stand.
            is_above_a_prompt = any(map(is_session_line, lines[index : index + 1]))
            typed = line[2:] if is_typed_by_root(line, needs_a_sign=is_above_a_prompt) else None
        if typed is None and not has_begun and _is_typed_without_prompt(line):
            yield _Piece("command", line, path)
        elif typed is None and not line.startswith("#"):
            yield _Piece("output", line, path) if has_begun else _Piece("comment", f"# {line}", path)
        elif typed is None or typed.strip()[:1] in ("", "#"):
            yield _Piece("comment", line if typed is None else typed, path)
        else:
            command = _typed_command(typed, lines, index)
            yield _Piece("command", "\n".join(command), path)
            index, has_begun = index + len(command) - 1, True
            is_in_a_shell = is_in_a_shell or opens_a_shell(command[-1]) or opens_a_shell(typed)


def _is_typed_without_prompt(line: str) -> bool:
    is_bare = re.fullmatch(r"[a-z][\w-]*(?: [^<>$]*)?", line) and is_simple(line.rstrip())
    return bool(is_bare) and (risk_of(line) != "unknown" or is_surely_a_command(line))


def _typed_command(typed: str, lines: list[str], following: int) -> list[str]:
    if not command_end(f"{typed}\n").lacks:
        return [typed]
    rest = lines[following:]
    # A `>` is a prompt only if every further line of the command has one.
    prompted = [CONTINUED.sub("", line, count=1) for line in takewhile(CONTINUED.match, rest)]
    for further in (prompted, rest):
        text = "\n".join([typed, *further, ""])
        ending = command_end(text)
        if not ending.lacks:
            return text[: ending.offset - 1].split("\n")
    return [typed, *(prompted or takewhile(lambda line: not is_session_line(line), rest))]


def _steps(pieces: Iterable[_Piece]) -> list[Step]:
    steps: list[Step] = []
    comments: list[str] = []
    expected: dict[int, list[str]] = {}
    after_command = False
    for piece in pieces:
        line = piece.text.strip()
        if piece.kind == "command":
            steps.append(Step(piece.text, "\n".join(comments).strip(), path=piece.path))
            comments, after_command = [], True
        elif piece.kind == "sentence" and (line.endswith(":") or not after_command):
            comments.append(line)
            after_command = False
        elif piece.kind == "output" and not steps:
            comments.append(piece.text.rstrip())
        elif piece.kind in ("output", "sentence"):
            if line:
                expected.setdefault(len(steps) - 1, []).append(piece.text.rstrip())
        elif not line or line.startswith("#!/"):
            after_command = False
        else:
            comment = line.lstrip("#").removeprefix(" ")
            label = _EXPECTED.match(comment)
            if after_command and (label or comment.startswith("  ")):
                expected.setdefault(len(steps) - 1, []).append(comment[label.end() :] if label else comment.strip())
            else:
                comments.append(comment.strip())
                after_command = False
    for index, output in expected.items():
        steps[index] = replace(steps[index], expect="\n".join(output).strip())
    if text := "\n".join(comments).strip():
        steps.append(Step(text=text, path=piece.path))
    return steps
