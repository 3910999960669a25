"""Which Kustomizations are one service, and which only hold others. It is the same in every environment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ...found import Applied
from ...imported import HidesObjects, Origin, slug_of
from ...manifest import Manifest
from ...request import Request
from ..applications import Application, applications_in
from ..layout import Layout, bears, is_of_a_team
from ..slugs import Given, give_slugs
from .cluster import Cluster, Unit


@dataclass
class Holding:
    applications: list[Application]
    is_split: bool = False
    """Each application is a service of its own, beside the Kustomization."""
    stands_for: Application | None = None
    """The only one, where the Kustomization's name and folder are those of a collection, and so give way to its."""
    is_unseen: bool = False


def is_flux_itself(manifest: Manifest) -> bool:
    labels = manifest.mapping("metadata", "labels")
    return labels.get("app.kubernetes.io/part-of") == "flux" and "app.kubernetes.io/instance" in labels


def own_in(unit: Unit) -> list[Applied]:
    return [applied for applied in unit.applied if not is_flux_itself(applied.manifest)]


def holdings_in(clusters: Iterable[Cluster], layout: Layout) -> dict[Origin, Holding]:
    units: defaultdict[Origin, list[Unit]] = defaultdict(list)
    for cluster in clusters:
        for origin, unit in cluster.units.items():
            units[origin].append(unit)
    folders = {o: next(filter(None, (layout.path_of(unit.folder) for unit in each)), "") for o, each in units.items()}
    held = {o: applications_in(o.name, folders[o], map(own_in, each), layout) for o, each in units.items()}
    names = Counter(application.name for applications in held.values() for application in applications)
    own_names, parents = {origin.name for origin in units}, {unit.parent for each in units.values() for unit in each}
    holdings = {}
    for origin, applications in held.items():
        holding = holdings[origin] = Holding(applications, is_split=len(applications) > 1)
        holding.is_unseen = any(unit.problem for unit in units[origin])
        if len(applications) != 1 or not _only_holds(origin.name, folders[origin], applications[0], layout):
            continue
        name, is_entry = applications[0].name, any(unit.parent is None for unit in units[origin])
        is_free = name == origin.name or (names[name] == 1 and name not in own_names)
        is_everywhere = all(unit.problem or applications[0].heads_among(unit.applied) for unit in units[origin])
        # What was not read, such as a remote base, may hold further applications.
        may_hold_more = name != origin.name and any(
            isinstance(c, HidesObjects) for u in units[origin] for c in u.caveats
        )
        if may_hold_more:
            holding.is_split = True
        elif is_free and is_everywhere and not is_entry and origin not in parents:
            holding.stands_for = applications[0]
        else:
            holding.is_split = is_entry or applications[0].is_ruled or layout.is_generic(origin.name)
    return holdings


def _only_holds(name: str, folder: str, application: Application, layout: Layout) -> bool:
    """Whether a Kustomization is a collection, or a team's, though it has just one application."""
    home, own = layout.home_of(folder), application.home
    is_below = application.has_folder and own[: len(home)] == home and bears(application.name, own[-1])
    # `shop-sync` and `apps-shop` say no more than `shop`.
    rest = name.replace(application.name, "") if name != application.name and bears(name, application.name) else name
    return application.is_ruled or layout.is_generic(rest) or is_below or (is_of_a_team(home) and name == home[-1])


def slugs_for(holdings: Mapping[Origin, Holding], origins: set[Origin], request: Request) -> Given:
    """What runs has the first choice of a name."""
    replaces: defaultdict[Origin, list[Origin]] = defaultdict(list)
    names: dict[Origin, str] = {}
    unstored = {}
    taken = {*request.slugs.values(), *(slug for slugs in request.formerly.values() for slug in slugs)}
    namesakes = Counter(origin.name for origin in holdings)
    for holder, holding in holdings.items():
        for application in holding.applications:
            origin = application.origin if holding.is_split else holder
            if origin in origins:
                # A release that was a service of its own may have joined others, or now be its holder's only one.
                earlier = {each.manifest.origin for each in application.heads} - origins
                replaces[origin] += [holder, *earlier, *({application.origin} - origins)]
                names |= {origin: application.name} if holding.is_split or holding.stands_for else {}
        if holding.is_split:
            names[holder] = holder.name
        elif holder in names and namesakes[holder.name] == 1 and slug_of(holder.name) not in taken:
            # Even with no stored catalog, insights and links may go by the Kustomization's name.
            unstored[str(holder)] = slug_of(holder.name)
    for stored in (Origin(*key.split("/", 2)) for key in request.slugs if "@" in key and key.count("/") > 1):
        # Namesakes on several clusters were services of their own.
        if (origin := stored._replace(name=stored.name.partition("@")[0])) in origins:
            replaces[origin].append(stored)
    whole = {
        o for o, holding in holdings.items() if not holding.is_split and (holding.applications or holding.is_unseen)
    }
    groups = [whole, {origin for origin in origins if origin not in holdings}]
    return give_slugs(
        groups, replace(request, slugs=unstored | dict(request.slugs)), replaces, names, holdings.keys() - whole
    )
