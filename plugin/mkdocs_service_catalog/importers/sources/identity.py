"""Tells which sources are this repository under another name, for Flux and Argo CD alike."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from ..checkout import Checkout
from ..remotes import address_of
from .paths import fixed_part

T = TypeVar("T")


class Claim(NamedTuple):
    """What is asked of a source."""

    url: str
    """Empty where Git does not show it."""
    paths: set[str]


def telling(path: str) -> set[str]:
    """The part of a path that is known, unless it is the top, which any repository has."""
    return {fixed_part(path)} - {"."}


def elected(claims: Mapping[T, Claim], taken: Collection[str], root: Path, checkout: Checkout) -> list[T]:
    """Those that have most of their paths here. `taken` has the paths that are asked of this repository for certain.

    A fork has them too, and so may a tenant's repository by chance. Neither is believed where it asks for what the
    real one gives already, or where the repository also names the real one.
    """
    here = {key: {path for path in claim.paths if os.path.exists(root / path)} for key, claim in claims.items()}
    likely = [key for key, claim in claims.items() if 2 * len(here[key]) > len(claim.paths)]
    likely = [key for key in likely if not _is_fork(claims[key].url, checkout)]

    def rivals(key: T) -> set[str]:
        address = address_of(claims[key].url)
        others = (each for each in likely if each != key and not (address and address_of(claims[each].url) == address))
        return {*taken, *(path for each in others if len(here[each]) >= len(here[key]) for path in here[each])}

    return [key for key in likely if 2 * len(here[key] & rivals(key)) <= len(here[key])]


def _is_fork(url: str, checkout: Checkout) -> bool:
    """It has another owner than a namesake that the repository declares, and that is a remote or is declared more."""
    if not url:
        return False
    *_, owner, name = ["", *address_of(url).split("/")]
    declared, remotes = checkout.declared, set(map(address_of, checkout.remotes))
    namesakes = (each for each in declared if each.endswith(f"/{name}") and not each.endswith(f"/{owner}/{name}"))
    return any(each in remotes or declared[each] > declared[address_of(url)] for each in namesakes)
