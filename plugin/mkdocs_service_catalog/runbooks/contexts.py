"""Where a command takes a kube context, and where it would reach a cluster without one."""

import re
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct, field

from .shell import Call, Script, Word

_FLAGS = {"kubectl": "--context", "flux": "--context", "helm": "--kube-context"}
_OTHER_CLIENTS = frozenset(
    "k oc k9s stern kubectx kubens istioctl argocd cmctl velero linkerd cilium hubble helmfile kubeseal argo kapp "
    "skaffold tkn kn kamel kail ktop kops kyverno kbcli kargo microk8s minikube k3s k0s vcluster crossplane popeye "
    "sonobuoy telepresence mirrord tilt devspace okteto werf tk timoni gitops pgo odo rancher kanister tetra".split()
)
# There are too many clients to list, but most are named alike. `kubectl-cnpg` is a plugin run by its own name.
_NAMED_LIKE_A_CLIENT = re.compile(r"(?:kube|helm|flux|argocd-|oc-)[\w.-]*|[\w-]*(?:k8s[\w-]*|ctl)")
_NO_CLIENTS = frozenset(
    "kubeconform kubeval kube-linter kube-score kubelet kubebuilder helm-docs systemctl journalctl sysctl timedatectl "
    "hostnamectl resolvectl networkctl loginctl coredumpctl launchctl auditctl apachectl apache2ctl supervisorctl "
    "pg_ctl rabbitmqctl etcdctl crictl nerdctl smartctl brctl".split()
)
_COMMAND_START = re.compile(r"(?:^|[;&|(\n`]|\s-\w*c\s+['\"])\s*(?:sudo\s+)?([\w./-]+)")
_SHELLS = frozenset({"sh", "bash", "zsh", "ssh"})
_RUNS_FILES = _SHELLS | {"python", "python3", "source"}
_WRAPPERS = frozenset("sudo watch time timeout xargs env nohup nice command exec".split())
_RUNNERS = frozenset("ssh eval parallel doas stdbuf".split())
_WRAPPER_WORD = re.compile(r"-|\d|\w+=")
_WRAPPER_OPTIONS_WITH_VALUE = frozenset("-u -g -I -d -a -s --user --signal".split())
_ONLY_TEXT = frozenset("echo printf grep egrep rg jq yq cd ls cat which type command brew apt apt-get".split())
_KUBECTL_OPTIONS_WITH_VALUE = frozenset("-n --namespace -v --as --as-group --user --token --request-timeout".split())
_KUBECTL_LOCAL = frozenset("completion krew kustomize options plugin help".split())
_OWN_TARGET = re.compile(r"--(?:kube-)?(?:context|cluster|server|apiserver)(?:=|$)|--kubeconfig(?:=|$)")
_OWN_TARGET_OF_KUBECTL = re.compile(rf"{_OWN_TARGET.pattern}|-s(?:=|$)")
_FOR_A_CLUSTER = re.compile(r"--(?:namespace|all-namespaces|kubeconfig|kube-context)(?:=|$)")
_OWN_NAMESPACES = frozenset("aws az gcloud ctr vault nomad temporal".split())
_REACH_NO_CLUSTER = _ONLY_TEXT | _NO_CLIENTS | _OWN_NAMESPACES
_CLIENT = re.compile(r"(?<![\w./:=-])(?:(?:/\w+)*/bin/)?(?:kubectl(?:-\w+)*|flux|helm)(?![\w./:=-])")
_SCRIPT = re.compile(r"^\.|^(?:scripts?|hack|bin|tools)/|\.(?:sh|bash|py)$|^(?:make|just|task)$")
_KUBECTL_VERBS = frozenset(
    "annotate api-resources api-versions apply attach auth autoscale certificate cluster-info cordon cp create debug "
    "delete describe diff drain edit events exec explain expose get label logs patch port-forward proxy replace "
    "rollout run scale set taint top uncordon version wait".split()
)


class ContextSlots(Struct):
    slots: list[tuple[int, str]] = field(default_factory=list)
    """The byte offset at which each option goes."""
    problem: str = ""
    """Why part of the command gets none."""


