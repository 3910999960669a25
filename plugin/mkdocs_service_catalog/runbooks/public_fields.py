"""The fields of a command that stand where a name goes. Only their values may be kept in the notes and in storage.

No list of the places where a secret goes can be complete, so this lists those where none does.
"""

import re
from collections.abc import Iterator, Sequence

from .fields import Field
from .shell import Script, Word


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NAMING_OPTIONS = _set(
    "--namespace --context --kube-context --cluster --cluster-name --container --name --host --port --region "
    "--replicas --revision --to-revision --version --tail --since --timeout --topic --group --partition --queue "
    "--bootstrap-server --dbname --database --username --selector --field-selector --image --target --unit"
)
"""These mean the same to every program."""
_MANAGERS = _set(
    "kubectl oc helm flux argocd velero cmctl istioctl docker docker-compose podman nerdctl crictl systemctl"
)
_VERBS = _set(
    "get describe log logs events top wait status history inspect list diff trace tree delete rm create edit patch "
    "label annotate scale rollout rollback image cordon uncordon drain taint exec rsh debug attach cp port-forward "
    "reconcile suspend resume sync upgrade uninstall start stop restart reload kill renew promote backup restore"
)
"""After one of these, a manager's operands are names."""
_ENTERS = _set("exec rsh debug")
_MANAGER_OPTIONS = _set("-n -c -l -o")
_SWITCHES = _set("-f -i -t -it -ti -A -w --follow --previous --force --all --watch --ignore-daemonsets --with-source")
_CLIENTS = _set("psql pg_dump pg_isready mysql mariadb mysqldump redis-cli valkey-cli mongosh journalctl")
_CLIENT_OPTIONS = _set("-h -d -U -u -n")
_TAKES_A_DATABASE = _set("psql pg_dump mysql mariadb mysqldump")
_TAKES_ONLY_NAMES = _set("dig nslookup host ping traceroute nc df du ls cd stat cat head tail lsof kill stern")
_FILTERS = _set("grep egrep jq awk")
_KIND = re.compile(r"(?i)\$?(?:\w+[-_ ])?(?:namespace|pod|container|node|deployment|service|host)(?:[-_ ]?name)?")
_PLAIN = re.compile(r"(?:[\w./:+-]|<[^<>]*>|\$\{?\w+\}?)*")
_BEFORE_A_HOST = re.compile(rb"://(?:(?:[\w.-]|<[^<>]*>)*:?)\Z")
_AFTER_A_HOST = re.compile(rb"(?:[\w.:-]|<[^<>]*>|\$\{?\w+\}?)*+(?![^\s/'\"])(?!\S*@)")
_ASSIGNED = re.compile(rb"(?<![^\s;&(])(\w+)=['\"]?\Z")


def public_fields(script: Script, fields: Sequence[Field]) -> set[Field]:
    if not script.is_whole:
        return set()
    calls = script.calls
    names = [word for call in calls for word in _names(call.words)]
    # What is only printed goes nowhere.
    if len(calls) == 1 and calls[0].program == "echo" and not calls[0].redirects and b"$(" not in script.source:
        names += calls[0].words
    filters = [word for call in calls if call.program in _FILTERS for word in call.words]

    def is_public(field: Field) -> bool:
        def is_in(words: list[Word]) -> bool:
            return any(word.start <= field.start < word.end for word in words)

        before = script.source[max(field.start - 200, 0) : field.start]
        variable = _ASSIGNED.search(before)
        return bool(
            is_in(names)
            or (is_in(filters) and _KIND.fullmatch(field.name))
            or (variable and _KIND.fullmatch(variable[1].decode()))
            or (_BEFORE_A_HOST.search(before) and _AFTER_A_HOST.match(script.source, field.end))
        )

    return set(filter(is_public, fields))


def _names(words: list[Word]) -> Iterator[Word]:
    """The words of a call that are known to name something."""
    program = words[0].text.rpartition("/")[2]
    is_manager = program in _MANAGERS or program.startswith("kubectl-")
    options = _MANAGER_OPTIONS if is_manager else _CLIENT_OPTIONS if program in _CLIENTS else frozenset()
    operands: list[str] = []
    waiting = ""
    for index, word in enumerate(words[1:], 1):
        option, waiting = waiting, ""
        if word.text == "--" or _starts_a_command(program, operands, option, word):
            inner = words[index + (word.text == "--") :]
            yield from _names(inner) if inner else ()
            return
        value = word.text
        if value.startswith("-"):
            option, sign, value = value.partition("=")
            if not sign:
                is_whole = program in _TAKES_ONLY_NAMES or (is_manager and option in _SWITCHES) or "<" in option
                waiting = "" if is_whole else option
                continue
        if option:
            is_name = option in _NAMING_OPTIONS or option in options
        else:
            is_name = _takes_a_name(program, is_manager, operands)
            operands.append(value)
        # A selector and `set image` pair two names. Any other pair is a setting.
        if option in ("-l", "--selector", "--field-selector") or (not option and operands[:2] == ["set", "image"]):
            value = re.sub("[=,]", "", value)
        if is_name and _PLAIN.fullmatch(value):
            yield word


def _starts_a_command(program: str, operands: list[str], option: str, word: Word) -> bool:
    if option or word.text.startswith("-"):
        return False
    if program == "ssh":
        return bool(operands)
    return program in ("sudo", "watch") or not _ENTERS.isdisjoint(operands[:-1])


def _takes_a_name(program: str, is_manager: bool, earlier: list[str]) -> bool:
    if is_manager:
        # `docker create` and `docker service create` end in a command, and a token's name is half of it.
        is_other = "token" in earlier or ("create" in earlier and program not in ("kubectl", "oc", "flux", "velero"))
        return not _VERBS.isdisjoint(earlier[:2]) and not is_other
    return program in _TAKES_ONLY_NAMES or (not earlier and (program == "ssh" or program in _TAKES_A_DATABASE))
