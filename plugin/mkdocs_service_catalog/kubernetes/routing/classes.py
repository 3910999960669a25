"""From a class to the controllers that take it."""

import re
from collections import defaultdict

from msgspec import Struct

from ...model.routing import KONG_CONTROLLER_NAME, Controller
from .inventory import Held, Inventory, Problem, is_variable
from .unseen import Unseen

_COMES_WITH_CLUSTERS = re.compile(
    r"gce|gke-|alb$|amazon-|azure|webapprouting|approuting|openshift|traefik$|istio|cilium"
)
_KONG_INGRESS = "ingress-controllers.konghq.com/kong"


class Taken(Struct, frozen=True):
    """Who acts on an object. With no controller and no problem, Git does not show it."""

    class_name: str = ""
    controller_name: str = ""
    controllers: tuple[Held[Controller], ...] = ()
    problem: Problem | None = None

    @property
    def kong(self) -> tuple[Held[Controller], ...]:
        return tuple(held for held in self.controllers if held.record.product == "kong")


def no_controller(text: str) -> Problem:
    return Problem("no-controller", text)


class Classes:
    def __init__(self, inventory: Inventory, unseen: Unseen) -> None:
        self._classes = inventory.classes
        self.kong = tuple(held for held in inventory.controllers if held.record.product == "kong")
        self._by_class: dict[str, list[Held[Controller]]] = defaultdict(list)
        self._by_name: dict[str, list[Held[Controller]]] = defaultdict(list)
        for held in inventory.controllers:
            if not held.record.unknown:
                self._by_class[held.record.class_name].append(held)
                self._by_name[held.record.controller_name if held.record.product == "kong" else ""].append(held)
        self._defaults = [name for (kind, name), c in self._classes.items() if c.default and kind == "IngressClass"]
        self._kinds = {kind for kind, _ in self._classes} | ({"IngressClass"} if self._by_class else set())
        self._hidden_kong = (
            unseen.cluster_wide
            or any(held.record.unknown for held in self.kong)
            or is_variable(*self._by_class, *self._by_name)
            or (unseen.classes and not self.kong)
        )
        self._hidden = self._hidden_kong or unseen.classes or is_variable(*(name for _, name in self._classes))

    def _is_missing(self, kind: str, name: str) -> bool:
        """Where Git shows no class at all, classes come from elsewhere."""
        return kind in self._kinds and not (self._hidden or is_variable(name) or _COMES_WITH_CLUSTERS.match(name))

    def _no_kong(self, name: str) -> bool:
        return bool(self.kong) and not self._hidden_kong and not is_variable(name)

    def of_gateway(self, name: str) -> Taken:
        found = self._classes.get(("GatewayClass", name))
        if found is None:
            problem = no_controller(f'names the GatewayClass "{name}", which nothing applies.')
            return Taken(name, problem=problem if name and self._is_missing("GatewayClass", name) else None)
        controllers = tuple(self._by_name.get(found.controller, ())) if found.controller else ()
        is_kongs = found.controller.startswith(KONG_CONTROLLER_NAME.partition("-")[0])
        if not controllers and is_kongs and self._no_kong(found.controller):
            text = f'has the class "{name}", but no Kong controller goes by its name {found.controller}.'
            return Taken(name, found.controller, problem=no_controller(text))
        if found.managed and controllers and not self._hidden_kong:
            text = f'has the class "{name}", which Kong skips without the annotation konghq.com/gatewayclass-unmanaged.'
            return Taken(name, found.controller, problem=no_controller(text))
        return Taken(name, found.controller, controllers)

    def of_ingress(self, name: str) -> Taken:
        if not name and len(self._defaults) > 1:
            # Kubernetes takes the newest, which Git does not show.
            return Taken()
        name = name or next(iter(self._defaults), "")
        found, controllers = self._classes.get(("IngressClass", name)), tuple(self._by_class.get(name, ()))
        problem = None
        if not found and not controllers and self._is_missing("IngressClass", name):
            problem = no_controller(
                f'names the class "{name}", which no IngressClass or controller has.'
                if name
                else "names no class, and no IngressClass is the default. Set ingressClassName."
            )
        elif found and found.controller == _KONG_INGRESS and not controllers and self._no_kong(name):
            problem = no_controller(f'has the class "{name}", which no Kong controller takes.')
        return Taken(name, found.controller if found else "", controllers, problem)

    def of_kong_object(self, name: str) -> Taken:
        """For the kinds that stand alone."""
        names = [name] if name else self._defaults
        controllers = tuple(h for n in names for h in self._by_class.get(n, ()) if h.record.product == "kong")
        if controllers:
            return Taken(controllers[0].record.class_name, controllers=controllers)
        if name:
            problem = no_controller(f'names the class "{name}", which no Kong controller takes.')
            return Taken(name, problem=problem if self._no_kong(name) else None)
        is_default = any(self._classes["IngressClass", n].controller == _KONG_INGRESS for n in names)
        if self._hidden_kong or (is_default and not self.kong):
            return Taken()
        text = (
            "has no kubernetes.io/ingress.class annotation, and Kong's IngressClass is not the default, "
            "so no controller reconciles it. Add the annotation, also where routes use Gateway API."
        )
        return Taken(problem=no_controller(text))
