"""Which of a dependency's workloads a service calls."""

from collections.abc import Iterator

from ..kubernetes.needs.offers import Offers
from ..kubernetes.running import JOB_KINDS, is_beside_application
from ..model.needs import Need, Offer
from ..model.platform import Service
from ..model.tools import tool_of
from ..model.workloads import Workload


def called_workloads(caller: Service, callee: Service, environment: str) -> list[Workload]:
    """Those behind the addresses that it names. Where it names none, one that can only be the callee's main one."""
    servers = [w for w in tool_of(callee, environment).workloads if w.kind not in JOB_KINDS]
    offers = [offer for offer in callee.facts.offers if offer.kind == "Service" and offer.is_in(environment)]
    # Here each offer stands for itself, so that an address leads to one of them and not to their service.
    index = Offers(((str(number), offer) for number, offer in enumerate(offers)), ())
    needs = [need for need in caller.facts.needs if need.kind == "address" and need.is_in(environment)]
    reached = [offers[int(number)] for need in needs for number in sorted(_reached(need, index, callee, environment))]
    if reached:
        return [workload for workload in servers if any(_leads_to(offer, workload) for offer in reached)]
    own = [workload for workload in servers if not is_beside_application(callee, workload, environment)]
    return own if len(own) == 1 else [workload for workload in own if workload.name == callee.slug]


def _reached(need: Need, index: Offers, callee: Service, environment: str) -> set[str]:
    if found := index.at(need.name, need.namespace):
        return found
    routed = list(_routed(need.name, callee, environment))
    # Of several backends behind one hostname, the path decides.
    return index.of("Service", *routed[0]) if len(set(routed)) == 1 else set()


def _routed(host: str, callee: Service, environment: str) -> Iterator[tuple[str, str]]:
    for route in (route for route in callee.facts.routing.routes if route.is_in(environment)):
        for rule in (rule for rule in route.rules if host in ([rule.hostname] if rule.hostname else route.hostnames)):
            yield from ((backend.name, backend.namespace or route.namespace) for backend in rule.backends)


def _leads_to(offer: Offer, workload: Workload) -> bool:
    return workload.name in (offer.workloads or [offer.name])
