"""Tells commands from what else people put in a block of shell: prompts, output, settings, queries and sentences.

A command that is taken for output is lost as a step, so a line is a command unless its shape says otherwise.
"""

import re
from collections.abc import Sequence
from typing import Literal

from ..loading.fences import fences_in
from .risk import risk_of

Shape = Literal["table", "listing", "sentence"]

_RUNS = "sql psql postgresql mysql cql redis mongo js javascript python py ruby powershell ps1 bat cmd http".split()
_REQUEST = re.compile(r"(?:curl|wget|https?|xh) .*[/$]")
_HEADINGS = re.compile(r"(?:NAME|NAMESPACE|[A-Z][A-Z ()/%_-]*? (?= )|[A-Z][a-z]+ (?= {2}\S+ {2})) +[A-Z0-9][^|;=$]*")
_LISTING = re.compile(
    r"""
      \[?(?:\.{3}|…) | [-=+*_|─━]{3} | [-*/+|●•├└│](?:\s|$) | //\s | [\])},] | \[$   # elisions, rules, bullets, ends
    | ["']?[A-Za-z_][\w./()-]*["']?:(?:\s|$)                                      # key: value
    | [A-Za-z_][\w.-]*\s+=\s                                                      # key = value
    | (?:\[\s*)?\{\s*"[^"]*"\s*: | \["| "[^"$]*\s[^"$]*",?$ | "\w+"="             # JSON, and quoted messages
    | \[?\d[\d.:/,TZ+-]*[%\]]?(?:\s|$) | [IWEF]\d{4}\s | \S+\.go:\d+\]             # figures, times and logs
    | [-dl](?:[-r][-w][-xsStT]){3}\S?\s | total\s\d\S*$ | <snip> | \w+(?:\t\w+){3}    # ls, and columns between tabs
    | \[[A-Z]{4,}\] | (?:level|ts|time)=\S+\s+\w+=
    | \(*(?:sum|avg|min|max|count|topk|bottomk)\s+(?:by|without)\s*\(              # PromQL
    | \(*[a-z_]\w*\((?!\s*\)) | \(*[a-z_][\w:]*\{\s*(?:$|\w+\s*[=!]~?=?\s*") | (?:or|and|unless)$
    | [a-z]+_\w+_(?:total|bytes|seconds|count|ratio|info)$
    | \(*[a-z]+(?:_[a-z0-9]+){2,}\s+[-*/<>=]=?\s+(?:[\d(]|on\b|[a-z]+_[a-z]+_)
    """,
    re.VERBOSE,
)
_SENTENCE = re.compile(r"[A-Z][a-z]+,?(?: [A-Za-z][\w'’-]*,?){2}|[A-Z][a-z]+(?: [\w-]+){0,5}:(?:\s|$)")
_COLUMNS = re.compile(r"\S+(?: \S+)?(?: {3,}|\t)[^\s#\\|-].*?(?: {2}|\t)\S")
_PROSE = re.compile(
    r" (?:the|an|this|that|these|your|you|it|is|are|to|of|if|for|and|or|with|from|should)(?: |$)"
    r"|[a-z][.:]$"
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\s#\s.*""")
_SHELL_SIGN = re.compile(r" --?[A-Za-z]| [/|]|^\.?/|^exit$")
_CALLS_A_PROGRAM = re.compile(
    r"(?:sudo|ssh) [\w/.<$-]|\./[\w./-]+(?: |$)"
    r"|[a-z/][\w./-]*(?: [a-z][\w-]*){0,3} --?[A-Za-z]"
)
_OPENS_A_SHELL = re.compile(
    r"(?:^|\s)(?:ssh|su|chroot|nsenter|toolbox|debug|rsh|node-shell|start-session"
    r"|sudo -[is]|(?:\S*/)?(?:ba|a|z)?sh$)(?:\s|$)"
)
_ENVIRONMENT = r"(?:\([^()\n]{1,80}\) ?){0,3}"
_PLACE = r"[~/][^\s$#%]*+"
_WHO = (
    r"\[[^\[\]\s][^\[\]\n]{0,80}\](?<! \]) ?"
    r"|[\w.-]+@[\w.-]+(?::[^\n$#%]{0,120}| [^\s$#%]+(?: [^\s$#%]+){0,2} ?| )?"
    r"|-?(?:ba|z|a)?sh-[\d.]+"
)
_PROMPT = re.compile(
    rf"[ \t]*+{_ENVIRONMENT}(?:(?:{_WHO})[$#%]|(?:{_PLACE} ?{_ENVIRONMENT}|[\w.-]+:{_PLACE}(?: [\w.-]+)?|[\w.-]+)?\$>?"
    rf"|(?:/[\w-]*|~) #|{_PLACE} %|{_PLACE}#|(?:{_PLACE} )?[❯λ]|➜(?:  \S+(?: git:\(\S+\))?(?: ✗)?)?|PS(?: [^>\n]+)?>)"
    r"(?:[ \u00a0]+|$)"
)
_WEAK = re.compile(rf"{_ENVIRONMENT}(?:% +|> +(?![/.]|\S+$))")
"""Output starts with these too, and so may a command."""
_CLIENT = re.compile(r"(?:[a-z]\w*=[*!]?[#>]|(?:mysql|sqlite|cqlsh\S*|MariaDB \[.*?\]|[\w.-]+:\d+(?:\[\d+\])?)>|>>>) ")
CONTINUED = re.compile(r"(?:(?:heredoc|[db]?quote|pipe|for|while|if|then|else|cmdand|cmdor|cmdsubst) ?)*>(?: |$)")
"""What Bash and zsh show while they wait for the rest of a command."""


def is_known_command(line: str) -> bool:
    """Whether it starts as a command of a program that we know, and not as a sentence or a setting."""
    words = line.removeprefix("sudo ").split()
    if len(words) < 2 or not re.fullmatch(r"[a-z][\w-]*", words[0]) or words[1][0] in "=:{(":
        return False
    return words[0] in ("kubectl", "oc", "helm", "flux", "docker") or risk_of(line.rstrip("\\|& ")) != "unknown"


def is_surely_a_command(line: str) -> bool:
    """For a block that is not marked as shell. An option or a script's path gives away a program that we don't know."""
    return is_known_command(line) or bool(_CALLS_A_PROGRAM.match(line) and not _PROSE.search(_QUOTED.sub("", line)))


def shape_of(lines: Sequence[str], index: int, above: Shape | None) -> Shape | None:
    """None for a line that may start a command. `above` is the shape of the line before it."""
    line = lines[index]
    text = line.strip()
    if text in ("{", "(") and index + 1 < len(lines):
        text = lines[index + 1].strip()
    shape = _own_shape(text)
    if not (shape or above) or is_session_line(line):
        return None
    if shape and text.endswith(":") and any(is_known_command(below.strip()) for below in lines[index + 1 : index + 2]):
        return "sentence"
    if above == "table" and (_COLUMNS.match(text) or not (is_known_command(text) or _SHELL_SIGN.search(text))):
        return above
    if above in ("table", "listing") and (line[0].isspace() or (shape != "table" and _COLUMNS.match(text))):
        return above
    return shape


def _own_shape(text: str) -> Shape | None:
    if _LISTING.match(text):
        return "listing"
    if not text[:1].isupper():
        return None
    if _HEADINGS.fullmatch(text) and risk_of(text) == "unknown":
        return "table"
    return "sentence" if _SENTENCE.match(text) else None


def is_only_listing(code: str) -> bool:
    """Whether a block holds something besides comments, and none of it is a command."""
    lines = code.split("\n")
    above: Shape | None = None
    for index, line in enumerate(lines):
        if line.strip()[:1] not in ("", "#"):
            above = shape_of(lines, index, above)
            if not above:
                return False
    return above is not None


def holds_other_code(markdown: str, expected: str, is_commonmark: bool) -> bool:
    """Whether a runbook's text, or what its steps expect, holds something to run that may do more than read."""
    blocks = fences_in(markdown, is_commonmark=is_commonmark)
    texts = (*(block.code for block in blocks), expected, *re.findall(r"`([^`\n]+)`", markdown))
    lines = (line.strip() for text in texts for line in text.split("\n"))
    return any(block.language in _RUNS for block in blocks) or any(map(_may_change, lines))


def _may_change(line: str) -> bool:
    if _REQUEST.match(line):
        return risk_of(line) != "read"
    return is_known_command(line) and risk_of(line) in ("change", "destructive")


def opens_a_shell(command: str) -> bool:
    """Its prompt may then be root's, which looks like a comment."""
    return bool(_OPENS_A_SHELL.search(command.strip()))


def is_typed_by_root(line: str, *, needs_a_sign: bool) -> bool:
    """Whether what follows `# ` reads as a command. A sign of one is an option, a path or a pipe."""
    typed = line[2:].strip()
    if not re.match("# [a-z./]", line) or _own_shape(typed) or _PROSE.search(_QUOTED.sub("", typed)):
        return False
    return not needs_a_sign or bool(_SHELL_SIGN.search(typed))


def after_prompt(line: str, first: str = "") -> str | None:
    """What was typed, if the line has a shell's prompt. `first` is the session's first line."""
    match = _PROMPT.match(line)
    if not match and (weak := _WEAK.match(first)) and line.startswith(weak[0].rstrip() + " "):
        return line[len(weak[0].rstrip()) :].lstrip(" ")
    return line[match.end() :] if match else None


def starts_a_session(line: str) -> bool:
    return is_session_line(line) or bool(_WEAK.match(line))


def is_session_line(line: str) -> bool:
    """What is typed into a database's client is part of a session, but is no command for a shell."""
    return bool(_PROMPT.match(line) or _CLIENT.match(line))
