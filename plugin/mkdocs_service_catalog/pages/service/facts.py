"""The plain facts of a service: who answers for it, what kind of thing it is, and how it is deployed."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from ...loading.repository import code_address
from ...model.places import listed
from ...model.placing import Placed, is_unseen, placed, places_of, states
from ...model.platform import Service
from ...prose.links import is_openable, scheme_of
from ..context import Context
from ..provenance import Citation, Cited


class Line(NamedTuple):
    text: str
    is_code: bool = False
    url: str = ""
    folder: str = ""
    """That of a page of ours, in place of `url`."""
    note: str = ""


class Fact(NamedTuple):
    label: str
    lines: list[Placed[Line]]


class CodeOwners(NamedTuple):
    """Where its owner is taken from."""

    handles: list[str]
    place: str
    url: str
    people: tuple[str, ...]


def code_owners_of(context: Context, service: Service) -> CodeOwners | None:
    if service.insights.owner or not service.owner:
        return None
    if not (owned := service.code_owned):
        if label := service.facts.owner_file:
            return CodeOwners([], label, context.history.file_url(service, label), ())
        written = _citation(context, service, "owner")
        return CodeOwners([service.owner], str(written), written.url, ()) if written.file else None
    # The catalog's paths may start in a folder, where this one starts at the top.
    url = context.history.url_in(service.in_catalog.file, owned.file, from_top=True)
    return CodeOwners(owned.handles, f"{owned.file}:{owned.line}", url, owned.people)


def contacts_of(context: Context, service: Service) -> list[Line]:
    """Its own contact does not hide its team's pager."""
    platform = context.review.platform
    whose = "the catch-all owner" if service.has_catch_all_owner else "its team"
    own = service.insights.contact
    notes = {own: ""}
    if team := platform.teams.get(platform.team_keys.get(service.owner, "")):
        notes.setdefault(team.pager, f"pager of {whose}")
        notes.setdefault(team.chat, f"chat of {whose}")
    notes.setdefault(service.contact, f"of {whose}")
    return [Line(text, note=note) for text, note in notes.items() if text and (not note or text not in own)]


def code_of(context: Context, service: Service) -> Cited[str] | None:
    if not (url := code_address(service.code_url)):
        return None
    citation = Citation() if service.insights.code_url else _citation(context, service, "code_url")
    return Cited(url, (), (Placed(citation),) if citation.url else ())


def _citation(context: Context, service: Service, fact: str) -> Citation:
    """For a fact that the first of its environments gives."""
    return context.history.cite_fact(service, places_of(service, context.review.platform.environments)[0], fact)


