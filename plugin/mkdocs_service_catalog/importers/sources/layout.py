"""What the folders of a repository say of its clusters and services, and the layers that follow."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import PurePosixPath

from ...folders import Refusal
from ...model.places import places_on
from ..found import Environment, by_origin
from ..imported import Origin
from ..manifest import Manifest
from ..request import Request
from .names import STAGES
from .paths import expression_of

Home = tuple[str, ...]
"""The folders of a path that tell one service from another: `apps/base/shop` and `apps/shop/prod` have one home."""

_ROOTS = frozenset("kubernetes k8s manifests gitops deploy flux fluxcd kustomizations".split())
_NOISE = STAGES | frozenset(
    "base bases overlay overlays env envs environments cluster clusters app main common shared default "
    "templates resources upstream".split()
)
_ABOVE_CLUSTERS = STAGES | {"clusters", "envs", "environments"}
_OF_TEAMS = frozenset("namespaces tenants teams".split())
_COLLECTIONS = _OF_TEAMS | frozenset(
    "apps applications infra infrastructure platform services workloads components controllers operators addons "
    "configs releases helmreleases deployments charts helm kustomize all".split()
)
_FILLERS = frozenset("flux system sync entry root core config release".split())
_NO_FOLDER = re.compile(r"\.(?:ya?ml|json)$", re.IGNORECASE)


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def bears(name: str, part: str) -> bool:
    """As `shop-api` bears both `shop` and `api`."""
    return bool(words_of(part)) and f" {' '.join(words_of(part))} " in f" {' '.join(words_of(name))} "


def is_of_a_team(home: Home) -> bool:
    return len(home) > 1 and home[-2] in _OF_TEAMS


class Layout:
    def __init__(self, request: Request) -> None:
        self.repository, self._rules = request.path.resolve(), request.rules.groups
        entries = [PurePosixPath(path.lower()).parts for paths in request.entries.values() for path in paths]
        # The folders of clusters, such as `prod/00`, come again in each service's overlays.
        starts = (next((at for at, part in enumerate(parts) if part in _ABOVE_CLUSTERS), -1) for parts in entries)
        clusters = (parts[start:] for parts, start in zip(entries, starts, strict=True))
        names = {*map(str.lower, request.entries), *(part for parts in clusters for part in parts)}
        self._places = names - _COLLECTIONS

    def home_of(self, path: str, *, kept: frozenset[str] = frozenset()) -> Home:
        parts = [re.sub(r"^(?:\d+[-_.](?=\D)|[._](?=\w))", "", part) for part in PurePosixPath(path.lower()).parts]
        parts = parts[:-1] if _NO_FOLDER.search(path) else parts
        roots = [at for at, part in enumerate(parts) if part in _ROOTS and _COLLECTIONS.isdisjoint(parts[:at])]
        parts = parts[roots[-1] + 1 if roots else 0 :]
        # Below a service's folder, `app` is a part of it. At the top it holds them all.
        kept = kept | {"app"} if parts[:1] == ["app"] else kept
        return tuple(
            part
            for part in parts
            if part not in self._places and (part in kept or part not in _NOISE) and not re.match(r"v?[\d.]+$", part)
        )

    def is_generic(self, name: str) -> bool:
        """Whether a name, such as `infra-controllers` or `apps-prod`, could be that of any collection."""
        known = (_COLLECTIONS, _NOISE, _ROOTS, _FILLERS, self._places)
        for place in (place for place in self._places if not place.isalnum()):
            name = name.replace(place, "")
        return all(word.isdigit() or any(word in each for each in known) for word in words_of(name))

    def says_several(self, name: str) -> bool:
        """As `apps-prod` does. An application may well be called `release` or `core`."""
        return self.is_generic(name) and not _COLLECTIONS.isdisjoint(words_of(name))

    def ruled(self, path: str, key: str) -> str:
        """The `layer` or the `service` that the first rule for a file or a folder gives."""
        for rule in self._rules if path else ():
            match = _pattern(rule.path).fullmatch(f"{path}/")
            if match and (name := match.groupdict().get(key) or getattr(rule, key)):
                rule.mark_used()
                return _NO_FOLDER.sub("", name)
        return ""


@cache
def _pattern(path: str) -> re.Pattern[str]:
    """For a path that ends in a slash. What matches a folder matches all below it."""
    folders = re.sub(r"(?:\*\*/)+", "**/", "/".join(PurePosixPath(path.strip("/")).parts) + "/")
    glob = re.sub(r"\*{3,}|\*\*(?!/)", "*", folders)
    fields = {f"{{{name}}}": (name, "[^/]+") for name in ("layer", "service")}
    return re.compile(expression_of(glob, {"**/": "(?:[^/]+/)*?", "*": "[^/]*"}, fields) + ".*")


def give_layers(
    environments: Mapping[str, Environment],
    layout: Layout,
    paths: Mapping[Origin, str] | None = None,
    fixed: Mapping[Origin, str] | None = None,
) -> None:
    """One rule for the whole repository: what the sources suggest if most services have that, else their folders.

    A source suggests a layer in `facts`, from `part-of` or a project. The user's rules and a label `layer` always win.
    `paths` places the services that have no `source`, and `fixed` has the layers of those that no folder places.
    """
    paths, fixed = paths or {}, fixed or {}
    services = {origin: list(each.values()) for origin, each in by_origin(environments).items()}

    def stated(origin: Origin, fact: str) -> str:
        return next(filter(None, (found.facts.get(fact) for found in services[origin])), "")

    placed = {o: stated(o, "source") or paths.get(o) or paths.get(services[o][0].part_of or o, "") for o in services}
    suggested = {origin: stated(origin, "layer") for origin in services}
    holders = {found.part_of for each in services.values() for found in each}
    voters = [origin for origin in services if origin not in holders] or list(services)
    own = dict(placed)
    for origin, holder in ((origin, each[0].part_of) for origin, each in services.items()):
        # A team's or an application's holder may bring a part from a folder that many share.
        if holder and holder in placed and origin.kind != holder.kind and not layout.is_generic(holder.name):
            above = layout.home_of(placed[holder])
            own[origin] = placed[holder if above and above[:1] != layout.home_of(placed[origin])[:1] else origin]
    folders = _by_folder(own, voters, layout)
    names = [suggested[origin] for origin in voters if suggested[origin]]
    says_less = len(set(names)) == 1 and len(names) == len(voters) and len({folders[o] for o in voters} - {""}) > 1
    is_followed = len(names) * 2 >= len(voters) and not says_less
    for origin, each in services.items():
        holding = services.get(each[0].part_of, []) if each[0].part_of else []
        marked = [m for found in (*each, *holding) for m in found.watched[:1]]
        marked += (applied.manifest for found in each for applied in found.applied)
        is_stated = bool(suggested[origin]) and suggested[origin] in _layer_labels(marked)
        layer = layout.ruled(placed[origin], "layer") or (suggested[origin] if is_followed or is_stated else "")
        for found in each:
            found.facts["layer"] = layer or fixed.get(origin) or folders[origin]


def _layer_labels(manifests: list[Manifest]) -> Iterator[str]:
    for manifest in manifests:
        common = manifest.spec.at("commonMetadata")
        marks = manifest.marks | common.mapping("labels") | common.mapping("annotations")
        yield from (value.strip() for key, value in marks.items() if key.rpartition("/")[2].lower() == "layer")


def _by_folder(paths: Mapping[Origin, str], voters: list[Origin], layout: Layout) -> dict[Origin, str]:
    """A top folder is a layer. Where most of its services lie in groups below it, each group is one in its place."""
    homes = {origin: layout.home_of(path) for origin, path in paths.items()}
    votes: Counter[Home] = Counter()
    for origin in voters:
        home, file = homes[origin], PurePosixPath(paths[origin])
        own = (*home, file.stem) if _NO_FOLDER.search(file.name) else home
        is_grouped = (
            len(own) > 2
            and not layout.is_generic(own[1])
            and (own[1] != origin.name or own[1] in home[2:])
            and any(bears(origin.name, part) or bears(part, origin.name) for part in own[2:])
        )
        votes[home[:1]] += 1 if is_grouped or is_of_a_team(home[:2]) else -1
    # One group may be called `dev`. Where most services lie below such a name, it is an environment's.
    staged = {origin: layout.home_of(path, kept=STAGES) for origin, path in paths.items()}
    staged = {origin: home for origin, home in staged.items() if home[1:2] != homes[origin][1:2]}
    sizes, staged_sizes = (Counter(homes[origin][:1] for origin in each) for each in (homes, staged))
    layers = {}
    for origin, home in homes.items():
        if votes[home[:1]] > 0:
            is_group = origin in staged and staged_sizes[home[:1]] * 2 < sizes[home[:1]]
            is_own = bears(origin.name, "".join(home[1:2]))
            layers[origin] = "".join((staged[origin] if is_group and is_own else home)[1:2] or home)
        else:
            is_own = len(home) == 1 and bears(origin.name, home[0]) and not layout.is_generic(home[0])
            layers[origin] = home[0] if home and not is_own else ""
    return layers


def entries_by_place(request: Request) -> dict[str, str]:
    """Several entries of one environment are its clusters. This names them."""
    found: dict[str, str] = {}
    for environment, written in request.entries.items():
        paths = {_parts(request, path): path for path in written}
        names = _what_tells_apart(list(paths))
        for (index, parts), rule in product(enumerate(paths), request.rules.clusters):
            if len(paths) > 1 and rule.entry and _parts(request, rule.entry) == parts:
                rule.mark_used()
                names[index] = rule.name
        if len(set(names)) < len(names):
            raise Refusal(f"Two clusters of {environment} have one name: {', '.join(names)}. Name each in the rules.")
        found |= dict(zip(places_on(environment, names), paths.values(), strict=True))
    return found


def _parts(request: Request, path: str) -> tuple[str, ...]:
    return PurePosixPath(os.path.relpath(request.path / path, request.path)).parts


def _what_tells_apart(paths: list[tuple[str, ...]]) -> list[str]:
    """`00` and `01` of `clusters/prod/00/flux` and `clusters/prod/01/flux`."""
    while all(len(parts) > 1 for parts in paths) and len({parts[0] for parts in paths}) == 1:
        paths = [parts[1:] for parts in paths]
    while all(len(parts) > 1 for parts in paths) and len({parts[-1] for parts in paths}) == 1:
        paths = [parts[:-1] for parts in paths]
    return ["-".join(parts) or "root" for parts in paths]
