"""Secrets that their own form gives away: vendors' tokens, and credentials in URLs, headers and SQL."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .values import Span, is_harmless, is_stand_in, is_words, looks_like_password, looks_random

_TOKEN = re.compile(
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|xox[abeprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}\b"
    r"|[sr]k_(?:live|test)_\w{10,}|AIza[\w-]{35}|hv[sbr]\.[\w-]{20,}|AGE-SECRET-KEY-1\w{20,}"
    r"|gl(?:pat|rt|dt|ptt|cbt)-[\w-]{20,}"
    r"|(?<![\w-])(?:sk-(?=[\w-]{0,200}[A-Z0-9]{2})[\w-]{20,}|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*"
    r"|(?:npm|hf|whsec|gsk|shpat|shpss|do[opr]_v1|lin_api|sntry[su])_(?=[a-z]{0,30}[A-Z\d])[A-Za-z0-9]{24,}"
    r"|(?:glsa_|glc_|dckr_pat_|pypi-AgE|xapp-\d-|GOCSPX-|ya29\.|tskey-[a-z]{3,6}-|PMAK-|NRAK-|ATATT3|dp\.(?:pt|st)\.)"
    r"[\w-]{20,}|dapi[a-f0-9]{32}|SG\.[\w-]{16,32}\.[\w-]{16,}|\$(?:2[aby]\$\d\d|apr1|argon2id?)\$[\w./$=,+]{20,})"
    r"|-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----.{20,}?(?:-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----|\Z)"
    r"|LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[\w+/=]+",
    re.DOTALL,
)
_SHORTEST_TOKEN = 15
_token_in = lru_cache(maxsize=4096)(_TOKEN.search)
_IN_URL = re.compile(
    # A user's name may be an address. An image's digest follows a tag, as a host follows a password.
    r"://(?:\$\{[^\s{}]{1,99}+\}|[^\s/:'\"`]){0,200}+:(?!\d+(?:[/?#,]|$))(?P<password>[^\s'\"`]{1,200})"
    r"@(?!sha\d+:)(?=[\w\[$<{/])"
    r"|://(?P<token>[A-Za-z0-9_-]{12,}+)@"
    r"|://hooks\.slack\.com/(?:services|workflows|triggers)/(?P<slack>[\w/]{16,})"
    r"|://discord(?:app)?\.com/api/webhooks/(?P<discord>[\w/-]{16,})"
    r"|://[\w.-]{1,60}\.office\.com/webhook(?:b2)?/(?P<teams>[\w/@-]{16,})"
    r"|://api\.telegram\.org/bot(?P<telegram>\d+:[\w-]{16,})"
    r"|://events(?:\.eu)?\.pagerduty\.com/(?:integration|x-ere)/(?P<pagerduty>\w{20,})"
    r"|://hc-ping\.com/(?P<ping>[\w-]{20,})"
)
_NEXT_URL = re.compile(r"@[^@]*?(?:[,;]\w+://|/[^@]*[?])")
_DSN = re.compile(
    r"(?<![\w.:/-])[\w.-]++:(?!//)(?P<go>[^\s'\"]{1,200})@(?:tcp|unix)\("
    r"|oracle:\w+:[\w$#]++/(?P<oracle>[^\s@]{1,200})@"
)
_HEADER = re.compile(
    r"(?i)(?:authorization[\"']?\s?[:=]\s{0,3}[\"']?(?:[a-z][\w-]{1,15}(?: |%20))|\bbearer |\bbasic (?=\S{12}))"
    r"(?P<value>[\w.~+/=:|-]++)(?![\"]\w)"
)
_QUOTED = (
    r"(?:\\?\"(?P<double>[^\"\\\n]{1,200})\\?\""
    r"|(?:'\\'|'\"'\"|'|\\|N)?'(?P<single>(?:[^'\n]|''(?=\w)){1,200}?)\\?'(?!'\w))"
)
_SQL = re.compile(
    rf"(?i)(?:\b(?:(?:create|alter) (?:user|role|login)\s[^;'\n]{{0,120}}?|with |encrypted |login )password\s+"
    rf"|identified (?:with \w+ )?(?:by|as)\s+(?:password )?|set password for \S{{1,80}} ?= ?|password\("
    rf"|\.(?:auth|changeUserPassword)\([\"'\\\w.@-]{{3,80}}, ?){_QUOTED}"
    rf"|\bidentified by (?!password|random)(?P<bare>[\w$#]++)"
)
_SENT = re.compile(
    r"(?i)(?:-H|--header)[ =][\"'](?:x-honeycomb-team|x-[\w-]{0,40}(?:session|signature)): ?(?P<header>[\w+/=.-]++)"
    r"|(?:(?: -b|--cookie) [\"']?|cookie: ?|; )[\w.-]{0,40}(?:sess(?:ion)?_?(?:id)?|sid)=(?P<cookie>[\w%+/=.:-]++)"
)
_CRYPTIC_QUERY = re.compile(r"(?i)[?&](?:sig|signature|x-(?:amz|goog)-signature|code)=(?P<value>[^\s&\"'`)]+)")
_ELEMENT = re.compile(r"(?i)<(password|secret|token|api_?key)>(?P<value>[^<\n]{1,200})</\1>")
_PIPED = re.compile(
    r"(?:echo|printf)(?: -n| '%s')? (?:'(?P<single>[^'\n]{1,200})'|\"(?P<double>[^\"\n]{1,200})\""
    r"|(?P<bare>[^\s'\"|]{1,200}))"
    r" ?\|[^|;&\n]{0,200}?(?:--password-stdin|chpasswd|--with-token|passwd --stdin|sudo -S)"
)


def _has_token(text: str) -> bool:
    """The pattern is slow, so it reads only the words that are long enough."""
    return any(map(_token_in, [word for word in text.split() if len(word) >= _SHORTEST_TOKEN]))


def known_formats(text: str, lower: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text or _has_token(text):
        yield from (match.span() for match in _TOKEN.finditer(text))
    if "://" in text:
        yield from _in_urls(text)
        yield from (match.span("value") for match in _CRYPTIC_QUERY.finditer(text) if _is_signature(match))
    if "@tcp(" in text or "@unix(" in text or "oracle:" in text:
        yield from _found(_DSN, text)
    if "authorization" in lower or "bearer " in lower or "basic " in lower:
        yield from (_unpunctuated(match) for match in _HEADER.finditer(text) if _is_credential(match))
    if "password" in lower or "identified " in lower or ".auth(" in lower:
        for match in _SQL.finditer(text):
            group = match.lastgroup or 0
            if not is_stand_in(match[group]) and (group != "bare" or looks_like_password(match[group])):
                yield match.span(group)
    if "-h " in lower or "--header" in lower or "cookie" in lower or " -b " in text:
        yield from (match.span(match.lastgroup or 0) for match in _SENT.finditer(text) if _is_random(match))
    if "</" in text:
        yield from _found(_ELEMENT, text)
    if "|" in text and ("echo" in text or "printf" in text):
        for start, end in _found(_PIPED, text):
            is_pair = "chpasswd" in text[end : end + 30]
            yield start + (text[start:end].find(":") + 1 if is_pair else 0), end


def _found(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    for match in pattern.finditer(text):
        group = match.lastgroup or 0
        if not is_stand_in(match[group]):
            yield match.span(group)


def _in_urls(text: str) -> Iterator[Span]:
    position = 0
    while match := _IN_URL.search(text, position):
        start, position = match.span(match.lastgroup or 0)
        # A password may hold an @, but not the next URL of a list, or a query.
        if match["password"] and (following := _NEXT_URL.search(text, start, position)):
            position = following.start()
        is_user = match["token"] and is_words(match["token"])
        if not is_user and not is_stand_in(text[start:position]):
            yield start, position


def _is_random(match: re.Match[str]) -> bool:
    return looks_random(match[match.lastgroup or 0])


def _is_signature(match: re.Match[str]) -> bool:
    if match[0][1:5].lower() == "code":
        return len(match["value"]) >= 20 and looks_random(match["value"])
    return len(match["value"]) >= 8 and not is_harmless(match["value"])


def _is_credential(match: re.Match[str]) -> bool:
    value = match["value"].rstrip(".:")
    if match[0][0] in "bB":
        return looks_random(value)
    is_quoted = match.string[match.end() : match.end() + 1] in ("'", '"')
    is_sent = is_quoted and not value.isupper() and not is_harmless(value) and value not in ("token", "key")
    return not value.startswith("Credential=") and (is_sent or looks_like_password(value))


def _unpunctuated(match: re.Match[str]) -> Span:
    return match.start("value"), match.start("value") + len(match["value"].rstrip(".:"))