class Facts:
    """Each is said once where environments agree, and with their names where they differ."""

    def __init__(self, context: Context, service: Service) -> None:
        self._context, self._service = context, service
        self._environments = context.review.platform.environments
        self._places = places_of(service, self._environments)
        self._unseen = {place for place in self._places if is_unseen(service, place)}
        self._facts = {place: service.facts_in(place) for place in ("", *self._places)}
        self._is_uniform = not self._unseen and all(facts is service.facts for facts in self._facts.values())
        self._kind = [Fact("Type", self._stated("type", Line)), Fact("Namespace", self._stated("namespace", _code))]

    def about(self) -> list[Fact]:
        """For the first screen, which has room for one value of each."""
        service, context = self._service, self._context
        layer = Line(service.layer, folder=context.layout.layer_folder(service.layer) if service.layer else "")
        single = {
            "Tier": Line(service.insights.tier),
            "Lifecycle": Line(service.facts.lifecycle),
            context.review.platform.layer_word: layer,
            "Formerly": Line(", ".join(service.insights.aliases)),
        }
        facts = [Fact(label, [Placed(line)]) for label, line in single.items() if line.text]
        return [fact for fact in self._kind if len(fact.lines) == 1] + facts

    def wiring(self) -> list[Fact]:
        """What only the tool that deploys it acts on."""
        parents = [line for line in self._stated("part_of", self._holder) if line.value.text]
        seen = [place for place in self._places if place not in self._unseen]
        facts = [
            *(fact for fact in self._kind if len(fact.lines) > 1),
            Fact("Source", self._sources),
            Fact("Origin", self._origins()),
            Fact("Applied by", parents),
            Fact("Cluster", self._clusters()),
            Fact("Chart", self._stated("chart", _code)),
            Fact("Chart version", self._stated("chart_version", _code)),
            Fact("Chart repository", self._stated("repo_url", _address)),
            Fact("Release", self._stated("release", _code)),
            Fact("Health checks", placed(seen if seen and not self._is_uniform else [""], self._checks)),
            Fact("Timeout", self._stated("timeout", Line)),
        ]
        return [fact for fact in facts if fact.lines]

    @property
    def source_url(self) -> str:
        return self._sources[0].value.url if self._sources else ""

    def caveats(self) -> list[Placed[str]]:
        caveats = [caveat for caveat in self._service.facts.caveats if not caveat.refused]
        return placed(self._places, lambda place: [c.text for c in caveats if c.is_in(place)]) if caveats else []

    def _stated(self, key: str, line: Callable[[str], Line]) -> list[Placed[Line]]:
        if self._is_uniform:
            return [Placed(line(text))] if (text := getattr(self._service.facts, key)) else []
        known = [place for place in self._places if place not in self._unseen or states(self._service, place, key)]
        texts = {place: getattr(self._facts[place], key) for place in known or [""]}
        if len(distinct := set(texts.values())) == 1:
            return [Placed(line(text)) for text in distinct if text]
        return placed(list(texts), lambda place: [line(texts[place])] if texts[place] else [])

    def _holder(self, slug: str) -> Line:
        if not (holder := self._context.refs.get(slug)):
            return Line("")
        return Line(holder.name, folder=f"services/{slug}", note="" if holder.enabled else "disabled")

    @cached_property
    def _sources(self) -> list[Placed[Line]]:
        history, service = self._context.history, self._service

        def linked(source: str, place: str) -> Line:
            if scheme_of(source):
                return _address(source)
            entry = history.cite_fact(service, place or self._places[0], "source")
            return Line(source, True, entry.url if entry.file == source else history.file_url(service, source, place))

        return [
            Placed(linked(item.value.text, next(iter(item.environments), "")), item.environments)
            for item in self._stated("source", Line)
        ]

    def _clusters(self) -> list[Placed[Line]]:
        """Those of an environment are one fact."""
        if self._is_uniform:
            return self._stated("cluster", lambda name: _code(listed([name])))
        service = self._service
        names = service.deployed_in(self._environments)
        known = [name for name in names if states(service, name, "cluster", "clusters")] or [""]
        return placed(known, lambda name: [_code(text)] if (text := listed(service.clusters_in(name))) else [])

    def _checks(self, place: str) -> Iterable[Line]:
        facts = self._facts[place]
        if facts.wait:
            yield Line("All that it applies")
        for check in facts.health_checks:
            where = f" in {check.namespace}" if check.namespace else ""
            yield Line(f"{check.kind} {check.name}{where}", note=check.api_version)

    def _origins(self) -> list[Placed[Line]]:
        """Where one service stands for objects of several names, its `origin` may be the name of none."""
        origin = self._service.facts.origin
        if not origin:
            return []
        kind = f"{origin.partition('/')[0]}/"
        applied_by = {place: self._facts[place].applied_by for place in self._places}
        names = {place: name if name.startswith(kind) else origin for place, name in applied_by.items()}
        if len(set(names.values())) > 2:
            # A name for each of many clusters is said once.
            general = {place: _without_cluster(name, self._facts[place].cluster) for place, name in names.items()}
            names = general if len(set(general.values())) + 1 < len(set(names.values())) else names
        return placed(self._places, lambda place: [_code(names[place].replace("//", "/"))])


def _code(text: str) -> Line:
    return Line(text, is_code=True)


def _address(text: str) -> Line:
    return Line(text, is_code=True, url=text if is_openable(text) else "")


def _without_cluster(origin: str, cluster: str) -> str:
    start, _, name = origin.rpartition("/")
    spellings = [r"\$\{CLUSTER_NAME\}", *([re.escape(cluster)] if cluster else [])]
    return f"{start}/" + re.sub(rf"(?<![a-z0-9])(?:{'|'.join(spellings)})(?![a-z0-9])", "<cluster-name>", name)
