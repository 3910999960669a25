"""What services need that Git names but does not run: a database, a queue, an API."""

from msgspec import Struct

from ...model.relations import OUTSIDE
from .joining import Found, Needs


class Outside(Struct):
    host: str
    """The one that names its page."""
    users: dict[str, Found] = {}
    """By slug."""

    @property
    def key(self) -> str:
        return OUTSIDE + self.host


def outside_of(needs: Needs) -> dict[str, Outside]:
    """By key, in order."""
    found: dict[str, Outside] = {}
    for slug, hosts in needs.outside.items():
        for host, need in hosts.items():
            found.setdefault(OUTSIDE + host, Outside(host)).users[slug] = need
    return dict(sorted(found.items()))
