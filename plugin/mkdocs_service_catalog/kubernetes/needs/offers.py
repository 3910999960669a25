"""Who answers to a name in one environment."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ...model.workloads import Offer

_CLUSTER_DOMAIN = re.compile(r"\.svc(?:\.(?:cluster(?:\.[\w-]+)?|[\w-]+\.local|\$\{\w+\}))?$")
_IN_EVERY_CLUSTER = ("default", "kube-system")


class Offers:
    def __init__(self, offers: Iterable[tuple[str, Offer]], namespaces: Iterable[str]) -> None:
        self._slugs: defaultdict[tuple[str, str, str, bool], set[str]] = defaultdict(set)
        self._namespaces = {*namespaces, *_IN_EVERY_CLUSTER}
        for slug, offer in offers:
            self._slugs[offer.kind, offer.namespace.lower(), offer.name.lower(), offer.prefix].add(slug)
            self._namespaces.add(offer.namespace.lower())
            if offer.default:
                self._slugs[offer.kind, "", "", False].add(slug)

    def of(self, kind: str, name: str, namespace: str = "") -> set[str]:
        """An exact name wins over a prefix, and a longer prefix over a shorter."""
        name, namespace = name.lower(), namespace.lower()
        words = name.split("-")
        names = [(name, False), *(("-".join(words[:size]), True) for size in range(len(words), 0, -1))]
        # Manifests with no namespace go wherever they are applied, which is `default` unless someone says otherwise.
        spaces = (namespace, "default", "")[: 3 if namespace in ("", "default") else 1]
        keys = ((kind, space, stem, is_prefix) for stem, is_prefix in names for space in spaces)
        return next(filter(None, map(self._slugs.get, keys)), set())

    def at(self, host: str, namespace: str) -> set[str]:
        """As the cluster's DNS answers a pod in the namespace."""
        found = (self.of("Service", name, space) for name, space in self._readings(host.lower(), namespace))
        return next(filter(None, found), set())

    def _readings(self, host: str, namespace: str) -> Iterator[tuple[str, str]]:
        short = _CLUSTER_DOMAIN.sub("", host)
        labels = short.split(".")
        if short == host:
            # Only in Compose can a name of several labels be a service's own.
            yield from [(host, namespace)] * (len(labels) == 1 or ("Service", namespace, host, False) in self._slugs)
        if short == host and len(labels) == 2 and re.search(r"-\d+$", labels[0]):
            # A pod of a StatefulSet, below its headless Service.
            yield labels[1], namespace
        is_pod = len(labels) == 3 and (short != host or re.search(r"-\d+$", labels[0]))
        if len(labels) == 2 or is_pod:
            yield labels[-2], labels[-1]
            if short != host and not namespace and labels[-1] not in self._namespaces:
                yield labels[-2], ""

    def is_inside(self, host: str) -> bool:
        """Whether only the cluster's DNS could know the host."""
        labels = host.lower().split(".")
        return len(labels) == 1 or bool(_CLUSTER_DOMAIN.search(host.lower())) or labels[-1] in self._namespaces
