"""Tells apart the applications that one Kustomization or Application holds, and gives each its objects."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ...graph.digraph import Digraph
from ..extract.descriptions import labelled
from ..extract.pods import ObjectIndex, Running, running_in
from ..extract.workloads import rank
from ..found import Applied, Environment, Found, by_origin
from ..imported import Origin
from .layout import Home, Layout, bears, words_of
from .owners import Owners
from .slugs import repeated_in

_STORES = frozenset(
    "db database cache queue redis valkey memcached postgres postgresql mysql mariadb mongo mongodb rabbitmq".split()
)
_ROLES = _STORES | frozenset(
    "api app web www ui server frontend backend admin worker workers consumer scheduler cron cronjob cronjobs job jobs "
    "migrate migration migrations backup proxy nginx controller manager operator agent webhook exporter".split()
)
_THE_HOLDERS = ("Kustomization", "ResourceSet", "Application", "ApplicationSet", "Namespace")


@dataclass(eq=False)
class _Head:
    """A release or a workload, as each environment has it."""

    versions: list[Applied]
    running: Running | None
    """None for a release."""
    path: str
    home: Home
    ruled: str
    is_served: bool = False

    @property
    def name(self) -> str:
        return self.versions[0].manifest.name

    def is_store_of(self, other: "_Head") -> bool:
        """As `shop-redis` and `redis` are of `shop`, while `redis` is not of `redis-backup`."""
        words = words_of(self.name)
        return bool(words) and words[-1] in _STORES and _STORES.isdisjoint(words_of(other.name))


@dataclass(eq=False)
class Application:
    name: str
    heads: list[Applied]
    """Its releases and workloads in every environment, the main one first."""
    home: Home
    is_ruled: bool
    """The user's rules name it."""
    has_folder: bool = False
    """Its home holds no other application, and is not its holder's."""
    origin: Origin = field(init=False)

    def __post_init__(self) -> None:
        main = self.heads[0].manifest
        self.origin = main.origin if main.is_flux() else Origin(main.kind, main.namespace, main.name)

    def heads_among(self, objects: Iterable[Applied]) -> list[Applied]:
        here = set(objects)
        return [head for head in self.heads if head in here]


def applications_in(holder: str, folder: str, places: Iterable[Sequence[Applied]], layout: Layout) -> list[Application]:
    """`places` are what the holder applies in each environment. They are judged together, and so grouped alike."""
    home = layout.home_of(folder)
    heads = _heads(places, home, layout)
    _lift_roles(heads, layout)
    by_home: defaultdict[Home, list[_Head]] = defaultdict(list)
    for head in heads:
        by_home[head.home].append(head)
    mixed = {each for each, held in by_home.items() if _is_collection(each, held, holder, layout)}
    pairs = [
        *_by_rule(heads),
        *(pair for each, held in by_home.items() for pair in _by_place(held, layout, is_mixed=each in mixed)),
    ]
    groups = _joined_by_name(_components(heads, pairs), holder, home)
    # A Job that belongs to no application is a step of the holder's own.
    lasting = [group for group in groups if any(h.versions[0].manifest.kind != "Job" or h.ruled for h in group)]
    sharers = Counter(each for group in lasting for each in {head.home for head in group})
    applications = []
    for group in lasting:
        own = [h.home for h in group if h.home and h.home not in mixed and sharers[h.home] == 1]
        servers = [head for head in group if head.is_served]
        group.sort(key=lambda head: _precedence(head, own[0][-1] if own else holder, servers))
        main, ruled = group[0], next(filter(None, (head.ruled for head in group)), "")
        name = ruled or _name(group, main.home[-1] if main.home in own else PurePosixPath(main.path).stem)
        versions = [applied for head in group for applied in head.versions]
        applications.append(Application(name, versions, main.home, bool(ruled), main.home in own and main.home != home))
    return applications


def _heads(places: Iterable[Sequence[Applied]], home: Home, layout: Layout) -> list[_Head]:
    """A name that no environment has twice is one head, also where its namespace differs."""
    found, twice, served = [], set[tuple[str, str]](), set[Applied]()
    for objects in places:
        around = ObjectIndex(objects)
        here = [a for a in objects if a.manifest.is_flux("HelmRelease") or a in around.running]
        twice |= repeated_in([[(a.manifest.kind, a.manifest.name) for a in here]])
        served.update(each.applied for service in around.by_kind["Service"] for each in around.behind(service.manifest))
        found += [(applied, around.running.get(applied)) for applied in here]
    heads: dict[tuple[str, ...], _Head] = {}
    for applied, running in found:
        key, path = (applied.manifest.kind, applied.manifest.name), applied.path_in(layout.repository)
        new = _Head([], running, path, layout.home_of(path) if path else home, layout.ruled(path, "service"))
        head = heads.setdefault((*key, applied.manifest.namespace) if key in twice else key, new)
        head.versions.append(applied)
        head.is_served |= applied in served
    return list(heads.values())


def _is_role(name: str) -> bool:
    return _ROLES.issuperset(words_of(name))


