"""The runbook that a deployed service gets from its facts alone. It only reads, and invents no name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..graph.dependencies import Dependencies
from ..graph.edges import Edges, Reached
from ..model.places import OWN_CLUSTER, OnCluster, environment_of, listed, stands_for_any
from ..model.platform import Platform, Service
from ..model.slugs import slugify
from ..model.tools import Tool, get_command, is_name, namespace_option, resource_type, tool_of
from ..model.workloads import Workload
from .called import called_workloads
from .runbook import Given, Runbook, Step
from .variants import known_environments, merged
from .workloads import log_steps, pod_steps, status_steps

_MOST_CHECKS = _MOST_UPSTREAMS = _MOST_USED = 10
_MOST_NAMESPACES = _MOST_CALLED = 3
_WORKLOAD = Workload()


def first_response(
    service: Service, platform: Platform, graph: Dependencies, configured: Iterable[str] = ()
) -> Runbook | None:
    """`configured` are the environments that the options name."""

    def steps_in(environment: str) -> Iterator[Step]:
        """A step that is the same on several clusters is given once."""
        clusters: dict[Step, dict[str, None]] = {}

        def steps_on(place: str) -> Iterable[Step]:
            own = ((step, place) for step in _own_steps(tool_of(service, place)))
            steps = [*own, *_dependency_steps(service, place, platform, graph)]
            for step, at in steps:
                subject = platform.services.get(step.about, service)
                clusters.setdefault(step, {})[_cluster_for(step, subject, at, platform)] = None
            return dict.fromkeys(step for step, _ in steps)

        for each in merged(service.places_in([environment]), steps_on):
            step = replace(each, environments=(), is_variant=False)
            yield _aimed(step, list(clusters[step]), environment, platform)

    known = known_environments(service, platform, configured)
    environments = service.deployed_in(known)
    if not any(tool_of(service, name).has_first_response for name in environments or [""]):
        return None
    steps = merged(environments, steps_in)
    has_upstreams = any(graph.upstream.has_edge(service.slug, step.about) for step in steps if step.about)
    return Runbook(
        "First response",
        anchor="first-response",
        sources=[Given(steps)],
        is_generated=True,
        environments=known,
        remark="Upstreams come in start-up order, so the first that fails is the likely cause." * has_upstreams,
    )


def _cluster_for(step: Step, service: Service, place: str, platform: Platform) -> str:
    """Where the command must run. Flux's Kustomizations are on the cluster of the service that applies all others."""
    cluster = service.facts_in(place).cluster
    if step.command.startswith(("kubectl ", "flux get helmreleases ")):
        return cluster
    if not cluster or not step.command.startswith("flux "):
        return ""
    seen = {service.slug}
    while (holder := platform.services.get(service.facts_in(place).part_of)) and holder.slug not in seen:
        seen.add((service := holder).slug)
    home = cluster.partition("/")[0]
    is_known = service.facts.origin and service.is_deployed(OnCluster(environment_of(place), home))
    return home if is_known and len(platform.clusters.get(environment_of(place), ())) > 1 else ""


def _aimed(step: Step, clusters: list[str], environment: str, platform: Platform) -> Step:
    """An environment has one context. Where it has several clusters, the reader gives that of the one meant."""
    if not any(clusters):
        return step
    names = [listed([name]) if stands_for_any(name) and not clusters[1:] else name for name in clusters]
    names = [name if stands_for_any(name) else f"`{name or OWN_CLUSTER}`" for name in names]
    start = "On each of the clusters" if names[1:] else "On" if stands_for_any(clusters[0]) else "On the cluster"
    step = replace(step, text=f"{step.text} {start} {', '.join(names)}.")
    is_sole = len(clusters) == 1 and not stands_for_any(clusters[0])
    if is_sole and (clusters[0] == environment or len(platform.clusters.get(environment, ())) < 2):
        return step
    field = f"<{slugify(clusters[0]) if is_sole and clusters[0][0].isalpha() else 'cluster'}-context>"
    return replace(step, command=re.sub(r"(?:^|(?<=\$\())(kubectl|flux) ", rf"\1 --context {field} ", step.command))


