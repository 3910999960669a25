"""The risk of code that a command is given: SQL as PostgreSQL and MySQL read it, MongoDB's shell, sed and awk."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...model.insights import Risk
from .rules import ORDER, risk_of_file, words, worst

_SQL_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?\*/|'(?:''|[^'])*+'|"[^"]*+"|\\[^\s;\\]*+[^\n;\\]*+|<[A-Za-z][\w-]*>|\w+|\S""", re.DOTALL
)
_DIALECTS_DIFFER = re.compile(r"\\['\"]|/\*M?!|--[^\s-]|\$\(|`|/\*(?:(?!\*/).)*?/\*", re.DOTALL)
_DROPS_LOGS = (["reset", "master"], ["reset", "binary"])
_DESCRIBES = re.compile(r"\\(?:d[A-Za-z]*|l|list|x|z|q|t|a|G|c|connect|conninfo|timing|pset|sf|sv|echo)\+?(?:\s.*)?")

_MONGO_CALL = re.compile(r"([\w$]*)\s*\(|(\$out|\$merge)\b")
_MONGO_SHOWS = re.compile(r"\s*show \w+\s*")
_HIDES_A_CALL = re.compile(r"[`\\=]|/\*|//|\$(?![a-z])")

_SED_ADDRESS = r"(?:\d+(?:~\d+)?|\$|[+~]\d+|/(?:\\.|[^/\\\n])*+/I?)"
_SED = re.compile(
    rf"""[\s;]*+(?:{_SED_ADDRESS}(?:\s*,\s*{_SED_ADDRESS})?)?[ !]*+(?:
        [sy](?P<mark>[^\w\s\\])(?:(?:\\.|(?!(?P=mark))[^\\\n])*+(?P=mark)){{2}}[gpiImM\d]*+
        | [{{}}pPdDnNgGhHxlz=] | [qQ]\d* | [:btT][ ]*\w* | [aic][ \\][^\n]* | [wW][ ]*(?P<file>[^\n]+)
    )""",
    re.VERBOSE,
)
_AWK_TEXT = re.compile(r'"(?:\\.|[^"\\\n])*+"|(?:^|(?<=[~(,!{};&|]))\s*/(?:\\.|[^/\\\n])++/|#[^\n]*')


def risk_of_sql(code: str) -> Risk:
    risks: list[Risk] = ["unknown" if _DIALECTS_DIFFER.search(code) else "read"]
    statements: list[list[str]] = [[]]
    for token in _SQL_TOKEN.findall(code.replace("pg_catalog.", "")):
        if token.startswith("\\"):
            risks.append("read" if _DESCRIBES.fullmatch(token) and "$" not in token else "unknown")
            if token.startswith(("\\g", "\\G")):
                statements.append([])
        elif token == ";":
            statements.append([])
        elif not token.startswith(("--", "/*")):
            statements[-1].append(token.lower())
    return worst(*risks, *(risk for tokens in statements if tokens for risk in _risks_of_statement(tokens)))


def _risks_of_statement(tokens: list[str]) -> Iterator[Risk]:
    verb = next((token for token in tokens if token != "("), "")
    if verb in words("sql", "destructive") or (verb == "alter" and "drop" in tokens) or tokens[:2] in _DROPS_LOGS:
        yield "destructive"
    elif verb in words("sql", "change") or (verb in ("commit", "rollback") and "prepared" in tokens):
        yield "change"
    elif verb == "set":
        if {"global", "persist", "persist_only", "password"} & set(tokens):
            yield "change"
        yield "read" if tokens[1:2] and tokens[1] in words("sql", "settings") and "@" not in tokens else "unknown"
    elif verb not in words("sql", "read"):
        yield "unknown"
    # Of these, only EXPLAIN ANALYZE runs the statement that it names.
    only_names = verb == "show" or (verb == "explain" and not {"analyze", "analyse"} & set(tokens))
    for before, (token, after) in zip(["", *tokens], pairwise([*tokens, ""]), strict=False):
        if token in ("$", "'", '"', "#") or (token == ":" and ":" not in (before, after)):
            yield "unknown"
        if token in ("drop", "truncate", "alter") or (token in ("system", "source") and verb == "use"):
            yield "unknown"
        elif only_names:
            continue
        elif token == "delete":
            yield "destructive"
        elif token in ("update", "share") and before in ("for", "key"):
            yield "unknown"
        elif token in ("insert", "update", "merge", "into", "create"):
            yield "change"
        elif token in ("execute", "refresh", "lock") or (token, after) == ("next", "value"):
            yield "unknown"
        elif before == "." and after != "(" and (risk := _risk_of_call(token, before)) in ("change", "destructive"):
            # `orders.nextval` and `(pid).pg_cancel_backend` are calls too.
            yield risk
        elif after == "(" and (token[0].isalnum() or token[0] in '_"' or token[-1] == ">" != token):
            yield _risk_of_call(token, before)


def _risk_of_call(name: str, before: str) -> Risk:
    if name in words("sql", "destructive_functions"):
        return "destructive"
    if name in words("sql", "change_functions"):
        return "change"
    if before == ".":
        # A schema's own function may have a harmless one's name.
        return "unknown"
    is_known = name in words("sql", "read_functions") or name in words("sql", "keywords")
    return "read" if is_known or before == "as" else "unknown"


def risk_of_mongo(code: str) -> Risk:
    if _MONGO_SHOWS.fullmatch(code):
        return "read"
    risks = [_risk_of_method(call or stage) for call, stage in _MONGO_CALL.findall(code)]
    return worst(*risks, "read" if risks and not _HIDES_A_CALL.search(code) else "unknown")


def _risk_of_method(name: str) -> Risk:
    listed = (risk for risk in ORDER if risk != "unknown" and name in words("databases", f"mongo_{risk}"))
    return next(listed, "unknown")


def risk_of_sed(code: str) -> Risk:
    risk: Risk = "read"
    position, code = 0, code.rstrip("; \n")
    while position < len(code):
        command = _SED.match(code, position)
        if not command:
            return worst(risk, "unknown")
        if command["file"]:
            risk = worst(risk, risk_of_file(command["file"]))
        position = command.end()
    return risk


def risk_of_awk(code: str) -> Risk:
    bare = _AWK_TEXT.sub('""', code).replace("\\\n", " ")
    if re.search(r'\bprintf?\b[^;{}\n]*>\s*"', bare):
        return "change"
    is_doubtful = "system" in code or re.search(r"@|(?<!\|)\|(?!\|)|\bprintf?\b(?:,\s*|[^;{}\n])*>|\bgetline\b", bare)
    return "unknown" if is_doubtful else "read"


def awk_strings(code: str, after: str) -> list[str]:
    """The strings that follow a word such as `system`: each is the start of what awk puts together there."""
    return re.findall(rf'\b{after}[\s(]*"((?:\\.|[^"\\\n])*+)"', code)
