"""The names and addresses that each owner has."""

import re
from collections import Counter

from ...checks.subject import Subject
from ...model.platform import Platform
from ...urls import folder_names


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
