"""What the first release's importer did not record, so that `--check` can hold its catalogs to what it did."""

from typing import Any

from ..model.routing import OTHER_KINDS, VENDOR_KINDS
from .imported import without_empty

FACTS = 2
"""Stored in `_meta`. A catalog without it is of the first edition."""

Entry = dict[str, Any]


def first_edition_of(records: list[Entry]) -> list[Entry]:
    """Records of `routing`, before environments are joined: they may differ only in what came later."""
    known = (
        record
        for record in records
        if record.get("kind") not in VENDOR_KINDS + OTHER_KINDS and not record.get("from_values")
    )
    return [
        _without(record, "file", "managed", rules=list(filter(None, map(_rule, record.get("rules", [])))))
        for record in known
    ]


def _rule(rule: Entry) -> Entry:
    backends = [_without(backend, "weight") for backend in rule.get("backends", [])]
    return _without(rule, "matches", "redirect", "unread", backends=backends)


def _without(record: Entry, *keys: str, **replaced: Any) -> Entry:
    return without_empty({key: value for key, value in (record | replaced).items() if key not in keys})
