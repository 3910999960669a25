"""The runbooks that every custom type gets."""

import shlex
from collections.abc import Iterable, Iterator

from ..kubernetes.types import CustomType
from ..model.platform import Platform, Service
from ..model.tools import is_name, namespace_option, tool_of
from .runbook import Given, Runbook, Step
from .variants import known_environments, merged


def type_runbooks(found: CustomType, platform: Platform, configured: Iterable[str] = ()) -> list[Runbook]:
    names = dict.fromkeys([found.plural, *(found.crd.short_names if found.crd else [])])
    errors = [
        f'no matches for kind "{found.kind}"',
        *(f'the server doesn\'t have a resource type "{n}"' for n in names),
    ]
    known = known_environments(found.holder, platform, configured)
    applied = [*found.definitions, *found.instances]
    having = [name for name in known if any(s.is_deployed(name) and record.is_in(name) for s, record in applied)]
    return [
        Runbook(
            f"{found.kind} is not ready or does not apply",
            anchor="not-ready",
            symptoms=" or ".join(f"`{error.replace('`', '')}`" for error in errors) + f", for `{found.group}`.",
            sources=[Given(merged(having, lambda name: _TypeIn(found, name).debugging()))],
            is_generated=True,
            environments=known,
        ),
        Runbook(
            f"{found.kind} is stuck in deletion",
            anchor="stuck-finalizer",
            symptoms="It stays `Terminating`, usually for a finalizer whose operator is gone.",
            sources=[Given(merged(having, lambda name: _TypeIn(found, name).finalizer()))],
            is_generated=True,
            environments=known,
        ),
    ]


class _TypeIn:
    """A type as one environment has it."""

    def __init__(self, found: CustomType, environment: str) -> None:
        self._found, self._environment = found, environment
        self._crd = crd = found.definition_in(environment) or found.crd
        # kubectl also takes the kind, which is certain where the plural is a guess.
        self._type = shlex.quote(f"{crd.plural if crd and crd.plural else found.kind.lower()}.{found.group}")
        self._operator = next(iter(self._deployed(found.operators)), None)
        namespace = self._operator.facts_in(environment).namespace if self._operator else ""
        self._operator_namespace = namespace if is_name(namespace) else "<operator-namespace>"

    def _deployed(self, services: list[Service]) -> list[Service]:
        return [service for service in services if service.is_deployed(self._environment)]

    def _instance(self, *, named: bool = True) -> str:
        """The real name where there is only one."""
        instances, environment = self._found.instances, self._environment
        here = (r for s, r in instances if s.is_deployed(environment) and r.is_in(environment))
        # The chart chooses the name of what was only read from its values.
        objects = {("" if r.from_values else r.name, r.namespace) for r in here}
        namespaces = {namespace for _, namespace in objects}
        name = next(iter(objects))[0] if named and len(objects) == 1 else ""
        name = shlex.quote(name) if name and "${" not in name else "<name>"
        scope = self._crd.scope if self._crd else ""
        if scope == "Cluster" or (not scope and {resource.namespace for _, resource in instances} == {""}):
            return f"{self._type} {name}"
        namespace = next(iter(namespaces)) if len(namespaces) == 1 else ""
        return f"{self._type} {name}{namespace_option(namespace or '<namespace>')}"

    def debugging(self) -> Iterator[Step]:
        found, namespace = self._found, self._operator_namespace
        yield Step(
            f"kubectl get {self._type} --all-namespaces",
            "Which one is it? If the type is unknown, go to the last steps.",
        )
        # The whole status, as routes and policies keep their conditions further down.
        status = f"kubectl get {self._instance()} -o jsonpath='{{.status}}'"
        yield Step(status, "What do its conditions say? If it has no status, perhaps no operator has seen it.")
        own = self._operator.facts.operator if self._operator else None
        yield self._operator_pods()
        pod = shlex.quote(f"deployment/{own.deployment}") if own and own.deployment else "<operator-pod>"
        yield Step(f"kubectl logs {pod} -n {namespace} --all-containers --tail=100", "What does the operator log?")
        account = shlex.quote(own.service_account) if own and own.service_account else "<operator-service-account>"
        may = f"kubectl auth can-i watch {self._type} --all-namespaces --as=system:serviceaccount:{namespace}:{account}"
        yield Step(may, "May the operator see it?", "yes")
        kind = shlex.quote(f"involvedObject.kind={found.kind}")
        yield Step(f"kubectl get events --all-namespaces --field-selector {kind}", "What has happened to it?")
        if self._crd and self._crd.plural:
            yield Step(f"kubectl get crd {self._type}", "Is the CRD installed?")
        else:
            group = shlex.quote(found.group)
            yield Step(f"kubectl api-resources --api-group={group}", "Is the CRD installed?", found.kind)
        defining = {s.slug: s for s, crd in found.definitions if s.slug and crd.is_in(self._environment)}
        for provider in (self._deployed(list(defining.values())) or self._deployed(found.inferred))[:3]:
            command = tool_of(provider, self._environment).ready_command()
            yield Step(command, "If not, is its provider ready?", about=provider.slug)

    def _operator_pods(self) -> Step:
        command = f"kubectl get pods -n {self._operator_namespace}"
        if self._operator:
            return Step(command, "Is the operator running?", about=self._operator.slug)
        return Step(command, "Is the operator running? The catalog does not know which it is.")

    def finalizer(self) -> Iterator[Step]:
        # A destructive command must never come with a name already filled in.
        target = self._instance(named=False)
        yield Step(f"kubectl get {target} -o jsonpath='{{.metadata.finalizers}}'", "Which finalizers hold it?")
        yield self._operator_pods()
        yield Step(text="If you can, bring the operator back and let it finish.")
        yield Step(
            f"""kubectl patch {target} --type=merge -p '{{"metadata":{{"finalizers":null}}}}'""",
            "As a last resort, remove the finalizers. The object goes, and what the operator would have cleaned up "
            "stays.",
            risk="destructive",
        )
