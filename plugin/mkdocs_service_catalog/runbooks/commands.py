"""All that one parse of a command tells, and the command as HTML."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from ..model.insights import Risk
from .command_end import slip_in
from .contexts import context_slots
from .fields import Field
from .mentions import Mention, mentions
from .public_fields import public_fields
from .risk import Raising, raising_values, risk_of
from .shell import Script, parse

_KEYWORDS = "for in do done while until if then elif else fi case esac function export local | && || > >> << <<< $("
_COLOURS = {
    kind: f'class="{style}"'.encode()
    for style, kinds in {
        "sh-c": "comment",
        "sh-n": "command_name",
        "sh-s": 'raw_string ansi_c_string string_content heredoc_content "',
        "sh-v": "simple_expansion expansion variable_name",
        "sh-k": f"heredoc_end {_KEYWORDS}",
    }.items()
    for kind in kinds.split()
}
_BRACKETS = bytes.maketrans(b"\xfe\xff", b"<>")
_MOST_KEPT = 2048

Command = tuple[str, tuple[Field, ...]]
"""With its fields, as only its whole runbook tells which of its variables are."""
_Mark = tuple[int, int, bytes]
"""A byte range, and the attributes of its span."""


class Analysis(Struct, frozen=True):
    risk: Risk
    raising: tuple[Raising, ...]
    mentions: list[Mention]
    slip: str
    """What would keep the shell from reading it as its author does."""
    no_context: str
    """Why part of it can take no kube context."""
    html: str
    """Coloured, with marks where the reader's values and context go. Its text is exactly the command."""


_analysed: dict[Command, Analysis] = {}
"""Many services have the same step."""


def analyse(commands: Collection[Command]) -> dict[Command, Analysis]:
    """It asks one question of all commands before the next, which the processor does a quarter faster."""
    if len(_analysed) > _MOST_KEPT:
        _analysed.clear()
    found = {command: known for command in commands if (known := _analysed.get(command))}
    new = list(dict.fromkeys(command for command in commands if command not in found))
    scripts = [parse(text) for text, _ in new]
    contexts = [context_slots(script) for script in scripts]
    answers = map(
        Analysis,
        [risk_of(text) for text, _ in new],
        [tuple(raising_values(text)) if fields else () for text, fields in new],
        [mentions(script) for script in scripts],
        [slip_in(text) for text, _ in new],
        [context.problem for context in contexts],
        [_html(script, fields, each.slots) for script, (_, fields), each in zip(scripts, new, contexts, strict=True)],
    )
    found.update(zip(new, answers, strict=True))
    _analysed.update(found)
    return found


def _html(script: Script, fields: tuple[Field, ...], slots: list[tuple[int, str]]) -> str:
    holes = [(offset, offset, f'data-option="{option}"'.encode()) for offset, option in slots]
    if fields:
        public = public_fields(script, fields)
        holes += ((field.start, field.end, _attributes(field, field in public)) for field in fields)
    holes.sort()
    return _marked(script.source, _colours(script) if script.is_whole else [], holes)


def _attributes(field: Field, is_public: bool) -> bytes:
    label = f' data-label="{field.label}"' if field.label else ""
    return f'class="sh-p" data-quoting="{field.quoting}"{label}{" data-public" if is_public else ""}'.encode()


def _colours(script: Script) -> list[_Mark]:
    """Where nodes nest, the outer one decides. Neighbours of one colour share a span."""
    found = [
        (node.start_byte, -node.end_byte, _COLOURS[kind])
        for kind, nodes in script.nodes.items()
        if kind in _COLOURS
        for node in nodes
    ]
    marks: list[_Mark] = []
    position = 0
    for start, negative_end, colour in sorted(found):
        if start >= position:
            if start == position and marks and marks[-1][2] == colour:
                start = marks.pop()[0]
            position = -negative_end
            marks.append((start, position, colour))
    return marks


def _marked(source: bytes, colours: list[_Mark], holes: Sequence[_Mark]) -> str:
    marks = list(holes)
    for start, end, colour in colours:
        for hole_start, hole_end, _ in holes:
            if hole_start < end and hole_end > start:
                if start < hole_start:
                    marks.append((start, hole_start, colour))
                start = hole_end
        if start < end:
            marks.append((start, end, colour))
    # No UTF-8 has these two bytes, so they can stand for our brackets while the command's own are escaped.
    html, position = [], 0
    for start, end, attributes in sorted(marks):
        html.append(b"%b\xfespan %b\xff%b\xfe/span\xff" % (source[position:start], attributes, source[start:end]))
        position = end
    escaped = (b"".join(html) + source[position:]).replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b">", b"&gt;")
    return escaped.translate(_BRACKETS).decode()
