"""The risk of an HTTP request that sends nothing but its address.

Many servers act on a GET, so only the addresses in `data/network.yaml` are reads.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote_plus

from msgspec.structs import replace

from ...model.insights import Risk
from ..shell import Word
from .arguments import Arguments
from .rules import data

CLIENTS = frozenset({"curl", "wget", "httpie", "kubernetes", "github", "azure"})
"""The values of a rule's `language` that this module reads."""

_OPEN = "§"
"""Stands for what the shell or the reader fills in."""
_FILLED_IN = re.compile(r"\$\w+|\$\{[\w?: ]*\}|\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|<[^<>]+>")
_ADDRESS = re.compile(
    r"(?:https?://)?(?:[^/?#@\s{}]*@)?(?P<host>[\w.:§-]*|\[[\da-f:]+\](?::[\d§]+)?)"
    r"(?P<path>/[\w/.,:*%§+=@-]*)?(?:\?(?P<query>[^#]*))?"
)
_LEAVES_ITS_PATH = re.compile(r"\.\.|%(?!2[Ff](?:/|$))")
_PROXIED = re.compile(r"/api/v1/(?:namespaces/[^/?]+/)?(?:pods|services|nodes)/[^/?]+/proxy(?=[/?]|$)")
_OWN_API = {
    "kubernetes": re.compile(
        r"/(?:apis?|openapi)(?:/(?!(?:proxy|exec|attach|portforward)\b)[\w.:§-]*)*(?<!§)(?:\?[^#]*)?"
    ),
    "github": re.compile(r"(?:https://api\.github\.com)?/?[a-z][\w-]*(?:[/?].*)?"),
    "azure": re.compile(r"(?:https://(?:management\.azure|graph\.microsoft)\.com)?/[^/].*"),
}
"""These promise that a GET changes nothing."""
_METHODS: dict[str, Risk] = {
    **dict.fromkeys(("GET", "HEAD", "OPTIONS"), "read"),
    **dict.fromkeys(("POST", "PUT", "PATCH", "PURGE"), "change"),
    "DELETE": "destructive",
}
_ITEM = re.compile(r"==|:=|[=@:]")
_NOT_A_SERVER = r"(?!(?:https?://)?[\w.-]+(?::\d+)?/?$).*"
_NOT_A_NAME = r"(?![\w:-]+(?:\.[\w:-]+)*$).*"
_NOT_ONE_VALUE = r".*[&#;].*"


class _Harmless(NamedTuple):
    paths: re.Pattern[str]
    parameters: re.Pattern[str]


def risks_of_request(arguments: Arguments, *, has_input: bool) -> Iterator[Risk]:
    language = arguments.rule.language
    names = {option.name for option in arguments.options}
    if language == "curl" and _data(arguments) and not names & {"-G", "--get"}:
        # Search engines take a query as the body of a GET.
        yield "unknown" if any(str(o) in ("-X=GET", "--request=GET") for o in arguments.options) else "change"
    elif language == "wget" and not names & {"-O", "--output-document", "--spider"}:
        yield "change"
    elif language == "httpie":
        yield from _risks_of_httpie(arguments.operands, has_input)
    parameters = [_with_gaps(word) for word in _data(arguments)]
    for word in _addresses(arguments):
        address = _with_gaps(word)
        if language == "kubernetes" and (proxied := _PROXIED.match(address)):
            address = f"pod{address[proxied.end() :]}"
        elif (
            language in _OWN_API
            and _OWN_API[language].fullmatch(address)
            and not _LEAVES_ITS_PATH.search(address.partition("?")[0])
        ):
            continue
        yield "read" if _is_harmless(address, parameters) else "unknown"


def redirecting_values(arguments: Arguments, mark: str) -> Iterator[str]:
    """Expressions for the values of a field that would make it another request than the one that was judged."""
    for word in _addresses(arguments):
        for before in (word.text[: found.start()] for found in re.finditer(re.escape(mark), word.text)):
            if "?" in before:
                yield _NOT_ONE_VALUE
            elif arguments.rule.language != "github":
                yield _NOT_A_NAME if before else _NOT_A_SERVER
        if arguments.rule.language == "kubernetes" and mark in word.text:
            yield "proxy|exec|attach|portforward"
    if any(
        o.value and mark in o.value.text and o.value in _data(arguments)
        for o in arguments.options
        if o.name != "--data-urlencode"
    ):
        yield _NOT_ONE_VALUE


def _addresses(arguments: Arguments) -> list[Word]:
    given = [o.value for o in arguments.options if o.name in arguments.rule.code and o.value]
    match arguments.rule.language:
        case "kubernetes" | "azure":
            return given
        case "httpie":
            return _without_method(arguments.operands)[:1]
    return [*given, *arguments.operands]


def _data(arguments: Arguments) -> list[Word]:
    """What may be added to the address as its query."""
    if arguments.rule.language == "httpie":
        items = _without_method(arguments.operands)[1:]
        return [replace(item, text=item.text.replace("==", "=", 1)) for item in items if _separator(item) == "=="]
    sent = (o for o in arguments.options if o.name == "-d" or o.name.startswith("--data"))
    return [option.value for option in sent if option.value]


def _without_method(operands: list[Word]) -> list[Word]:
    return operands[1:] if len(operands) > 1 and operands[0].text.upper() in _METHODS else operands


def _separator(item: Word) -> str:
    found = _ITEM.search(item.text)
    return found[0] if found else ""


def _risks_of_httpie(operands: list[Word], has_input: bool) -> Iterator[Risk]:
    """It sends a POST as soon as it has a body, from its items or from a pipe."""
    rest = _without_method(operands)
    if len(rest) < len(operands):
        yield _METHODS[operands[0].text.upper()]
    if has_input:
        yield "change"
    for item in rest[1:]:
        if _separator(item) in ("=", ":=", "@"):
            yield "change"
        elif _separator(item) != "==" and not re.match(
            r"(?i:accept|authorization|host|x-api-key|x-scope-orgid):", item.text
        ):
            yield "unknown"


def _with_gaps(word: Word) -> str:
    return word.text if word.is_literal else _FILLED_IN.sub(_OPEN, word.text)


def _is_harmless(address: str, added: list[str]) -> bool:
    parts = _ADDRESS.fullmatch(address)
    if not parts:
        return False
    path = (parts["path"] or "").removesuffix("/")
    if _LEAVES_ITS_PATH.search(path) or _pattern("acting_hosts").search(parts["host"]):
        return False
    pairs = [pair for text in (parts["query"] or "", *added) for pair in re.split("[&;]", text) if pair]
    if not path:
        # What is filled in at the end may hold a whole path, unless it is a port.
        return not pairs and not re.search(f"(?<!:){_OPEN}$", parts["host"])
    if _pattern("acting_words").search(" ".join([path, *map(unquote_plus, pairs)])):
        return False
    return any(each.paths.fullmatch(path) and all(map(each.parameters.fullmatch, pairs)) for each in _harmless())


@cache
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(_any_of(data("network")["requests"][key]), re.IGNORECASE)


@cache
def _harmless() -> list[_Harmless]:
    written = data("network")["requests"]
    return [
        _Harmless(
            re.compile(_any_of(written["mounts"]) + _any_of(each["paths"]).replace("NAME", "[^/]+")),
            re.compile(_any_of(each.get("parameters", "")) + "(?:=.*)?", re.DOTALL),
        )
        for each in written["harmless"]
    ]


def _any_of(expressions: str) -> str:
    return f"(?:{'|'.join(expressions.split()) or '(?!)'})"
