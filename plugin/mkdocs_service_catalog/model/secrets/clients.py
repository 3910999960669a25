"""Secrets among the arguments of programs whose options do not say that they take one."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from .names import hint_of
from .values import Span, is_harmless, is_stand_in, looks_like_password


class _Client(Struct, frozen=True):
    programs: str
    options: tuple[str, ...] = ()
    """Their value is a secret."""
    pairs: tuple[str, ...] = ()
    """Their value is `user:password`."""
    needs: str = ""
    """The subcommand in which the options mean this."""
    joined: bool = False
    """The value follows without a space. An option by itself asks for it."""
    apart: bool = False
    """Long options have one dash too, so `-key` is not `-k` with a value."""
    after: str = ""
    """A pattern for the words that come just before a secret."""


_CLIENTS = (
    _Client("curl", pairs=("-u", "-U", "--user", "--proxy-user")),
    _Client("http https xh", pairs=("-a", "--auth")),
    _Client("etcdctl", pairs=("--user",), after=r"user add"),
    _Client("ab", pairs=("-A", "-P")),
    _Client("smbclient rpcclient lftp", pairs=("-U", "--user", "-u")),
    _Client("mysql mysqldump mysqladmin mysqlcheck mysqlimport mysqlshow mysqlsh mysqlbinlog", ("-p",), joined=True),
    _Client("mariadb mariadb-dump mariadb-admin mariadb-check mariadb-backup 7z 7za unrar", ("-p",), joined=True),
    _Client(
        "redis-cli valkey-cli keydb-cli redis-benchmark",
        ("-a",),
        after=r"(?i:auth(?: [a-z_-]+)?|set (?:requirepass|masterauth))",
    ),
    _Client("mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop", ("-p",)),
    _Client("cqlsh cypher-shell rabbitmqadmin couchbase-cli sshpass beeline", ("-p",)),
    _Client("sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool zip unzip", ("-P",)),
    _Client("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", ("-w",)),
    _Client("docker podman nerdctl buildah skopeo helm oras crane cosign oc az cf", ("-p",), needs="login"),
    _Client("influx", ("-t",), apart=True),
    _Client("snmpwalk snmpget snmpbulkwalk snmpset", ("-c", "-A", "-X")),
    _Client("ssh-keygen", ("-N", "-P")),
    _Client("openssl", ("-k",), ("-pass", "-passin", "-passout", "-password"), apart=True),
    _Client("gh", ("-b", "--body"), needs="secret"),
    _Client("rabbitmqctl", after=r"(?:add_user|change_password|authenticate_user) \S+"),
    _Client("htpasswd", after=r"-\w*(?:n\w*b|b\w*n)\w*(?: -\S+)* \S+|-(?!\w*n)\w*b\w*(?: -\S+)* \S+ \S+"),
    _Client("vault bao", after=r"login|operator unseal|token (?:revoke|lookup|renew)"),
    _Client("mc", after=r"(?:alias set|host add) \S+ \S+ \S+|user add \S+ \S+"),
    _Client("grafana-cli grafana", after=r"reset-admin-password"),
    _Client("aws npm yarn pulumi", after=r"set(?: --secret)? (?P<name>\S+)"),
    _Client("sqlplus expdp impdp"),
)
_BY_PROGRAM = {program: client for client in _CLIENTS for program in client.programs.split()}
_PROGRAM = re.compile(r"(?:(?<![\w./:=@$-])|(?<=bin/))([a-z7][\w-]*+)(?=[ \t])")
_WORD = re.compile(r"(?:[ \t]|\\\r?\n)++((?:'[^'\n]*+'|\"(?:[^\"\\\n]|\\.)*+\"|\\\S|[^\s|;&`'\"\\)])++)|")
_TO_SPACES = bytes.maketrans(b"/'\"`(|;&", b" " * 8)
# `mysql` is also a container, a user or a host, after which comes another program with options of its own.
_TAKES_A_NAME = re.compile(r"(?<!\S)(?:-[cnulhog]|-it|-ti|--[a-z-]+|-user|-name|logs|port-forward|patch \w+) +$")
_RUNS_IN = re.compile(r"\b(?:exec|ssh|run|chown)(?: -\w+)* +$")
_OTHER_PROGRAM = re.compile(r"mkdir|ps|cp|ls|ss|netstat|top|tar|install|rsync|ssh|scp|sh|bash|lsof|strace|find|nc|sudo")
_NO_PASSWORD = re.compile(r"\d+:\d.*|[{\[].*")
_SHORT_FLAGS = re.compile(r"-[sSLfkiIv]+(?=[uU])")
_ORACLE_LOGIN = re.compile(r"\w+/([^\s@/]+)(?:@.*)?")
_ACL_PASSWORD = re.compile(r"(?:['\"]|\\)>([^\s'\"]{4,})['\"]?")
_PAIR = re.compile(r"(?!env:|file:|fd:)[^\s:%]*+[:%]")


def client_arguments(text: str) -> Iterator[Span]:
    if _BY_PROGRAM.keys().isdisjoint(text.encode(errors="replace").translate(_TO_SPACES).decode().split()):
        return
    # A program's name among its own arguments starts no second call, so no line is read over and over.
    read: set[tuple[str, int]] = set()
    for call in _PROGRAM.finditer(text):
        program, client = call[1], _BY_PROGRAM.get(call[1])
        if not client or (program, call.end()) in read:
            continue
        first = [word for word, _ in islice(_words(text, call.end()), 8)]
        if not first or (client.needs and client.needs not in first[:3]):
            continue
        if _is_run(text[max(call.start() - 40, 0) : call.start()], first):
            words = list(_own(program, _words(text, call.end())))
            read.update((program, start + len(word)) for word, start in words)
            yield from _in_call(program, client, words)


def _words(text: str, position: int) -> Iterator[tuple[str, int]]:
    while (match := _WORD.match(text, position)) and match[1] and match[1][0] != "#":
        yield match[1], match.start(1)
        position = match.end()


def _own(program: str, words: Iterator[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Stops where another command begins: `sshpass -p secret ssh -p 22`."""
    previous = ""
    for word, start in words:
        if word == "--" or (program == "sshpass" and word[0] != "-" and previous not in ("-p", "-f")):
            return
        yield word, start
        previous = word


