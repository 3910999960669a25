"""Secrets that follow their name: variables, options, connection strings, and the keys of JSON and YAML."""

import re
from collections.abc import Iterator

from .names import hint_of, is_secret
from .values import JUDGED, Span, is_no_english, is_words, looks_like_password, looks_random

_NAMED = re.compile(
    r"(?<![\w.-])(?P<name>(?P<option>-)?+[\w.-]{1,120}+)(?:\\?[\"']\]?)?"
    r"(?P<joint>[ \t]{0,40}+(?:=>|:=|=(?!=))[ \t]{0,3}+|:-|:[ \t]{0,40}+"
    r"|,?\s{0,40}+\"?value\"?: ?|(?(option)(?:[ \t]{1,3}+(?:\\\n[ \t]*+)?|, ?(?=[\"']))|(?!)))"
)
_QUOTED = re.compile(
    r"'(?![\s|;)]|,\s)(?P<a>[^'\n]{1,4096}+)'|\"(?![\s|;)]|,[\s\"])(?P<b>(?:[^\"\\\n]|\\.){1,4096}+)\""
    r"|\\\"(?P<c>[^\"\\\n]{1,4096}+)\\\""
)
_BARE = re.compile(r"(?:[^\s\"'`&;,|\\]|\\\S(?<![\"'n])|[&,|](?=[^\s\"'`&;,|=]{1,40}+(?!=)))++")
_IN_CONNECTION = re.compile(r"\{(?P<a>[^{}\n]{1,200})\}(?=;|$)|(?P<b>[^\s;=\"'`$<][^;=\"'`\n|&]{0,200}+)(?=;)")
_CODE = re.compile(r"[-\[(^<>=:]|\.[*+\w]|\\[wSd\d]|[\w.]+[(\[](?:[\w.$]*[\])(,]|$)|\{(?:\w*[:}.]|$)|\w+\.\w+\(")
_EXAMPLE = re.compile(r"(?i:test|example|dummy|fake|foo|bar|value|string|pass(?:word)?|token|key)|[A-Z]+(?:_[A-Z]+)+")
_NEXT_WORD = re.compile(
    r"flags?|options?|argument|parameter|switch|and|or|to|is|was|for|with|in|if|on|as|the|when|instead"
)
_NOT_SET = re.compile(
    r"(?:--from-file[= ]|--selector[= ]|\s-l ?|\bgrep(?: -\w+)* |\b(?:annotate|label) [^\n=]*|/)[\"']?$"
)
_ASKS = re.compile(r"\b(?:psql|pg_\w+|create(?:db|user)|mysql\w*|mariadb) [^\n|;&]*$")
_ENDS_THE_LINE = re.compile(r"[ \t]*(?:[#,}`]|\.?$)", re.MULTILINE)
_LEAD = re.compile(r"[\w-]+(?:=(?=\w)|%20)")
_CLOSERS = {")": "(", "}": "{", "]": "["}


def assignments(text: str, only_random: bool) -> Iterator[Span]:
    position = 0
    for match in _NAMED.finditer(text):
        name, joint, start = match["name"], match["joint"].strip(" \t\n\\,"), match.end()
        if match.start() < position or hint_of(name) == "none":
            continue
        # `${NAME:?message}` and `${NAME:+other}` give the name no value.
        if match["joint"] == ":" and text.startswith(("?", "+"), start):
            continue
        span, is_quoted = _value_at(text, start, text[max(match.start() - 2, 0) : match.start()].rstrip()[-1:] == ";")
        if match["joint"] == ":-" and (brace := text.find("}", *span)) >= 0:
            span = span[0], brace
        value = text[span[0] : span[1]]
        if not is_secret(name, value) or (not is_quoted and _CODE.match(value)):
            continue
        if value[0] == "$" and text[start] != "'":
            continue
        if name.lower() in ("cookie", "authorization") and (lead := _LEAD.match(value)):
            span = span[0] + lead.end(), span[1]
        if _is_meant(match, joint, value, is_quoted, only_random):
            if not is_quoted and span[1] - span[0] >= JUDGED:
                span = (_BARE.match(text, start) or match).span()
            position = span[1]
            yield span


def _value_at(text: str, start: int, in_connection: bool) -> tuple[Span, bool]:
    if quoted := _QUOTED.match(text, start) or (in_connection and _IN_CONNECTION.match(text, start)):
        return quoted.span(quoted.lastgroup or 0), True
    bare = _BARE.match(text, start, start + JUDGED)
    value = bare[0] if bare else ""
    while value and (value[-1] == "." or (value[-1] in _CLOSERS and _CLOSERS[value[-1]] not in value)):
        value = value[:-1]
    return (start, start + (JUDGED if bare and len(bare[0]) == JUDGED and value else len(value))), False


def _is_meant(match: re.Match[str], joint: str, value: str, is_quoted: bool, only_random: bool) -> bool:
    """Whether the text sets the name to this value, and does not merely have one word after the other."""
    text, name, hint = match.string, match["name"], hint_of(match["name"])
    before = text[max(match.start() - 80, 0) : match.start()]
    # In the options of AWS, a client token makes a request safe to repeat.
    if "--from-file" in before[-13:] or (name == "--client-token" and "aws " in before):
        return False
    # An image and its tag, as in `valkey/valkey:9-alpine`.
    if match["joint"] == ":" and not is_quoted and (before.endswith("/") or "@sha256:" in value):
        return False
    if hint == "maybe":
        # A bare `key` belongs to a mapping, a taint or a cache, and a word such as `auth` to a sentence.
        is_bare = name.lower().strip("-") in ("key", "keys") and not before.endswith(("?", "&"))
        return looks_random(value) and (not is_bare or (len(value) >= 20 and not is_words(value) and ":" not in value))
    if before.endswith(("?", "&", "--from-literal=", "--from-literal ")) and joint == "=":
        return True
    is_tight = match["joint"] in ("=", ":-") or "value" in joint
    if match["joint"] == ":" and not is_quoted:
        return looks_random(value) and not before.endswith((":", "/")) and "@" not in value and not is_words(value)
    if looks_like_password(value) and (hint == "password" or not is_words(value) or hint == "token"):
        return hint != "object" or not only_random or looks_random(value)
    if not joint and (_NEXT_WORD.fullmatch(value) or _ASKS.search(before)):
        return False
    if not only_random:
        return is_tight or is_quoted or not joint or hint == "password" or value.isalnum()
    # A bare `secret` is Kubernetes' noun, as in `--secret db` and `secret=db`.
    if name.strip("-").lower() in ("secret", "credentials") or _EXAMPLE.fullmatch(value) or _NOT_SET.search(before):
        return False
    if not is_tight and not is_quoted and joint:
        return is_no_english(value) and bool(_ENDS_THE_LINE.match(text, match.end() + len(value)))
    return is_tight or not joint or joint != ":" or " " not in value or before.endswith('"') or hint == "password"