def context_slots(script: Script) -> ContextSlots:
    source, found = script.source, ContextSlots()
    if not script.is_whole:
        return ContextSlots(problem="the command could not be parsed" if _CLIENT.search(source.decode()) else "")
    runs_a_shell = False
    for call in script.calls:
        words = _unwrapped(call)
        program = words[0].text.rpartition("/")[2]
        runs_a_shell |= program in _SHELLS
        if program in _FLAGS and b"KUBECONFIG=" in source[: words[0].start]:
            found.problem = "the command names its own"
        elif program in _FLAGS:
            _add_slot(found, program, words)
        elif _is_other_client(program) or not words[0].is_literal or _SCRIPT.search(words[0].text):
            found.problem = f"it is not known how {words[0].text} takes one"
        elif _runs_a_script_or_client(program, words[1:]):
            found.problem = f"{program} runs a command of its own"
        elif words[0] != call.words[0] and (_CLIENT.search(words[0].text) or _starts_other_client(words[0].text)):
            found.problem = f"{call.program} runs a command of its own"
        elif _hands_on_to_a_client(program, words):
            found.problem = f"{program} runs a command of its own"
        elif program not in _REACH_NO_CLUSTER and any(_FOR_A_CLUSTER.match(word.text) for word in words[1:]):
            found.problem = f"it is not known how {words[0].text} takes one"
    if runs_a_shell:
        mentions = len(_CLIENT.findall(source.decode()))
        if mentions > len(found.slots) or _starts_other_client(source.decode()):
            found.problem = found.problem or "another shell runs a command"
    return found


def _runs_a_script_or_client(program: str, arguments: list[Word]) -> bool:
    if program in _RUNS_FILES and any(_SCRIPT.search(word.text) for word in arguments):
        return True
    return program not in _ONLY_TEXT and any(_CLIENT.search(word.text) for word in arguments)


@lru_cache(maxsize=256)
def _is_other_client(program: str) -> bool:
    is_alike = _NAMED_LIKE_A_CLIENT.fullmatch(program) and program not in _NO_CLIENTS and program not in _FLAGS
    return program in _OTHER_CLIENTS or bool(is_alike)


def _starts_other_client(code: str) -> bool:
    return any(_is_other_client(name.rpartition("/")[2]) for name in _COMMAND_START.findall(code))


def _hands_on_to_a_client(program: str, words: list[Word]) -> bool:
    """As `ssh node velero …` and `aws-vault exec ops -- stern …` do."""
    # A host may be named like a client, so what a runner is given counts only if it is a known one.
    return program not in _ONLY_TEXT and any(
        _starts_other_client(word.text) if previous.text == "--" else word.text.partition(" ")[0] in _OTHER_CLIENTS
        for previous, word in pairwise(words)
        if program in _RUNNERS or previous.text == "--"
    )


def _unwrapped(call: Call) -> list[Word]:
    """The words from the program on that any `watch` or `xargs` runs."""
    if call.program not in _WRAPPERS:
        return call.words
    previous = ""
    for index, word in enumerate(call.words):
        name = word.text.rpartition("/")[2]
        if previous == "command" and name in ("-v", "-V"):
            break
        is_option = index and (_WRAPPER_WORD.match(word.text) or previous in _WRAPPER_OPTIONS_WITH_VALUE)
        if name in _FLAGS or name in _OTHER_CLIENTS or not (is_option or name in _WRAPPERS):
            return call.words[index:]
        previous = word.text
    return call.words


def _verb(words: list[str]) -> str:
    for previous, word in pairwise(words):
        if not word.startswith("-") and previous not in _KUBECTL_OPTIONS_WITH_VALUE:
            return word
    return ""


def _add_slot(found: ContextSlots, program: str, words: list[Word]) -> None:
    texts = [word.text for word in words]
    own = texts[: texts.index("--")] if "--" in texts else texts
    verb = _verb(own) if program == "kubectl" else ""
    if any(map((_OWN_TARGET_OF_KUBECTL if verb else _OWN_TARGET).match, own)):
        found.problem = "the command names its own"
    elif verb in ("config", "ctx", "ns"):
        found.problem = f"kubectl {verb} works on your kubeconfig"
    elif verb not in _KUBECTL_LOCAL:
        # kubectl refuses options before the name of a plugin.
        is_plugin = verb and verb == own[1] and verb not in _KUBECTL_VERBS
        found.slots.append((words[len(own) - 1 if is_plugin else 0].end, _FLAGS[program]))