def _lift_roles(heads: list[_Head], layout: Layout) -> None:
    """`shop/db` is a part of `shop`, unless each such folder holds something with a name of its own."""
    homes = {head.home for head in heads}
    for head in (head for head in heads if head.running and len(head.home) > 1 and _is_role(head.home[-1])):
        above = head.home[:-1]
        if not layout.is_generic(above[-1]) and (above in homes or _is_role(head.name)):
            head.home = above


def _is_collection(home: Home, heads: list[_Head], holder: str, layout: Layout) -> bool:
    """Whether the files of a folder are of several applications."""
    name = home[-1] if home and not layout.is_generic(home[-1]) else holder
    if layout.is_generic(name):
        return True
    if any(bears(head.name, name) and _is_role(head.name.replace(name, "")) for head in heads):
        return False
    servers = [h for h in heads if (h.is_served or not h.running) and not _is_role(h.name) and not bears(h.name, name)]
    return len({head.path for head in servers}) > 1 and len({words_of(head.name)[0] for head in servers}) > 1


def _by_rule(heads: list[_Head]) -> Iterator[tuple[_Head, _Head]]:
    first: dict[str, _Head] = {}
    return ((first.setdefault(head.ruled, head), head) for head in heads if head.ruled)


def _by_place(heads: list[_Head], layout: Layout, *, is_mixed: bool) -> Iterator[tuple[_Head, _Head]]:
    """Workloads that are kept together are one application, with the release among them if there is just one."""
    together: defaultdict[object, list[_Head]] = defaultdict(list)
    for head in (head for head in heads if not head.ruled):
        if not is_mixed:
            together[None].append(head)
        elif not head.path:
            together[head.versions[0].manifest.namespace].append(head)
        elif not layout.is_generic(stem := PurePosixPath(head.path).stem):
            together[stem].append(head)
    for held in together.values():
        releases = [head for head in held if not head.running]
        plain = [head for head in held if head.running]
        # The release of a database stays a service of its own, and takes nothing from the one that it is for.
        releases = [head for head in releases if not any(map(head.is_store_of, releases))]
        if len(releases) > 1:
            plain = [head for head in plain if not any(head.name.startswith(release.name) for release in releases)]
        yield from ((releases[0] if len(releases) == 1 else plain[0], head) for head in plain)


def _components(heads: list[_Head], pairs: Iterable[tuple[_Head, _Head]]) -> list[list[_Head]]:
    numbers = {head: str(number) for number, head in enumerate(heads)}
    islands = Digraph(numbers.values(), ((numbers[a], numbers[b]) for a, b in pairs)).islands()
    first = {each: members[0] for members in islands for each in members}
    groups: defaultdict[str, list[_Head]] = defaultdict(list)
    for head, number in numbers.items():
        groups[first.get(number, number)].append(head)
    return list(groups.values())


def _joined_by_name(groups: list[list[_Head]], holder: str, home: Home) -> list[list[_Head]]:
    """`shop-worker` joins `shop`, unless it has a folder of that name. No release joins another."""

    def key(head: _Head, name: str) -> tuple[str, ...]:
        manifest = head.versions[0].manifest
        return manifest.spec.text("targetNamespace") or manifest.namespace, *words_of(name)

    heads = [head for group in groups for head in group]
    named = {key(head, head.name): head for head in sorted(heads, key=lambda head: not head.running)}
    namesake = next((head for head in heads if head.name == holder), None)
    pairs = [(group[0], head) for group in groups for head in group]
    for group in (group for group in groups if all(head.running and not head.ruled for head in group)):
        head = min(group, key=lambda head: len(head.name))
        whole, folder = key(head, head.name), "".join(head.home[-1:])
        starts = [whole[:size] for size in range(len(whole), 1, -1)]
        other = next((named[start] for start in starts if named.get(start, head) not in group), None)
        is_apart = other and other.home != head.home and bears(head.name, folder) and not _is_role(folder)
        if other and not (is_apart and not bears(other.name, folder)):
            pairs.append((other, head))
            continue
        if image := next((start for start in starts if start == key(head, _image_of(head))), None):
            # The server and the worker of one program, which both bear the name of its image.
            pairs.append((named.setdefault((*image, "of the image"), head), head))
        if namesake and home and head.home[: len(home)] != home:
            # The overlay of one application brings its database from a folder that many share.
            pairs.append((namesake, head))
    return _components(heads, pairs)


def _image_of(head: _Head) -> str:
    image = next((each.text("image") for each in head.running.containers), "") if head.running else ""
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0]


def _precedence(head: _Head, name: str, servers: list[_Head]) -> tuple[object, ...]:
    """A release comes first, unless it only installs the database of a server beside it."""
    if head.running:
        return 1, *rank(head.running, name)
    is_lesser = head.name != name and any(map(head.is_store_of, servers))
    return 2 if is_lesser else 0, len(head.name), head.name


