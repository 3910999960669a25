"""Tells a service's own application from the cache, the database or the exporter beside it."""

import re

from ..model.catalog import Facts
from ..model.workloads import Container, Workload

_STORES = frozenset(
    "redis valkey keydb dragonfly memcached postgres postgresql postgis pgbouncer mysql mariadb mongo mongodb "
    "rabbitmq nats kafka zookeeper etcd elasticsearch opensearch clickhouse minio".split()
)
_ADDITIONS = frozenset("webhook exporter sidecar plugin reloader proxy backup agent busybox kubectl curl".split())
# Under these keys charts keep their main container, and shared charts name theirs after a runtime.
_MAIN_KEYS = frozenset(
    "app application main server controller manager operator deployment statefulset daemonset container containers "
    "web api backend master java nodejs python".split()
)


def _words(*texts: str) -> set[str]:
    return {word.lower() for text in texts for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)}


def _is_store(workload: Workload, own_words: set[str]) -> bool:
    return bool(_words(workload.name, workload.kind) & _STORES - own_words)


def is_helper(slug: str, facts: Facts, workload: Workload, container: Container, *, hides_main: bool) -> bool:
    """`hides_main` is for a chart that was not rendered: there an image must show that it is the application's."""
    chart = facts.chart.rstrip("/").rpartition("/")[2]
    own, last = _words(slug, chart), container.repository.rpartition("/")[2]
    is_values = workload.from_values and not workload.kind
    if container.auxiliary or (is_values and not container.name):
        return container.auxiliary
    if _is_store(workload, own):
        # A store that is all there is, is the service, unless it is named as the store of that service.
        is_alone = not hides_main and all(_is_store(other, own) for other in facts.workloads)
        return not is_alone or bool(workload.group and workload.name.startswith(f"{slug}-"))
    if not is_values and (not hides_main or workload.from_values):
        return False
    if _words(container.name, last) & (_STORES | _ADDITIONS) - own:
        return True
    keys = container.name.split(".") if is_values else []
    if keys and (keys[0].lower() in (slug, chart, chart.replace("-", "")) or _words(*keys) <= _MAIN_KEYS):
        return False
    # The registry and the publisher are those of its helpers too.
    return own.isdisjoint(_words(*container.repository.split("/")[1:][-2:], last))
