"""The words that name environments."""

import re
from collections.abc import Iterable

from ...model.options import sounds_like_production

STAGES = frozenset("dev development test qa uat stage stg staging prod production".split())
"""These name an environment wherever they stand in a path."""
_LESS_CERTAIN = "devel develop testing tst sit sandbox sbox sbx int integration acc acceptance prd live perf".split()
_STAGE = re.compile(rf"(?:^|[-_.])((?:(?:non|pre)-?)?(?:{'|'.join([*sorted(STAGES), *_LESS_CERTAIN])})\d*)(?=[-_.]|$)")
_SYNONYMS = {"production": "prod", "prd": "prod", "stage": "staging", "stg": "staging", "development": "dev"}
_SPELLINGS = _SYNONYMS | {"stag": "staging", "devel": "dev"}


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
