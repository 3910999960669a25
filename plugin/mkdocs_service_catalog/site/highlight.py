"""A command as HTML: coloured from its parse tree, with marks where the reader's values and context go."""

from collections.abc import Mapping
from functools import lru_cache
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from ..runbooks.contexts import context_slots, slots_in
from ..runbooks.fields import Field
from ..runbooks.invocations import Invocation
from ..runbooks.pipelines import QUOTED, plain_calls
from ..runbooks.shell import Script, parse
from .public_fields import public_fields

_KEYWORDS = "for in do done while until if then elif else fi case esac function export local | && || > >> << <<< $("
_COLOURS = f"""
(comment) @sh-c
(command_name) @sh-n
[(raw_string) (ansi_c_string) (string_content) (heredoc_content) "\\""] @sh-s
[(simple_expansion) (expansion) (variable_name)] @sh-v
[(heredoc_end) {" ".join(f'"{keyword}"' for keyword in _KEYWORDS.split())}] @sh-k
"""

_SHORT = {'data-option="--context"': "<i></i>"}

_Mark = tuple[int, int, str]
"""A byte range, and the attributes of its span."""


class CommandHtml(NamedTuple):
    """The text of each HTML is exactly the command."""

    coloured: Markup
    bare: Markup
    """With only the marks that the scripts need, in the short form that `pack_steps.js` unfolds."""
    problem: str
    """Why part of it can take no context, if so."""


@lru_cache(maxsize=4096)
def command_html(command: str, fields: tuple[Field, ...] = ()) -> CommandHtml:
    source, calls = command.encode(), plain_calls(command)
    contexts = slots_in(source, calls) if calls else context_slots(parse(command))
    holes = [(offset, offset, f'data-option="{option}"') for offset, option in contexts.slots]
    if calls:
        colours = _plainly_coloured(command, calls)
    else:
        script = parse(command)
        colours = _coloured(script) if script.is_whole else []
        public = public_fields(script, fields)
        holes += ((field.start, field.end, _attributes(field, field in public)) for field in fields)
    holes.sort()
    # In a plain pipeline a context goes between words, and so splits no colour.
    marks = holes + (colours if calls else [piece for mark in colours for piece in _around(mark, holes)])
    return CommandHtml(_marked(source, sorted(marks)), _marked(source, holes, _SHORT), contexts.problem)


def _attributes(field: Field, is_public: bool) -> str:
    label = f' data-label="{escape(field.label)}"' if field.label else ""
    return f'class="sh-p" data-quoting="{field.quoting}"{label}{" data-public" if is_public else ""}'


def _marked(source: bytes, marks: list[_Mark], short: Mapping[str, str] | None = None) -> Markup:
    html, position = [], 0
    for start, end, attributes in marks:
        before, inside = source[position:start].decode(), source[start:end].decode()
        span = (short and short.get(attributes)) or f"<span {attributes}>{escape(inside, False)}</span>"
        html.append(escape(before, False) + span)
        position = end
    return Markup("".join(html) + escape(source[position:].decode(), False))


def _plainly_coloured(command: str, calls: list[Invocation]) -> list[_Mark]:
    marks = [(call.words[0].start, call.words[0].end, 'class="sh-n"') for call in calls]
    pipes = (command.index("|", call.words[-1].end) for call in calls[:-1])
    marks += [(pipe, pipe + 1, 'class="sh-k"') for pipe in pipes]
    return marks + [(*quoted.span(), 'class="sh-s"') for quoted in QUOTED.finditer(command)]


def _coloured(script: Script) -> list[_Mark]:
    """Where nodes nest, the outer one decides."""
    found = [(n.start_byte, -n.end_byte, name) for name, nodes in script.captures(_COLOURS).items() for n in nodes]
    marks, position = [], 0
    for start, negative_end, name in sorted(found):
        if start >= position:
            position = -negative_end
            marks.append((start, position, f'class="{name}"'))
    return marks


def _around(mark: _Mark, holes: list[_Mark]) -> list[_Mark]:
    start, end, attributes = mark
    pieces = []
    for hole_start, hole_end, _ in holes:
        if hole_start < end and hole_end > start:
            pieces.append((start, hole_start, attributes))
            start = hole_end
    return [piece for piece in (*pieces, (start, end, attributes)) if piece[0] < piece[1]]
