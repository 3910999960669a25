"""The runbook that a deployed service gets from its facts alone. It only reads, and invents no name."""

from collections.abc import Iterable, Iterator

from ..graph.dependencies import Dependencies
from ..graph.edges import Edges, Reached
from ..model.places import OnCluster, environment_of
from ..model.platform import Platform, Service
from ..model.tools import Tool, get_command, is_name, namespace_option, resource_type, tool_of
from ..model.workloads import Workload
from .called import called_workloads
from .clusters import ClusterSteps, Located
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

    def steps_on(place: str) -> Iterator[Located]:
        yield from ((step, place) for step in _own_steps(tool_of(service, place)))
        yield from _dependency_steps(service, place, platform, graph)

    known = known_environments(service, platform, configured)
    environments = service.deployed_in(known)
    if not any(tool_of(service, name).has_first_response for name in environments or [""]):
        return None
    each = {name: ClusterSteps(service, name, platform, steps_on) for name in environments or [""]}
    steps = merged(environments, lambda name: each[name].steps, lambda step, name: each[name].aimed(step))
    has_upstreams = any(graph.upstream.has_edge(service.slug, step.about) for step in steps if step.about)
    return Runbook(
        "First response",
        anchor="first-response",
        sources=[Given(steps)],
        is_generated=True,
        environments=known,
        remark="Upstreams come in start-up order, so the first that fails is the likely cause." * has_upstreams,
    )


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


def _dependency_steps(service: Service, place: str, platform: Platform, graph: Dependencies) -> Iterator[Located]:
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