def _name(group: list[_Head], place: str) -> str:
    """`place` is the name of its own folder, or else of its file."""
    main = group[0]
    if not main.running:
        return main.name
    if len(group) > 1 and all(head.name.startswith(f"{_image_of(main)}-") for head in group):
        return _image_of(main)
    is_after_place = main.name.startswith(place) and (len(group) > 1 or _is_role(main.name.removeprefix(place)))
    is_one_of_many = len(group) > 1 and bool(main.home) and place == main.home[-1] and not main.name.endswith(place)
    is_nameless = _is_role(main.name) and bool(main.home) and place == main.home[-1]
    return place if place and (is_after_place or is_one_of_many or is_nameless) else main.name


def share_out(
    applications: list[Application], objects: list[Applied], made: Mapping[Applied, list[Applied]], layout: Layout
) -> dict[Application | None, list[Applied]]:
    """One environment's objects by application. The holder, None, keeps what is of none or of several.

    `made` has the objects that each release installs, which tell what it selects and mounts.
    """
    here = set(objects)
    heads = {head: application for application in applications for head in application.heads if head in here}
    of_releases = {each: application for head, application in heads.items() for each in made.get(head, [])}
    known = [applied for applied in (*objects, *of_releases) if not applied.manifest.is_secret]
    around = ObjectIndex(known)
    runners = {each: application for each, application in (heads | of_releases).items() if each in around.running}
    owners = Owners(list(runners), known, around)
    kept_with: defaultdict[object, set[Application]] = defaultdict(set)
    for head, application in heads.items():
        for key in filter(None, (head.file, application.home if application.has_folder else None)):
            kept_with[key].add(application)
    shares: dict[Application | None, list[Applied]] = {None: []}
    for applied in objects:
        manifest = applied.manifest
        if applied in heads or manifest.kind in _THE_HOLDERS:
            takers = {heads.get(applied)}
        else:
            takers = {runners[head] for head in owners.of(applied)} or {*kept_with[applied.file]}
            takers = takers or {*kept_with[layout.home_of(applied.path_in(layout.repository))]}
        # A Service is an address of each that it selects.
        is_taken = len(takers) == 1 or (manifest.kind == "Service" and takers and around.behind(manifest))
        for taker in takers if is_taken else [None]:
            shares.setdefault(taker, []).append(applied)
    return shares


def source_of(application: Application, head: Applied, layout: Layout) -> str:
    """A release is its file. Workloads are their folder, where that is theirs alone."""
    path = head.path_in(layout.repository)
    is_folder = path and application.has_folder and not head.manifest.is_flux()
    return PurePosixPath(path).parent.as_posix() if is_folder else path


def secrets_apart(objects: list[Applied]) -> tuple[list[Applied], list[Applied]]:
    return [a for a in objects if not a.manifest.is_secret], [a for a in objects if a.manifest.is_secret]


def parts_of(
    origin: Origin, holder: Found, shares: Mapping[Application | None, list[Applied]], layout: Layout
) -> Iterator[tuple[Application, Found]]:
    """Each application as a service of its own, below the holder with that origin."""
    spaces = {a.manifest.name: a.manifest.marks for a in holder.applied if a.manifest.kind == "Namespace"}
    for application, share in shares.items():
        if application is None:
            continue
        objects, secrets = secrets_apart(share)
        head = application.heads_among(objects)[0]
        main, running = head.manifest, running_in(head)
        marks, space = [main.marks, running.labels if running else {}], spaces.get(main.namespace, {})
        facts = {
            "description": labelled("description", marks),
            "layer": labelled("layer", marks) or holder.facts.get("layer", ""),
            "owner": labelled("owner", marks) or holder.facts["owner"] or labelled("owner", [space]),
            "type": main.kind,
            "namespace": main.namespace,
            "applied_by": str(origin),
            "source": source_of(application, head, layout) or holder.facts["source"],
        }
        yield application, Found(facts, objects, part_of=origin, secrets=secrets)


def split_collections(environments: Mapping[str, Environment], layout: Layout) -> dict[Origin, str]:
    """Adds a service for each application of those that bear a collection's name and hold several. Returns their names.

    A chart's objects stay together, as its templates do not tell applications apart.
    """
    names = {}
    for origin, each in by_origin(environments).items():
        founds = list(each.values())
        paths = (applied.path_in(layout.repository) for found in founds for applied in found.applied)
        is_collection = layout.says_several(origin.name) or any(layout.ruled(path, "service") for path in paths)
        if not is_collection or any(found.facts.get("chart") for found in founds):
            continue
        places = ([a for a in found.applied if not a.manifest.is_flux()] for found in founds)
        applications = applications_in(origin.name, founds[0].facts.get("source", ""), places, layout)
        for place, found in each.items() if len(applications) > 1 else ():
            shares = share_out(applications, [*found.applied, *found.secrets], {}, layout)
            found.applied, found.secrets = secrets_apart(shares[None])
            for application, part in parts_of(origin, found, shares, layout):
                part.facts |= {key: found.facts[key] for key in ("cluster", "applied_by") if found.facts.get(key)}
                part.caveats = list(found.caveats)
                environments[place].services.setdefault(application.origin, part)
                names[application.origin] = application.name
    return names
