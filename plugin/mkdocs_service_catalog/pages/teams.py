"""The page of one team."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..checks.review import Review
from ..checks.subject import Subject
from ..diagnostics import counted
from ..model.knowledge import Hidden, known_in_part, partly_known
from ..model.platform import Platform, Service
from ..model.teams import Team
from ..urls import Layout, folder_names
from .apis import api_row
from .context import LONGEST_LIST, Context, Page
from .document import Document, Findable, Ref
from .parts.alerts import meaning_of
from .scorecard import lacks_of
from .services import row_of


@dataclass(frozen=True, kw_only=True)
class TeamDocument(Document):
    def findable(self) -> Iterator[Findable]:
        """The search does not split at this hyphen, so a query for one `-team` does not find them all."""
        yield Findable("top", self.title.replace("-", "\N{NON-BREAKING HYPHEN}"), self.words)


def pages(review: Review, layout: Layout) -> Iterator[Page]:
    if owned := review.platform.owned:
        card = f"{counted(len(review.platform.teams), 'team')}, and what each owns"
        yield Page("teams", _list, "Teams", lambda _: card if review.platform.teams else "No owners yet", is_new=True)
    yield from (Page(layout.team_folder(key), partial(_team, key), is_new=True) for key in owned)


def _list(context: Context) -> Document:
    platform = context.review.platform
    keys = sorted(platform.owned, key=lambda key: (not key, name_of(platform, key).casefold()))
    rows = [(key, name_of(platform, key), platform.teams.get(key, Team()), len(platform.owned[key])) for key in keys]
    caught = {key: sum(each.has_catch_all_owner for each in platform.owned[key]) for key in keys}
    people = {key: _people(platform.owned[key]) for key in keys}
    return context.document("pages/teams.html", "teams", "Teams", rows=rows, caught=caught, people=people)


def _people(services: list[Service]) -> list[str]:
    """Those who approve all that the team has from OWNERS files. Beside an alias, a file may name others."""
    first, *others = [s.code_owned.people for s in services if s.code_owned and s.code_owned.people] or [()]
    return [person for person in first if all(person in people for people in others)]


def _alerts_by_slug(review: Review) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, alert in review.joined.by_name.items():
        for slug in dict.fromkeys([*alert.services, *(slug for slug, _ in alert.claims)]):
            found.setdefault(slug, []).append(name)
    return found


def _partly_known(review: Review) -> list[Service]:
    return partly_known(review.platform, Hidden.OBJECTS)


def _below(platform: Platform, key: str) -> list[str]:
    """The teams within it, at any depth. Parents may form a loop."""
    found = [key] if key else []
    for parent in found:
        teams = platform.teams.items()
        found += [k for k, team in teams if platform.team_keys.get(team.parent) == parent and k not in found]
    return found[1:]


def _lacks(context: Context, key: str) -> bool:
    """Whether the team's own page names something that is missing."""
    platform = context.review.platform
    rows = lacks_of(context, platform.owned[key])
    return not platform.teams[key].contact or any(row.gaps or row.findings for row in rows)


def _team(key: str, context: Context) -> Document:
    review, platform = context.review, context.review.platform
    team, services, known = platform.teams.get(key, Team()), platform.owned[key], platform.team_keys
    alerts = sorted({name for each in services for name in context.once(_alerts_by_slug).get(each.slug, [])})
    below = _below(platform, key)
    within = {key, *below}
    packs, words = context.once(pack_names), context.once(owner_words).get(key, "")
    teams_path, teams_url = context.place_of(review.options.teams_file)
    document = context.document(
        "pages/team.html",
        context.layout.team_folder(key),
        name_of(platform, key),
        words=f"{words} {team.description}",
        names=(words,) * bool(words),
        key=key,
        team=team,
        parent=team.parent and name_of(platform, team.parent),
        children={
            k: name_of(platform, k) for k, other in platform.teams.items() if key and known.get(other.parent) == key
        },
        packs=[packs[owner] for owner in dict.fromkeys(each.owner for each in services) if owner],
        services=[row_of(review, each.slug) for each in services],
        caught={each.slug: True for each in services if each.has_catch_all_owner},
        people=[person for person in _people(services) if person != key],
        meanings=[
            (meaning_of(context, name), bool(a.claims or a.files))
            for name in alerts
            for a in [review.joined.by_name[name]]
        ],
        apis=[api_row(context, name) for name, api in platform.apis.items() if known.get(api.owner, "") == key],
        needs=_neighbours(context, key, is_upstream=True),
        needed_by=_neighbours(context, key, is_upstream=False),
        lacks=[row for row in lacks_of(context, services) if row.gaps or row.findings],
        lacking_below={other: name_of(platform, other) for other in below if _lacks(context, other)},
        unknown=known_in_part(each for each in context.once(_partly_known) if known.get(each.owner, "") in within),
        unowned=0 if services else len(platform.owned.get("", [])),
        longest=LONGEST_LIST if context.is_small else 3,
        teams_path=teams_path,
        teams_url=teams_url,
    )
    return TeamDocument(**vars(document))


def _neighbours(context: Context, key: str, *, is_upstream: bool) -> list[tuple[str, str, list[Ref]]]:
    """Each other team, with those of its services that this one's need directly, or are needed by."""
    platform, graph = context.review.platform, context.review.graph
    relations = (graph.upstream, graph.uses) if is_upstream else (graph.downstream, graph.used_by)
    found: dict[str, list[Ref]] = {}
    for slug in sorted(
        {name for each in platform.owned[key] for edges in relations for name in edges.direct(each.slug)}
    ):
        found.setdefault(platform.team_keys.get(platform.services[slug].owner, ""), []).append(context.refs[slug])
    others = sorted(found.keys() - {key}, key=lambda other: (-len(found[other]), other))
    return [(other, name_of(platform, other), found[other]) for other in others]


def pack_names(subject: Subject) -> dict[str, str]:
    """By owner. The name says whose pack it is, also once it is downloaded."""
    owners = sorted(
        {service.owner for service in subject.platform.services.values()} - {""}, key=lambda n: (n.casefold(), n)
    )
    return {owner: f"incident-pack-{name}.html" for owner, name in folder_names(owners).items()}


def name_of(platform: Platform, owner: str) -> str:
    key = platform.team_keys.get(owner, "")
    return platform.teams[key].name or key if key else "No owner"


def owner_words(subject: Subject) -> dict[str, str]:
    """By owner, what a search should find it by. The search splits names, and `team` would match every other team."""
    teams = subject.platform.teams
    words = {key: dict.fromkeys(re.findall(r"[^\W_]+", f"{key} {team.name}".lower())) for key, team in teams.items()}
    counts = Counter(word for own in words.values() for word in own)
    rarest = {key: min(map(counts.__getitem__, own), default=0) for key, own in words.items()}
    # It does not split a handle such as `@acme/web`, except at a hyphen.
    handles: dict[str, dict[str, None]] = {key: dict.fromkeys([key, *team.aliases]) for key, team in teams.items()}
    for key, services in subject.platform.owned.items():
        for owned in filter(None, (service.code_owned for service in services)):
            handles[key].update(dict.fromkeys(owned.handles))
    found = {
        key: [
            *(w for w in words[key] if counts[w] == rarest[key]),
            *(h.partition("-")[0] for h in handles[key] if "@" in h),
        ]
        for key in teams
    }
    return {owner: " ".join(found[key]) for owner, key in subject.platform.team_keys.items()}
