"""Tells the files that feed one service alone from a chart or a base that it shares. Its owner is theirs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from ...model.options import sounds_like_production
from ...model.places import environment_of
from ..found import Applied, Environment, Found, everywhere
from ..imported import Origin
from ..tracing.tracer import Tracer

_MOST_FILES = 10
_NAME_NO_SERVICE = frozenset(
    "api app application backend base chart common cronjob frontend job server service svc web webapp worker".split()
)
"""A folder of such a name is not the own of services whose names have that word."""


def users_of(environments: Mapping[str, Environment]) -> dict[Path, set[Origin]]:
    """By each file and folder, the services that it feeds anywhere."""
    users: defaultdict[Path, set[Origin]] = defaultdict(set)
    for origin, found in everywhere(environments):
        for path in {*inputs_of(found), *_declared_in(found), *(applied.file for applied in found.applied)}:
            if path:
                users[path].add(origin)
    return users


def give_own_sources(environments: Mapping[str, Environment], tracers: Mapping[str, Tracer], repository: Path) -> None:
    """Sets `source` where that was shared, and adds `own_files` and `owner_file`."""
    users, sharing = users_of(environments), defaultdict[str, set[Origin]](set)
    for origin, found in everywhere(environments):
        sharing[found.facts.get("source", "")].add(origin)

    def own(paths: Iterable[Path]) -> list[str]:
        alone = (path for path in paths if len(users[path]) == 1 and path.is_relative_to(repository))
        return [path.relative_to(repository).as_posix() for path in alone if path.is_file()]

    places: defaultdict[Origin, dict[str, Found]] = defaultdict(dict)
    for name, here in environments.items():
        for origin, found in (pair for pair in here.services.items() if pair[1].facts.get("source")):
            places[origin][name] = found
            if found.declared and is_shared(found.facts["source"], sharing[found.facts["source"]]):
                if values := own(inputs_of(found)):
                    found.facts["source"] = values[0]
                elif entry := tracers[name].declaration(found.declared):
                    found.facts["source"] = entry.file
    for each in places.values():
        sources = tuple(f"{found.facts['source']}/".removeprefix("./") for found in each.values())
        # Another environment's files are often a test team's.
        main = [found for name, found in each.items() if sounds_like_production(environment_of(name))]
        files = [file for read in (inputs_of, _declared_in) for f in main or each.values() for file in own(read(f))]
        others = [file for file in dict.fromkeys(files) if not f"{file}/".startswith(sources)]
        for found in each.values() if others else ():
            found.facts["own_files"] = others[:_MOST_FILES]
    for name, here in environments.items():
        _mark_shared_labels(here, tracers[name], users)


def _mark_shared_labels(here: Environment, tracer: Tracer, users: Mapping[Path, set[Origin]]) -> None:
    """An owner's label that a shared chart or base puts on all its users says whose that chart is."""
    alike: defaultdict[tuple[str, Path], list[tuple[Origin, Applied, list[str]]]] = defaultdict(list)
    for origin, found in here.services.items():
        owner = found.facts.get("owner")
        if not owner or (found.declared and any(_keys_of(owner, found.declared))):
            continue
        applied, keys = next(((a, keys) for a in found.applied for keys in _keys_of(owner, a)), (None, []))
        if applied and applied.file and len(users[applied.file]) > 1:
            alike[owner, applied.file].append((origin, applied, keys))
    written: defaultdict[tuple[str, ...], list[Origin]] = defaultdict(list)
    for (owner, _), labelled in alike.items():
        for origin, applied, keys in labelled if len(labelled) > 1 else ():
            if node := tracer.value(applied, keys, owner):
                written[node.file, *node.keys].append(origin)
    for (file, *_), origins in written.items():
        for origin in origins if is_shared(file.rpartition("/")[0], origins) else ():
            here.services[origin].facts["owner_file"] = file


def _keys_of(text: str, applied: Applied) -> Iterator[list[str]]:
    for kind in ("labels", "annotations"):
        yield from ([kind, key] for key, value in applied.manifest.mapping("metadata", kind).items() if value == text)


def inputs_of(found: Found) -> dict[Path, None]:
    return {each: None for applied in found.applied for each in applied.inputs if isinstance(each, Path)}


def _declared_in(found: Found) -> list[Path]:
    return [found.declared.file] if found.declared and found.declared.file else []


def is_shared(folder: str, users: Collection[Origin]) -> bool:
    """`apps/shop/base` is still the own folder of `shop-eu` and `shop-us`, as both are named after it."""
    parts = folder.split("/")
    return len(users) > 1 and not any(
        all(is_named_for(user.name, part) for user in users) for part in parts[1:] or parts
    )


def is_named_for(name: str, word: str) -> bool:
    """As `shop-api` is for `shop`, though not for `api`."""
    return word == name or (word not in _NAME_NO_SERVICE and f"-{word}-" in f"-{name}-")
