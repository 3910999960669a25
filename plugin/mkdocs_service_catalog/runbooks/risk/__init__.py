"""How much harm a command can do. Only what is known to be harmless is `read`."""

from functools import lru_cache

from ...model.insights import Risk
from .raising import Raising, raising
from .rules import ORDER, worst
from .structure import risk_of_script

__all__ = ["ORDER", "Raising", "raising_values", "risk_of", "worst"]


@lru_cache(maxsize=4096)
def risk_of(command: str) -> Risk:
    try:
        return risk_of_script(command)
    except (RecursionError, UnicodeError):
        return "unknown"


def raising_values(command: str) -> list[Raising]:
    """Of one field's, the worst comes first."""
    try:
        return list(raising(command, risk_of))
    except (RecursionError, UnicodeError):
        return []