def _is_run(before: str, words: list[str]) -> bool:
    if "--" in words and _RUNS_IN.search(before):
        return False
    if _TAKES_A_NAME.search(before):
        return False
    return words[0][0] == "-" or not (_RUNS_IN.search(before) or _OTHER_PROGRAM.fullmatch(words[0]))


def _in_call(program: str, client: _Client, words: list[tuple[str, int]]) -> Iterator[Span]:
    plain = [word for word, _ in words]
    sets_user = "setuser" in map(str.lower, plain)
    for index, (word, start) in enumerate(words):
        if sets_user and (rule := _ACL_PASSWORD.fullmatch(word)):
            yield from _secret(rule[1], start + rule.start(1))
            continue
        if program in ("sqlplus", "expdp", "impdp") and (login := _ORACLE_LOGIN.fullmatch(word)):
            yield from _secret(login[1], start + login.start(1))
        if word[0] != "-":
            if client.after and _follows(client, plain, index):
                yield from _secret(word, start)
            continue
        flags = _SHORT_FLAGS.match(word) if program == "curl" else None
        size = flags.end() + 1 if flags else 2
        option = "-" + word[size - 1] if flags else word.partition("=")[0]
        if option in client.options + client.pairs and not flags:
            size = len(option) + (len(option) > 2 and option != word)
        elif client.apart:
            continue
        elif not flags:
            option = word[:2]
        value, at = word[size:], start + size
        if not value and not client.joined and index + 1 < len(words) and plain[index + 1][0] not in "-<>":
            value, at = words[index + 1]
        if option in client.options and value:
            yield from _secret(value, at)
        elif option in client.pairs:
            yield from _secret(value, at, is_pair=True)


def _follows(client: _Client, words: list[str], index: int) -> bool:
    """Words without an option are as likely a sentence, so these must look the part."""
    value = words[index].strip("\"'")
    if is_harmless(value) or "=" in value.rstrip("=") or not (looks_like_password(value) or value != words[index]):
        return False
    earlier = " ".join(word[:80] for word in words[max(index - 6, 0) : index])
    match = re.search(rf"(?:^| )(?:{client.after})$", earlier)
    return bool(match and ("name" not in match.groupdict() or hint_of(match["name"]) in ("password", "token")))


def _secret(word: str, start: int, *, is_pair: bool = False) -> Iterator[Span]:
    quote = word[0] if word[:1] in ("'", '"') and word[-1] == word[0] else ""
    if quote:
        word, start = word[1:-1], start + 1
    if is_pair:
        if user := _PAIR.match(word):
            yield from _secret(quote + word[user.end() :] + quote, start + user.end() - len(quote))
    elif not (is_stand_in(word) or _NO_PASSWORD.fullmatch(word) or (word[0] in "$<" and quote != "'")):
        yield start, start + len(word)
