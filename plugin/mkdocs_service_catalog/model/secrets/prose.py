"""Secrets as people write them down: after a label, in a sentence, or in a table."""

import re
from collections.abc import Iterator

from .names import hint_of, is_secret
from .values import Span, is_no_english, is_words, looks_like_password, looks_random

_HINTS = ("pass", "pw", "secret", "token", "key", "cred", "login", "log in", "sign in")
_VALUE = (
    r"(?:`(?P<code>[^`\n]{1,512})`|\*\*(?P<bold>[^\s*]{1,512})\*\*"
    r"|[\"“'](?P<quoted>[^\s\"”']{1,512})[\"”']|(?P<bare>[^\s`|\"'\\]{1,512}+))"
)
_LABEL = (
    r"(?<![a-z0-9.$/-])(?P<name>(?:[a-z0-9]{1,20}_){0,4}"
    r"(?:pass(?:word|phrase|code|wd)?|pwd?|token|secret"
    r"|(?:api|access|secret|licen[cs]e|master|encryption|unseal)[ _-]?key))"
)
_LABELLED = re.compile(
    rf"(?i){_LABEL}[*_`]{{0,3}}+(?: \([^()\n]{{1,40}}\))?(?: (?:for|of|to|on|in)(?: [^\s:]{{1,40}}){{1,4}}?)??"
    r"(?P<joint>[*_`]{0,3}+ ?:[*_]{0,3}+(?:[ \t]++|[ \t]*+\n\s{0,9}+(?=`)|(?=`))| +[|=–—→-] +"
    r"| (?:is|was|to|defaults to|has been)(?: (?:now|still|currently|always|(?:set|reset|changed|rotated) to))?:? "
    r"| (?=[`\"“*]|\S{0,30}\d))"
    rf"(?={_VALUE})"
)
_LABEL_WORD = re.compile(r"pass|pw|token|secret|(?:api|access|licen[cs]e|master|encryption|unseal)[ _-]?key")
_LOGIN_WORD = re.compile(r"cred|log ?in|sign in|/ ?pass")
_LOGIN = re.compile(
    r"(?i)\b(?:credentials?|creds|log ?in|sign in|user(?:name)? ?/ ?pass(?:word)?)[*_]{0,3}"
    r"(?: (?:to|at|on|for)(?: \S{1,60}+){1,3}?)??(?::[*_]{0,3}| with| as| using| are| is)"
    rf" +`?[\w.@-]{{1,60}}+`?(?: ?/ ?|:| and (?=`|\S{{0,60}}(?-i:[A-Z])))(?={_VALUE})"
)
_LABEL_LAST = re.compile(
    r"(?<!\S)[`*\"]{0,2}+(?P<value>[^\s`*\"]{6,200}+)[`*\"]{0,2}+"
    r" (?:as|is) (?:the|your|its) (?:\w+ )?pass(?:word|phrase)\b"
    r"(?=[.,;)]|$| (?:for|of|to|when|and|in|on)\b)",
    re.MULTILINE,
)
_LOGIN_LAST = re.compile(r"`?(?:/|:| and) ?`?(?P<value>[^\s`/:]{6,200}+)`? to (?:log|sign) ?(?:in|on)")
_IN_FENCE = re.compile(
    r"(?i)\b(?P<name>pass(?:word|phrase)|token|api key)(?: is)?[*_]{0,2}:[*_]{0,2}\s{1,9}```\w*\n\s{0,9}"
    r"(?P<value>\S{1,512}+)\n\s{0,9}```"
)
_SAID = re.compile(
    r"(?i)(?:\b(?:the|with|and|use|using|default|temporary|initial|shared|admin|root) |^)pass(?:word|phrase|code) "
    r"(?P<value>[^\W\d_](?:[\w.@/-]{0,100}\w)?)",
    re.MULTILINE,
)
_FOLLOWS = re.compile(
    r"[.,;)*_]+(?:\s|$)|\s*(?:$|\|)| (?:for|to|and|on|in|at|when|if|until|which|is|was|works|opens|unlocks|still)\b",
    re.MULTILINE,
)
_SETS = re.compile(r"(?i)\b(?:(?:re)?set|change|update|rotate)\w*(?: \S+){0,3} $")
_IS_CODE = re.compile(r"[$\[(<{#&*-]|[\w.-]+(?:=[^=]|[(\[])")
_NAMES_ONE = re.compile(r"^(?i:password)$|[-_.](?i:secret|password|cred)|^[A-Z]+_[A-Z_]+$")
_CELL = re.compile(r"(?:[^|\\]|\\.)+")


