"""What the names of folders and files say: which are environments, and which are tests or retired."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...checkout import is_aside
from ..stages import is_stage, stage_in

_LISTS = re.compile(r"(?:.*[-_])?(?:clusters|envs?|environments?|overlays?|stages|sites)")
_SHARED = re.compile(r"_.*|(?:base|common|shared|global|default)s?|all(?:[-_].*)?")
_RETIRED = re.compile(
    r"(?:_|\d+[-_])?(?:deprecated|disabled|excluded?|old|obsolete|inactive|retired|unused|attic|graveyard|trash|bkp|bak|wip|template|starters?)"
)
_TWIN = re.compile(
    r"\d+|[a-d]|blue|green|primary|secondary|(?:eu|us|uk|ap|ca|sa|au|asia|europe)(?:-?[a-z]*-?\d+|-[a-z]+)?"
    r"|(?:north|south|east|west|central)[a-z]*-?\d*"
)


def parts_of(path: str) -> list[str]:
    """The names of its folders and its file, without the extension."""
    return re.sub(r"(?i)\.(?:ya?ml|json)$", "", path).split("/")


def lists_environments(folder: str) -> bool:
    return bool(_LISTS.fullmatch(folder.lower()))


def is_named(path: str) -> bool:
    """Whether its path tells an environment."""
    return any(stage_in(part) or lists_environments(part) for part in parts_of(path))


def is_shared(name: str) -> bool:
    return bool(_SHARED.fullmatch(name.lower()))


def _is_retired(name: str) -> bool:
    return bool(_RETIRED.fullmatch(name.lower()))


def set_aside(paths: Iterable[str]) -> set[str]:
    """Tests, examples and what is retired. Beside `prod`, `test` is an environment, and `docs` may be a service."""
    trails = {path: path.split("/") for path in paths}
    beside: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for trail in trails.values():
        for index, part in enumerate(trail):
            beside[tuple(trail[:index])].update([] if is_aside(part) else [part])

    def is_out(trail: list[str], index: int) -> bool:
        part, others = trail[index], beside[tuple(trail[:index])]
        is_listed = index > 0 and lists_environments(trail[index - 1])
        if part in ("test", "ci", "e2e") and (is_listed or any(map(is_stage, others))):
            return False
        if part in ("site", "docs", "ci") and index > 0 and len(others) > (part != "site"):
            return False
        return is_aside(part) or _is_retired(part) or (index == 0 and part in ("backup", "backups"))

    return {path for path, trail in trails.items() if any(is_out(trail, index) for index in range(len(trail)))}


def tells_twins(name: str) -> bool:
    """Whether it is a number, a colour or a region."""
    return bool(_TWIN.fullmatch(name.lower()))
