"""Leaves out of an address or a text whatever could be a token, which is all that is not made of words."""

import re
from functools import lru_cache

from .masker import mask_text
from .names import hint_of
from .values import MASK

_RUN = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}")
_SYLLABLE = re.compile(r"(?i)^[^aeiouy]{0,3}[aeiouy]")
_RARE = re.compile(r"(?i)[jz]|q(?!u)|(?<!e)x")
_ODD_NUMBER = re.compile(r"\d{5}|\d\D+\d|\d(?![A-Z][a-z]{2})\D")
_NUMERONYM = re.compile(r"(?i)\dxx|k8s|k3s|e2e|b2[bc]|i18n|l10n|log4j|neo4j|^\d(?=[a-z]{2})")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SLOT = r"\{\{[^{}]{0,200}\}\}|\$\{\w+\}|\$\(\w+\)"
_URL = re.compile(rf"(?<![A-Za-z0-9+.-])[A-Za-z][A-Za-z0-9+.-]{{1,30}}://(?:{_SLOT}|[^\s\"'<>`])++")
_PARTS = re.compile(
    r"(?P<scheme>(?:[A-Za-z]+::?)?[A-Za-z][A-Za-z0-9+.-]*://)(?:(?P<user>[^/?#;]*)@)?(?P<host>[^/?#;]*)"
    r"(?P<path>[^?#;]*)(?P<rest>.*)",
    re.DOTALL,
)
_HOST = re.compile(rf"(?:(?:(?:{_SLOT}|[\w.*+-])*+|\[[\da-fA-F:]+\])(?::(?:\d{{1,5}}|{_SLOT}))?(?:,(?!$)|$))+")
_IS_ITS_OWN_KEY = re.compile(r"(?i)hook|(?<![a-z])(?:ping|ntfy|notify|push|heartbeat|snitch|invite|share)(?![a-z])")
# An id that says which page, and lets no one in: a dashboard, a commit, a page of a wiki, a channel, a rota.
_ID = re.compile(
    r"(?:/d(?:-solo)?/[\w-]{1,14}|grafana.*/d(?:-solo)?/[\w-]{1,40}|/(?:blob|tree|commit|src)/[0-9a-f]{7,40}|/pages/\d+"
    r"|/(?:archives|channels|teams?|service-directory|services|schedules|escalation_policies)/[A-Z0-9]{7,11})$"
)
_LONG_LABEL = re.compile(r"(?<![\w-])[A-Za-z0-9]{16,}(?![\w-])")
_PARAMETER = re.compile(r"(?P<joint>[?&;#])(?P<name>[^?&;#=]*)(?:=(?P<value>[^?&;#]*))?")


@lru_cache(maxsize=65536)
def _is_word(run: str) -> bool:
    """One word, or several in camel case with at most one small number among them."""
    if len(run) <= 5 or run.isdigit():
        return len(run) <= 10
    plain = _NUMERONYM.sub("Num", run)
    pieces = _PIECE.findall(plain)
    odd = sum(len(p) < 3 or p.isupper() or not _SYLLABLE.search(p) for p in pieces if not p.isdigit())
    rare = len(_RARE.findall(plain))
    is_chopped = len(pieces) > 2 and (odd > 1 + len(pieces) // 4 or rare > 1 + len(plain) // 20)
    return not is_chopped and not _ODD_NUMBER.search(plain) and all(map(_can_be_spoken, pieces))


def _can_be_spoken(piece: str) -> bool:
    letters = piece.lower()
    vowels, rare = sum(map(letters.count, "aeiouy")), len(_RARE.findall(letters))
    is_balanced = len(letters) < 12 or (vowels >= len(letters) // 4 and rare <= 1)
    return len(letters) <= 6 or (is_balanced and not _UNSPEAKABLE.search(letters))


def is_made_of_words(text: str) -> bool:
    """As `KubeAPIErrorBudgetBurn` and `shop-assets-eu-west-1` are, whatever stands between the words."""
    return not _UUID.search(text) and all(map(_is_word, _RUN.findall(text)))


def split_url(url: str) -> tuple[str, str, str, str, str] | None:
    """Its scheme, user, host, path and the rest. None where a password with a `/` in it could pass for those."""
    parts = _PARTS.fullmatch(url)
    if not parts or not _HOST.fullmatch(parts["host"]):
        return None
    is_doubtful = "@" in parts["path"] + parts["rest"] and (
        parts["user"] or not re.fullmatch(r"[^:]+\.\w+", parts["host"])
    )
    if is_doubtful and "@sha256:" not in parts["path"] and not parts["rest"].startswith(";"):
        return None
    return parts["scheme"], parts["user"] or "", public_host(parts["host"]), parts["path"], parts["rest"]


def public_host(host: str) -> str:
    """Some providers put the key in place of a host's first label. The ids of a cloud's databases are shorter."""
    return _LONG_LABEL.sub(lambda label: label[0] if _is_word(label[0]) else MASK, host)


def is_its_own_key(text: str) -> bool:
    """Whether it tells of an address that lets in whoever knows it, however plain its words are."""
    return bool(_IS_ITS_OWN_KEY.search(text))


def public_url(url: str, name: str = "") -> str:
    """A link for people. It still opens unless it holds the mask, which stands for the rest of a path.

    `name` is published anyway. A runbook's address often has that of its alert, run together in lower case.
    """

    def is_plain(text: str) -> bool:
        return is_made_of_words(re.sub(rf"(?i)%\w\w|{re.escape(name) or '%'}", " ", text))

    if not (parts := split_url(url)):
        scheme, joint, _ = url.partition("://")
        return scheme + joint + MASK if joint else _without_runs(mask_text(url.partition("?")[0]))
    scheme, _, host, path, rest = parts
    kept = ""
    for segment in re.findall(r"/[^/]*", path):
        is_id = _ID.search(host + kept + segment)
        is_key = (
            len(segment) > 1
            and re.search(r"(?i)hooks?\b", host + kept)
            and not (name and name.lower() in segment.lower())
        )
        if is_key or not (is_id or is_plain(segment)):
            return f"{scheme}{host}{kept}/{MASK}"
        kept += segment
    parameters = (each[0] for each in _PARAMETER.finditer(rest) if is_plain(each[0]) and not _is_key(each))
    query = re.sub("^&", "?", "".join(parameters))
    return mask_text(scheme + host + path + query)


def _is_key(parameter: re.Match[str]) -> bool:
    name = parameter["name"]
    return parameter["value"] is not None and (
        hint_of(name) != "none" or name in ("sig", "signature", "code", "k", "t")
    )


def with_public_urls(text: str) -> str:
    def public(found: re.Match[str]) -> str:
        url = found[0].rstrip(".,;:!?)]*_")
        return public_url(url) + found[0][len(url) :]

    return _URL.sub(public, text) if "://" in text else text


def without_tokens(text: str) -> str:
    """For a text that is there to be read, such as a description or the path of a route."""
    pieces, position = [], 0
    text = mask_text(with_public_urls(text))
    for url in _URL.finditer(text):
        pieces += [_without_runs(text[position : url.start()]), url[0]]
        position = url.end()
    return "".join(pieces) + _without_runs(text[position:])


def _without_runs(text: str) -> str:
    def public(word: re.Match[str]) -> str:
        return word[0] if all(len(run) < 8 or _is_word(run) for run in _RUN.findall(word[0])) else MASK

    return re.sub(r"[A-Za-z0-9][A-Za-z0-9+_-]{7,}+", public, _UUID.sub(MASK, text))