def in_prose(text: str, lower: str) -> Iterator[Span]:
    if not any(map(lower.__contains__, _HINTS)):
        return
    # Each pattern is slow, and runs only where its words are. One that ignores case takes these for an s or an i.
    lower = lower.replace("\u017f", "s").replace("\u0131", "i").replace("i\u0307", "i")
    for match in _labels(text) if _LABEL_WORD.search(lower) else ():
        span, name = _value_of(match), match["name"]
        value = text[span[0] : span[1]]
        if is_secret(name, value) and _is_given(match, value):
            yield span
    is_of_password = "password" in lower or "passphrase" in lower or "passcode" in lower
    for match in _SAID.finditer(text) if is_of_password else ():
        value = match["value"]
        is_value = is_secret("password", value) and is_no_english(value) and not _NAMES_ONE.search(value)
        if is_value and _FOLLOWS.match(text, match.end()):
            yield match.span("value")
    if _LOGIN_WORD.search(lower):
        spans = map(_value_of, _LOGIN.finditer(text))
        yield from ((start, end) for start, end in spans if looks_like_password(text[start:end]))
    is_of_login = " to log" in text or " to sign" in text
    for may_match, pattern in ((is_of_password, _LABEL_LAST), (is_of_login, _LOGIN_LAST), ("```" in text, _IN_FENCE)):
        matches = pattern.finditer(text) if may_match else ()
        yield from (match.span("value") for match in matches if looks_like_password(match["value"]))
    if "|" in text and "--" in text:
        yield from _in_columns(text)


def _labels(text: str) -> Iterator[re.Match[str]]:
    """The pattern is slow, so it reads only the lines that can match."""
    start = 0
    for line in text.split("\n"):
        if any(map(line.lower().__contains__, _HINTS)):
            # The value may be on a later line.
            end = text.find("\n", start + len(line) + 3) if line.rstrip("* ").endswith(":") else start + len(line)
            yield from _LABELLED.finditer(text, start, end if end >= 0 else len(text))
        start += len(line) + 1


def _value_of(match: re.Match[str]) -> Span:
    group = match.lastgroup or 0
    value = match[group].rstrip(".,;:)*_}") if group == "bare" else match[group]
    return match.start(group), match.start(group) + len(value)


def _is_given(match: re.Match[str], value: str) -> bool:
    """`Password: see Vault` and `the token is rotated` give none."""
    is_password = hint_of(match["name"]) == "password" and match["name"].lower() != "pass"
    joint = match["joint"].strip(" *_`\n")
    if " " in value or _IS_CODE.match(value):
        return False
    # No sentence goes on with `correct.horse`, and in one about a password few go on with `hunter`.
    is_sent = joint == "to" and not _SETS.search(match.string, max(match.start() - 40, 0), match.start())
    if is_sent and not looks_like_password(value):
        return False
    is_stated = joint and (is_password or "." in value) and is_no_english(value) and not _NAMES_ONE.search(value)
    if is_stated and (not match["bare"] or _FOLLOWS.match(match.string, _value_of(match)[1])):
        return True
    # After a bare `secret` comes the name of one, and after a bare word an argument of some command.
    if not is_password or (not joint and match["bare"]):
        is_name = (
            value.islower() and (hint_of(match["name"]) == "object" or not joint) and ("-" in value or len(value) < 16)
        )
        is_own = joint == ":" and hint_of(match["name"]) != "object"
        return looks_random(value) and not is_name and (is_own or not is_words(value) or is_password)
    if looks_like_password(value):
        return True
    return not match["bare"] and not _NAMES_ONE.search(value) and (joint in (":", "is", "|") or is_no_english(value))


def _in_columns(text: str) -> Iterator[Span]:
    header, position = "", 0
    names: list[str] = []
    for line in text.splitlines(keepends=True):
        if "|" not in line:
            names = []
        elif not line.strip("|-: \t\r\n"):
            names = [cell[0].strip(" *`\r\n") for cell in _CELL.finditer(header)]
        else:
            for name, cell in zip(names, _CELL.finditer(line), strict=False):
                value = cell[0].strip(" `\r\n")
                hint = hint_of(name)
                if hint == "password":
                    # The first column says which one a row is about.
                    is_given = looks_like_password if name == names[0] else is_no_english
                    looks_secret = is_given(value) and not _NAMES_ONE.search(value)
                else:
                    looks_secret = looks_random(value) and not is_words(value)
                if " " not in value and looks_secret and is_secret(name, value):
                    start = position + cell.start() + cell[0].index(value)
                    yield start, start + len(value)
        header, position = line, position + len(line)