def _own_steps(tool: Tool) -> Iterator[Step]:
    if not tool.is_on_kubernetes:
        yield from (Step(*question) for question in tool.status())
        return
    workloads, checked = tool.workloads, _checked(tool)
    status = [*(Step(*question) for question in tool.status()), *status_steps(workloads)]
    for check in checked:
        command = (
            f"kubectl get {resource_type(check.kind, check.group)} {check.name}{namespace_option(check.namespace)}"
        )
        status.append(Step(command, f"Is its {check.kind} `{check.name}` ready?"))
    pods = list(pod_steps(workloads))
    yield from (*status, *pods)

    # Without a workload to say so, no namespace means that the catalog does not know it.
    own = [tool.facts.namespace] if is_name(tool.facts.namespace) else []
    namespaces = list(dict.fromkeys(w.namespace for w in workloads if w.namespace or w.kind))[:_MOST_NAMESPACES] or own
    for where in map(namespace_option, namespaces):
        yield Step(f"kubectl get events{where} --sort-by=.lastTimestamp", "What happened lately? The newest is last.")
    logs = list(log_steps([*workloads, *checked]))
    yield from logs
    if namespaces and not logs:
        where = namespace_option(namespaces[0])
        yield Step(f"kubectl get pods{where}", "Which pods are not ready?")
        yield Step(f"kubectl logs <pod-name>{where} --all-containers --tail=100", "What does such a pod log?")
    elif not status and not namespaces and not logs:
        yield Step(tool.ready_command(), "Are its pods ready? The catalog does not say where they are.")


def _checked(tool: Tool) -> list[Workload]:
    """The objects of its health checks that are not among its workloads."""
    seen = {(workload.kind, workload.name) for workload in tool.workloads}
    checks = [
        c for c in tool.facts.health_checks if is_name(c.kind) and is_name(c.name) and (c.kind, c.name) not in seen
    ]
    return [
        _WORKLOAD.model_copy(
            update={
                "kind": check.kind,
                "group": check.api_version.rpartition("/")[0],
                "name": check.name,
                "namespace": check.namespace or tool.facts.namespace or "<namespace>",
            }
        )
        for check in checks[:_MOST_CHECKS]
    ]


def _dependency_steps(
    service: Service, place: str, platform: Platform, graph: Dependencies
) -> Iterator[tuple[Step, str]]:
    """The nearest upstreams in start-up order, so the first that fails is the likely cause. Then what it uses.

    Each comes with the place to look in: the service's own cluster if the other is there, else each of the other's.
    """
    environment = environment_of(place)

    def nearest(edges: Edges, limit: int) -> list[Reached]:
        within = environment if environment in graph.everywhere else None
        found = edges.nearest(service.slug, limit, within)
        return [reached for reached in found if platform.services[reached.node].is_deployed(environment)]

    def places(other: Service) -> list[str]:
        beside = other.own_place(OnCluster(environment, service.facts_in(place).cluster))
        return other.places_in([environment]) if beside is None else [beside]

    upstreams = [reached.node for reached in nearest(graph.upstream, _MOST_UPSTREAMS)]
    for other in (platform.services[slug] for slug in sorted(upstreams, key=lambda slug: (graph.wave_of[slug], slug))):
        for at in places(other):
            yield Step(tool_of(other, at).ready_command(), "Is this upstream ready?", about=other.slug), at
    for reached in nearest(graph.uses, _MOST_USED):
        caller, used = (platform.services[slug] for slug in reached.path[-2:])
        for at in places(used):
            tool = tool_of(used, at)
            called = called_workloads(caller, used, at) if tool.is_on_kubernetes else []
            # A tool can report success while the pods that it deployed are crashing.
            commands = list(
                filter(None, (get_command(w.kind, w.group, w.name, w.namespace) for w in called[:_MOST_CALLED]))
            )
            for command in commands or ([] if used.slug in upstreams else [tool.ready_command()]):
                yield Step(command, "Is this run-time dependency up?", about=used.slug), at
