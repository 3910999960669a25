"""Steps that look at workloads by their real names. They only read."""

import re
import shlex
from collections.abc import Iterator

from ..model.tools import is_name, namespace_option, resource_type
from ..model.workloads import Workload
from .runbook import Step

_MOST_GROUPS, _MOST_NAMES, _MOST_IN_DETAIL = 5, 8, 3
_SELECTOR = re.compile(r"[\w!][\w./=,!() -]*", re.ASCII)
_LOGS_BY_NAME = frozenset({"deployment", "statefulset", "daemonset", "job", "replicaset", "pod"})
_TAIL = "--all-containers --tail=100"
_EXPECTED = {
    "deployment": "READY shows all of its replicas, and UP-TO-DATE as many.",
    "statefulset": "READY shows all of its replicas.",
    "daemonset": "READY and UP-TO-DATE equal DESIRED.",
    "rollout": "AVAILABLE and UP-TO-DATE equal DESIRED.",
    "cronjob": "SUSPEND is False, and LAST SCHEDULE fits the schedule.",
    "job": "COMPLETIONS is full. A Job that has finished may have been removed.",
}


def is_named(workload: Workload) -> bool:
    return is_name(workload.kind) and is_name(workload.name)


def _is_batch(workload: Workload) -> bool:
    return workload.kind.lower() in ("job", "cronjob")


def _selector(workload: Workload) -> str:
    return f"-l {shlex.quote(workload.selector)}" if _SELECTOR.fullmatch(workload.selector) else ""


def status_steps(workloads: list[Workload]) -> Iterator[Step]:
    """One step for all of a kind, so that 30 CronJobs take no more room than one."""
    groups: dict[tuple[str, str, str], list[Workload]] = {}
    for workload in sorted(filter(is_named, workloads), key=_is_batch):
        groups.setdefault((workload.kind, workload.group, workload.namespace), []).append(workload)
    for (kind, group, namespace), members in list(groups.items())[:_MOST_GROUPS]:
        names = list(dict.fromkeys(workload.name for workload in members))
        listed = f" {' '.join(names)}" if len(names) <= _MOST_NAMES else ""
        state = {"cronjob": "on schedule", "job": "complete"}.get(kind.lower(), "ready")
        text = f"Is its {kind} `{names[0]}` {state}?" if len(names) == 1 else f"Are its {kind}s {state}?"
        expect = _EXPECTED.get(kind.lower(), "")
        if kind.lower() == "cronjob" and any(workload.suspended for workload in members):
            expect = "LAST SCHEDULE fits the schedule. SUSPEND is True only where Git says so."
        if not listed:
            text += f" It has {len(names)}; this lists all in the namespace."
        elif any(workload.read_from == "patch" for workload in members):
            expect += " The name is that in a patch, and the base may add a prefix, so NotFound may only mean that."
        elif any(workload.from_values for workload in members):
            expect += " The name follows the chart's convention, so NotFound may only mean another name."
        yield Step(
            f"kubectl get {resource_type(kind, group)}{listed}{namespace_option(namespace)}", text, expect.strip()
        )
    if rest := sorted({resource_type(kind, group) for kind, group, _ in list(groups)[_MOST_GROUPS:]}):
        yield Step(f"kubectl get {','.join(rest)} --all-namespaces", "Are the rest of its workloads ready?")


def _in_detail(workloads: list[Workload]) -> list[Workload]:
    """The main ones. Jobs come in only where all of them fit, as none is likelier to fail than another."""
    usable = [w for w in workloads if _selector(w) or (is_named(w) and w.kind.lower() in {*_LOGS_BY_NAME, "cronjob"})]
    return usable if len(usable) <= _MOST_IN_DETAIL else [w for w in usable if not _is_batch(w)][:_MOST_IN_DETAIL]


def _called(workload: Workload) -> str:
    return f"`{workload.name}`" if is_name(workload.name) else "it"


def pod_steps(workloads: list[Workload]) -> Iterator[Step]:
    for workload in _in_detail(workloads):
        where = namespace_option(workload.namespace)
        if workload.kind == "Rollout" and is_named(workload):
            target = f"{resource_type(workload.kind, workload.group)} {workload.name}{where}"
            command = f"kubectl get {target} -o jsonpath='{{.status.phase}} {{.status.message}}'"
            yield Step(command, f"Is the rollout of `{workload.name}` paused or aborted?", "Healthy")
        elif workload.kind == "Deployment" and is_named(workload):
            command = f"kubectl rollout status deployment/{workload.name}{where} --watch=false"
            yield Step(command, f"Is a rollout of `{workload.name}` stuck?", "successfully rolled out")
        if selector := _selector(workload):
            pods = f"pods of `{workload.name}`" if is_name(workload.name) else "of its pods"
            yield Step(
                f"kubectl get pods {selector}{where} -o wide", f"Which {pods} fail or restart, and on what node?"
            )
    for namespace in _job_namespaces(workloads):
        command = f"kubectl get jobs{namespace_option(namespace)} --sort-by=.metadata.creationTimestamp"
        yield Step(command, "Which runs failed? A Job is named after its CronJob, and the newest is last.")


def _job_namespaces(workloads: list[Workload]) -> list[str]:
    return list(dict.fromkeys(w.namespace for w in workloads if w.kind.lower() == "cronjob"))[:_MOST_IN_DETAIL]


def log_steps(workloads: list[Workload]) -> Iterator[Step]:
    detailed = _in_detail(workloads)
    for workload in detailed:
        where, text = namespace_option(workload.namespace), f"What does {_called(workload)} log?"
        if workload.kind.lower() == "cronjob" and is_named(workload):
            # kubectl reads no logs of a CronJob, and a Job's name is only known in the cluster.
            own = shlex.quote(f"/{workload.name.replace('.', '[.]')}-[0-9]+$")
            jobs = f"kubectl get jobs{where} -o name --sort-by=.metadata.creationTimestamp"
            command = f'kubectl logs "$({jobs} | grep -E {own} | tail -n 1)"{where} {_TAIL}'
            yield Step(command, f"What did the last run of `{workload.name}` log?")
        elif selector := _selector(workload):
            # By the workload's name, kubectl would pick its healthiest pod.
            yield Step(f"kubectl logs {selector}{where} {_TAIL} --prefix", text)
        else:
            yield Step(f"kubectl logs {workload.kind.lower()}/{workload.name}{where} {_TAIL}", text)
    others = (w.namespace for w in workloads if _is_batch(w) and w not in detailed)
    for namespace in list(dict.fromkeys(others))[:_MOST_IN_DETAIL]:
        yield Step(f"kubectl logs job/<job-name>{namespace_option(namespace)} {_TAIL}", "What did a failed Job log?")
