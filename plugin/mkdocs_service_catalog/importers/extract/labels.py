"""What labels, annotations and folders say of a service."""

from collections.abc import Iterable, Mapping

_KEYS = {
    "owner": ("owner", "owners", "owned-by", "team", "squad", "maintainer", "tenant"),
    "description": ("description",),
    "layer": ("layer", "part-of"),
}


def labelled(field: str, marks: Iterable[Mapping[str, str]]) -> str:
    """A key counts under any prefix, so `a8r.io/owner` and `example.com/team` both name the owner."""
    for of_one in marks:
        for wanted in _KEYS[field]:
            for key, value in sorted(of_one.items()):
                if key.rpartition("/")[2].lower() == wanted and value.strip():
                    return value.strip()
    return ""
