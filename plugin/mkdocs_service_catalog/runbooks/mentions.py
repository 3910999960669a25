"""The namespaces and objects of Flux and Argo CD that a command names."""

import re

from msgspec import Struct

from .shell import Script

_NAME = re.compile(r"[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?")
_KINDS = {
    **dict.fromkeys(("kustomization", "kustomizations", "ks"), "Kustomization"),
    **dict.fromkeys(("helmrelease", "helmreleases", "hr"), "HelmRelease"),
    **dict.fromkeys(("application", "applications", "app", "apps"), "Application"),
}
_OF_ONE_APPLICATION = frozenset(
    "get sync diff history rollback logs manifests resources set unset wait delete terminate-op patch edit".split()
)
_TAKES_A_VALUE = frozenset(
    "-n --namespace -o --output -l --selector -p --patch -f --filename -c --container --context --kube-context "
    "--timeout --type --for --path --sort-by --field-selector --since --tail --kind --name --level "
    "--kubeconfig --cluster --user --as --request-timeout --label-selector -L --label-columns --template "
    "--patch-file --field-manager --kustomization-file".split()
)


class Mention(Struct, frozen=True, gc=False):
    kind: str
    """`Namespace`, `Kustomization`, `HelmRelease` or `Application`."""
    name: str


def mentions(script: Script) -> list[Mention]:
    named = []
    for call in script.calls:
        if call.program in ("kubectl", "flux", "helm"):
            named += _named(call.program, [word.text for word in call.words[1:]])
        # The options of `argocd` are too many to tell a value from a name, so only a name right after the verb counts.
        elif call.program == "argocd" and len(call.words) > 3:
            noun, verb, name = (word.text for word in call.words[1:4])
            if noun == "app" and verb in _OF_ONE_APPLICATION:
                named.append(("Application", name.rpartition("/")[2]))
    return [Mention(kind, name) for kind, name in named if _NAME.fullmatch(name)]


def _named(program: str, words: list[str]) -> list[tuple[str, str]]:
    options, operands = options_and_operands(words)
    named = [("Namespace", options.get("-n") or options.get("--namespace", ""))]
    if program != "helm" and operands[:1] not in (["create"], ["explain"]):
        for kind, name in [(options.get("--kind", ""), options.get("--name", "")), *_objects(operands[1:])]:
            if name and (known := _KINDS.get(kind.lower().partition(".")[0])):
                named.append((known, name))
    return named


def options_and_operands(words: list[str]) -> tuple[dict[str, str], list[str]]:
    options: dict[str, str] = {}
    operands = []
    waiting = ""
    for word in words:
        if word == "--":
            break
        # `-f` and `-p` take no value after `logs`, so an option is never read as the value of another.
        if word[:1] == "-" and word != "-":
            option, _, value = word.partition("=")
            if option[:2] == "-n" and option != "-n":
                option, value = "-n", word[2:]
            options[option] = value
            waiting = word if word in _TAKES_A_VALUE else ""
        elif waiting:
            options[waiting], waiting = word, ""
        else:
            operands.append(word)
    return options, operands


def _objects(operands: list[str]) -> list[tuple[str, str]]:
    """Written as `kind a b`, or as `kind/a kind/b`."""
    if operands and "/" not in operands[0]:
        return [(operands[0], name) for name in operands[1:]]
    return [(kind, name) for kind, _, name in (operand.partition("/") for operand in operands)]
