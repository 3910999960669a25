"""How what a service runs differs from what it ran."""

from collections.abc import Iterable, Iterator

from ..kubernetes.running import Identity, Image, aspects, containers_of, variables_in, workloads_in
from ..model.platform import Service
from ..model.secrets import MASK, mask_value
from ..model.workloads import Container, Workload
from .change import Change, by_environment, if_changed, members, transition
from .pair import Pair
from .secrecy import unless_secret

_SUBJECTS = {"probes": "{} probe", "requests": "{} request", "limits": "{} limit", "volumes": "volume {}"}
_LISTS = ("ports", "Secrets", "ConfigMaps")

_Matched = dict[Identity, tuple[Workload, Workload]]


def workload_changes(pair: Pair) -> list[Change]:
    """Images come first, and name their environments wherever there are several."""
    if not any(service.facts.workloads or service.facts.variables for service in (pair.old, pair.new)):
        return []
    matched = {name: _matched(pair, name) for name in pair.inspected}

    def others(name: str) -> Iterator[Change]:
        yield from _arrivals(pair, name)
        yield from _aspects(matched[name])
        yield from _variables(pair, name, matched[name])

    return [
        *by_environment(pair.inspected, lambda name: _images(matched[name]), always=len(pair.scope.environments) > 1),
        *by_environment(pair.inspected, others, always=pair.is_partial),
    ]


def _matched(pair: Pair, environment: str) -> _Matched:
    before, after = workloads_in(pair.old, environment), workloads_in(pair.new, environment)
    return {key: (before[key], workload) for key, workload in after.items() if key in before}


def _arrivals(pair: Pair, environment: str) -> Iterator[Change]:
    before, after = workloads_in(pair.old, environment), workloads_in(pair.new, environment)
    for verb, side, other in (("added", after, before), ("removed", before, after)):
        for key, workload in side.items():
            if key not in other:
                images = [str(Image.of(c)) for c in workload.containers[:1] if c.image or c.tag]
                yield Change(f"workloads: {verb} {{}}" + ", which runs {}" * len(images), str(key), *images)


def _gathered(changes: Iterable[tuple[Change, str]], total: int) -> Iterator[Change]:
    """One line for the same change to thirty CronJobs. It names what it is made to, if there is a choice."""
    holders: dict[Change, dict[str, None]] = {}
    for change, holder in changes:
        holders.setdefault(change, {})[holder] = None
    for change, names in holders.items():
        yield change.limited("of", list(filter(None, names)) if total > 1 else [], 3)


def _label(key: Identity, sides: tuple[Workload, Workload], container: str = "") -> str:
    has_several = any(len(workload.containers) > 1 for workload in sides)
    return "/".join(filter(None, (key.name or key.kind, container if has_several else "")))


def _size(matched: _Matched) -> int:
    return sum(max(1, *(len(workload.containers) for workload in sides)) for sides in matched.values())


def _images(matched: _Matched) -> Iterator[Change]:
    found = []
    for key, sides in matched.items():
        before, after = map(containers_of, sides)
        for name in after | before:
            old, new = before.get(name, Container()), after.get(name, Container())
            if (old.image, old.tag) != (new.image, new.tag):
                found.append((_image(old, new), _label(key, sides, name)))
    return _gathered(found, _size(matched))


def _image(old: Container, new: Container) -> Change:
    if old.repository != new.repository:
        return transition("image", str(Image.of(old)) or None, str(Image.of(new)) or None)
    versions = [side.version for side in (old, new)]
    if versions[0] == versions[1]:
        digests = (side.image.partition("@")[2] or side.tag.partition("@")[2] for side in (old, new))
        versions = ["@".join(filter(None, (old.version, digest[:19]))) for digest in digests]
    subject = ("image {}", new.repository) if new.repository else ("image tag",)
    return transition(subject[0], versions[0] or None, versions[1] or None, *subject[1:])


def _aspects(matched: _Matched) -> Iterator[Change]:
    found: list[tuple[Change, str]] = []
    for key, sides in matched.items():
        before, after = map(_texts, sides)
        kept = containers_of(sides[0]).keys() & containers_of(sides[1]).keys()
        for label, which, container in after | before:
            if container and container not in kept:
                continue
            old, new = (side.get((label, which, container), []) for side in (before, after))
            if label in _LISTS:
                changes = members(label, old, new)
            else:
                subject = (_SUBJECTS[label], which) if which else (label,)
                changes = if_changed(subject[0], "; ".join(old) or None, "; ".join(new) or None, *subject[1:])
            found += [(change, _label(key, sides, container)) for change in changes]
    return _gathered(found, _size(matched))


def _texts(workload: Workload) -> dict[tuple[str, str, str], list[str]]:
    texts: dict[tuple[str, str, str], list[str]] = {}
    for aspect in aspects(workload):
        texts.setdefault((aspect.label, aspect.key, aspect.container), []).append(aspect.text)
    return texts


def _variables(pair: Pair, environment: str, matched: _Matched) -> Iterator[Change]:
    before, after = _settings(pair.old, environment), _settings(pair.new, environment)
    # Those of a container that comes or goes are no news.
    passing = _containers(pair.old, environment) ^ _containers(pair.new, environment)
    found = []
    for container, name in sorted(after | before, key=lambda key: key[::-1]):
        old, new = before.get((container, name)), after.get((container, name))
        if old != new and container not in passing:
            found.append((_variable(pair, name, old, new), container))
        elif old == new and new and MASK in new[0] and pair.differs_in_private(environment, container, name):
            found.append((Change("variable {}: its private value changed", name), container))
    return _gathered(found, _size(matched))


def _containers(service: Service, environment: str) -> set[str]:
    workloads = workloads_in(service, environment).values()
    return {"/".join(filter(None, (w.name, container.name))) for w in workloads for container in w.containers}


def _settings(service: Service, environment: str) -> dict[tuple[str, str], tuple[str, bool]]:
    return {
        (container, name): (value.text, value.is_source)
        for containers, name, value in variables_in(service, environment)
        for container in containers or [""]
    }


def _variable(pair: Pair, name: str, old: tuple[str, bool] | None, new: tuple[str, bool] | None) -> Change:
    """A value that goes is not repeated where it may have been a secret: renamed, moved to a Secret, or masked now."""
    if new is None:
        return Change("variables: removed {}", name)
    if new[1]:
        return Change("variable {}: now from {}", name, new[0])
    now = unless_secret(mask_value(name, new[0]), pair.old)
    if old is None:
        return transition("variable {}", None, now, name)
    if old[1]:
        return transition("variable {}", f"from {old[0]}", now, name)
    was = MASK if MASK in new[0] and MASK not in old[0] else unless_secret(mask_value(name, old[0]), pair.new)
    return Change("variable {}: the secret changed", name) if was == now else transition("variable {}", was, now, name)
