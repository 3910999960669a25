"""Tells the prompts of a pasted terminal session from its commands."""

import re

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


def after_prompt(line: str, first: str = "") -> str | None:
    """What was typed, if the line has a shell's prompt. `first` is the session's first line."""
    match = _PROMPT.match(line)
    if not match and (weak := _WEAK.match(first)) and line.startswith(weak[0].rstrip() + " "):
        return line[len(weak[0].rstrip()) :].lstrip(" ")
    return line[match.end() :] if match else None


def is_session_line(line: str) -> bool:
    """What is typed into a database's client is part of a session, but is no command for a shell."""
    return bool(_PROMPT.match(line) or _CLIENT.match(line))
