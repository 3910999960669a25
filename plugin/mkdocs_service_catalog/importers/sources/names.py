"""What the names of folders and files say: which are environments, and which are tests or retired."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ...model.options import sounds_like_production
from ..checkout import is_aside

STAGES = frozenset("dev development test qa uat stage stg staging prod production".split())
"""These name an environment wherever they stand in a path."""
_LESS_CERTAIN = "devel develop testing tst sit sandbox sbox sbx int integration acc acceptance prd live perf".split()
_STAGE = re.compile(rf"(?:^|[-_.])((?:(?:non|pre)-?)?(?:{'|'.join([*sorted(STAGES), *_LESS_CERTAIN])})\d*)(?=[-_.]|$)")
_SYNONYMS = {"production": "prod", "prd": "prod", "stage": "staging", "stg": "staging", "development": "dev"}
_SPELLINGS = _SYNONYMS | {"stag": "staging", "devel": "dev"}
_LISTS = re.compile(r"(?:.*[-_])?(?:clusters|envs?|environments?|overlays?|stages|sites)")
_SHARED = re.compile(r"_.*|(?:base|common|shared|global|default)s?|all(?:[-_].*)?")
_RETIRED = re.compile(
    r"(?:_|\d+[-_])?(?:deprecated|disabled|excluded?|old|obsolete|inactive|retired|unused|attic|graveyard|trash|bkp|bak|wip|template|starters?)"
)
_TWIN = re.compile(
    r"\d+|[a-d]|blue|green|primary|secondary|(?:eu|us|uk|ap|ca|sa|au|asia|europe)(?:-?[a-z]*-?\d+|-[a-z]+)?"
    r"|(?:north|south|east|west|central)[a-z]*-?\d*"
)


def stage_in(name: str) -> str:
    """The word for an environment in a name such as `web-staging`."""
    found = _STAGE.search(name.lower())
    return found[1] if found else ""


def is_stage(name: str) -> bool:
    return bool(name) and stage_in(name) == name.lower()


def usual(name: str) -> str:
    """The same for `prod` and `production`."""
    return _SYNONYMS.get(name.lower(), name)


def denotes(word: str, environment: str) -> bool:
    word, environment = word.lower(), environment.lower()
    return _SPELLINGS.get(word, word) == _SPELLINGS.get(environment, environment)


def in_order(names: Iterable[str]) -> list[str]:
    """Production first, then what comes just before it."""

    def rank(name: str) -> tuple[bool, bool, bool, str]:
        is_late = re.search("stag|^stg|uat|pre-?prod", stage_in(name))
        return usual(name) != "prod", not sounds_like_production(name), not is_late, name

    return sorted(set(names), key=rank)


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
        is_retired = _RETIRED.fullmatch(part.lower()) or (index == 0 and part in ("backup", "backups"))
        return is_aside(part) or bool(is_retired)

    return {path for path, trail in trails.items() if any(is_out(trail, index) for index in range(len(trail)))}


def tells_twins(name: str) -> bool:
    """Whether it is a number, a colour or a region."""
    return bool(_TWIN.fullmatch(name.lower()))
