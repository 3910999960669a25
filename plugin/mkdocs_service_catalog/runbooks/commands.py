"""All that one parse of a command tells, and the command as HTML."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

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
    kind: f'class="{style}"'
    for style, kinds in {
        "sh-c": "comment",
        "sh-n": "command_name",
        "sh-s": 'raw_string ansi_c_string string_content heredoc_content "',
        "sh-v": "simple_expansion expansion variable_name",
        "sh-k": f"heredoc_end {_KEYWORDS}",
    }.items()
    for kind in kinds.split()
}

_Mark = tuple[int, int, str]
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


@lru_cache(maxsize=2048)
def analyse(command: str, fields: tuple[Field, ...] = ()) -> Analysis:
    """Only its whole runbook tells which of a command's variables are `fields`."""
    script = parse(command)
    contexts = context_slots(script)
    holes = [(offset, offset, f'data-option="{option}"') for offset, option in contexts.slots]
    if fields:
        public = public_fields(script, fields)
        holes += ((field.start, field.end, _attributes(field, field in public)) for field in fields)
    html = _marked(script.source, _colours(script) if script.is_whole else [], sorted(holes))
    raising = tuple(raising_values(command)) if fields else ()
    return Analysis(risk_of(command), raising, list(mentions(script)), slip_in(command), contexts.problem, html)


def _attributes(field: Field, is_public: bool) -> str:
    label = f' data-label="{escape(field.label)}"' if field.label else ""
    return f'class="sh-p" data-quoting="{field.quoting}"{label}{" data-public" if is_public else ""}'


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
    html, position = [], 0
    for start, end, attributes in sorted(marks):
        html.append(f"{_escaped(source[position:start])}<span {attributes}>{_escaped(source[start:end])}</span>")
        position = end
    return "".join(html) + _escaped(source[position:])


def _escaped(text: bytes) -> str:
    return escape(text.decode(), False) if text else ""
