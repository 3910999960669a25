"""Joins what a service has in each place, so that what is the same is stored once."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from ...model.places import OWN_CLUSTER, OnCluster, environment_of, shortest
from ..imported import Entry, without_empty


def joined(by_place: Mapping[str, list[Entry]], *, in_order: bool = False) -> list[Entry]:
    """Each distinct record once, sorted unless they are in order. One that some places lack names the others."""
    found: dict[str, tuple[int, Entry, dict[str, None]]] = {}
    for place, records in by_place.items():
        for index, record in enumerate(records):
            found.setdefault(json.dumps(record), (index, record, {}))[2][place] = None
    ordered = sorted(found.items(), key=lambda pair: pair[1][0] if in_order else pair[0])
    return [record | _scope(places, by_place) for _, (_, record, places) in ordered]


def joined_by_name(by_place: Mapping[str, list[Entry]]) -> list[Entry]:
    """For records of variables. One name that differs in a place does not repeat all the others for it."""
    tables = ("values", "sources")
    found: defaultdict[tuple[str, str, str, str], dict[str, None]] = defaultdict(dict)
    for place, records in by_place.items():
        for record in records:
            head = json.dumps(beyond(record, dict.fromkeys(tables)))
            for table in tables:
                for name, value in record.get(table, {}).items():
                    found[head, table, name, value][place] = None
    groups: dict[tuple[str, tuple[str, ...]], Entry] = {}
    for (head, table, name, value), places in found.items():
        groups.setdefault((head, tuple(places)), {}).setdefault(table, {})[name] = value
    return [
        json.loads(head)
        | {key: dict(sorted(held[key].items())) for key in tables if key in held}
        | _scope(places, by_place)
        for (head, places), held in groups.items()
    ]


def _scope(places: Collection[str], every: Collection[str]) -> Entry:
    return {"environments": [*map(str, shortest(places, every))]} if len(places) < len(every) else {}


def common(tables: Iterable[Entry]) -> Entry:
    first, *others = [*tables] or [{}]
    return {key: value for key, value in first.items() if all(key in each and each[key] == value for each in others)}


def beyond(table: Entry, shared: Entry) -> Entry:
    return {key: value for key, value in table.items() if key not in shared}


def by_environment(stated: Mapping[str, Entry]) -> dict[str, Entry]:
    """From what each place states. An environment holds what its clusters agree on, and each cluster the rest."""
    groups: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for place, here in stated.items():
        groups[environment_of(place)][place.cluster if isinstance(place, OnCluster) else ""] = here
    return {name: _with_clusters(each) if len(each) > 1 else next(iter(each.values())) for name, each in groups.items()}


def _with_clusters(each: dict[str, Entry]) -> Entry:
    tables = {key: common(here.get(key, {}) for here in each.values()) for key in ("values", "digests")}
    shared = common(beyond(here, tables) for here in each.values())
    clusters = {
        name or OWN_CLUSTER: beyond(here, shared | tables)
        | without_empty({key: beyond(here.get(key, {}), table) for key, table in tables.items()})
        for name, here in each.items()
    }
    return {"values": {}, **shared, **without_empty(tables), "clusters": clusters}
