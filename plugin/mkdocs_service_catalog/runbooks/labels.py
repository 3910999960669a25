"""Which label of an alert a field means. A wrong label is worse than none, so every doubt gives none."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .mentions import options_and_operands
from .shell import Call

NO_LABEL = ""
_ANY_NAME = "any name"
_OF_KINDS = {
    "namespace": "namespace ns",
    "pod": "pod po",
    "node": "node no",
    "service": "service svc",
    "deployment": "deployment deploy",
    "statefulset": "statefulset sts",
    "daemonset": "daemonset ds",
    "replicaset": "replicaset rs",
    "cronjob": "cronjob cj",
    # The label `job` is what Prometheus scraped.
    "job_name": "job",
    "ingress": "ingress ingresses ing",
    "persistentvolume": "persistentvolume pv",
    "persistentvolumeclaim": "persistentvolumeclaim pvc",
    "horizontalpodautoscaler": "horizontalpodautoscaler hpa",
    "poddisruptionbudget": "poddisruptionbudget pdb",
    "resourcequota": "resourcequota quota",
}
_BY_KIND = {kind: label for label, kinds in _OF_KINDS.items() for kind in kinds.split()}
_CALLED_NAME = frozenset("kustomization ks helmrelease hr application app certificate cert".split())
"""The metrics of Flux, Argo CD and cert-manager give an object as `name`."""
_BY_NAME = {
    **{kind: label for kind, label in _BY_KIND.items() if kind not in ("no", "po", "quota")},
    **{name: name for name in "container instance app cluster environment device mountpoint queue workload".split()},
    "env": "environment",
    "alert": "alertname",
    "job": "job",
}
_STATED = re.compile(
    r"(?:value of )?(?:the )?(?:alert's )?([a-z_]+) label(?: value)?(?: (?:from|of|in) (?:the )?alert)?"
    r"|labels?[.:]([a-z_]+)"
)
_FILLER = re.compile(
    r"^(?:my|the|your|affected|alerting|kubernetes|k8s|name of(?: the)?) | (?:from|in) (?:the )?alert$"
)
_FIRST_OPERAND = {
    **dict.fromkeys(("logs", "exec", "attach", "port-forward", "debug", "rsh"), "pod"),
    **dict.fromkeys(("cordon", "uncordon", "drain"), "node"),
}
_OWN_NAMES = frozenset("aws gcloud az systemctl journalctl service docker podman crictl".split())
_TWO_WORD_VERBS = frozenset({"rollout", "set", "adm"})
_SELECTED = re.compile(r"(?:^|[,/])(?:(job-name)|spec\.nodeName)==?([^,]+)")


def label_of(name: str, places: set[str]) -> str:
    """From a field's name, and from what the commands take it for in each place that tells."""
    if stated := _STATED.fullmatch(name.lower()):
        return stated[1] or stated[2]
    named = _named(name)
    if len(places) > 1:
        return NO_LABEL
    if not places:
        return NO_LABEL if named == _ANY_NAME else named
    (place,) = places
    if named in (_ANY_NAME, place) or (named, place) == ("job", "job_name"):
        return place
    # A node's exporter often has the node's name as its instance.
    return named if (named, place) == ("instance", "node") else NO_LABEL


@lru_cache(maxsize=1024)
def _named(name: str) -> str:
    """`$POD_FROM_JOB` and `<new-node>` name another pod and node than the alert's."""
    words = _FILLER.sub("", re.sub(r"[\W_]+", " ", name.lower()).strip()).replace(" ", "")
    if words in ("name", "resourcename", "objectname"):
        return _ANY_NAME
    return "job_name" if words == "jobname" else _BY_NAME.get(words.removesuffix("name"), NO_LABEL)


def is_any_name(name: str) -> bool:
    return _named(name) == _ANY_NAME


def places_in(call: Call) -> Iterator[tuple[str, str]]:
    """Each text that the command takes for an object's name, with the label that would name such an object."""
    texts = [word.text for word in call.words]
    start = next((i for i, text in enumerate(texts) if text in ("kubectl", "oc", "flux", "helm", "argocd")), None)
    if start is None:
        # A service of systemd, or an instance in a cloud, is not the one that Prometheus means.
        yield from ((text, NO_LABEL) for text in texts if _OWN_NAMES.intersection(texts[:2]) and _is_shared_word(text))
        return
    program, *words = texts[start:]
    options, operands = options_and_operands([w for w in words if "logs" not in words or w not in ("-f", "-p")])
    for option, value in options.items():
        if option in ("-n", "--namespace"):
            yield value, "namespace"
        elif option in ("-c", "--container"):
            yield value, "container"
        elif option in ("-l", "--selector", "--field-selector"):
            yield from ((name, "job_name" if job else "node") for job, name in _SELECTED.findall(value))
    if program == "argocd":
        yield from ((name, "name" if operands[0] == "app" else NO_LABEL) for name in operands[2:3])
    elif program != "helm" and operands:
        yield from _objects(operands)


def _is_shared_word(text: str) -> bool:
    return _named(text) in ("service", "instance", "container", "job", "job_name", "cluster", "deployment", "app")


def _objects(operands: list[str]) -> Iterator[tuple[str, str]]:
    verb, *rest = operands
    if verb in _TWO_WORD_VERBS and rest:
        verb, *rest = rest
    if verb in ("create", "run"):
        # What is yet to be made has set off no alert.
        yield from ((name, NO_LABEL) for name in rest)
    elif verb in _FIRST_OPERAND and rest and "/" not in rest[0]:
        yield rest[0], _FIRST_OPERAND[verb]
    elif rest and "/" not in rest[0]:
        yield from ((name, _of_kind(rest[0])) for name in rest[1:] if "=" not in name)
    elif verb != "cp":
        yield from ((name, _of_kind(kind)) for kind, _, name in (operand.partition("/") for operand in rest))


def _of_kind(written: str) -> str:
    kind = written.lower().partition(".")[0]
    for each in (kind, kind.removesuffix("s")):
        if each in _BY_KIND or each in _CALLED_NAME:
            return _BY_KIND.get(each, "name")
    return NO_LABEL
