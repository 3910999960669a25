"""The operations that an API would lose, and those who call it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..model.apis import Api
from ..model.platform import Platform
from .change import Change


@dataclass(frozen=True)
class ApiBreakage:
    name: str
    changes: list[Change]
    consumers: list[str]


def api_breakages(old: Platform, new: Platform) -> Iterator[ApiBreakage]:
    for name, was in old.apis.items():
        now = new.apis.get(name)
        changes = list(_losses(was, now)) if now else [Change("the API is removed")] * bool(was.providers)
        if changes:
            yield ApiBreakage(name, changes, [slug for slug in (now or was).consumers if slug in new.services])


def _losses(was: Api, now: Api) -> Iterator[Change]:
    if was.providers and not now.providers:
        yield Change("no service provides it any more")
    elif now.definition.problem and was.definition.operations:
        yield Change("its definition can no longer be read, so its operations are not compared")
    elif now.definition.type and not now.definition.problem:
        kept = {each.key for each in now.definition.operations}
        unread = {each.key[1] for each in now.definition.operations if not each.verb}
        for each in (each for each in was.definition.operations if each.verb and each.key not in kept):
            is_moved = not unread.isdisjoint((each.key[1], each.signature))
            said = "operation is now in a file that is not read: {}" if is_moved else "operation removed: {}"
            yield Change(said, f"{each.verb} {each.name}")
