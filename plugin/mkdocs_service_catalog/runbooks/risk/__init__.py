"""How much harm a command can do. Only what is known to be harmless is `read`."""

from functools import lru_cache

from ...model.insights import Risk
from .fields import raising
from .levels import ORDER
from .structure import risk_of_script

__all__ = ["ORDER", "raising_values", "risk_of"]


@lru_cache(maxsize=1 << 16)
def risk_of(command: str) -> Risk:
    try:
        return risk_of_script(command)
    except (RecursionError, UnicodeError):
        return "unknown"


def raising_values(command: str) -> list[tuple[str, str, Risk]]:
    """Each is a field's name, an expression for its whole value in any case, and the risk with such a value.

    The expressions hold in Python and in JavaScript. Of one field's, the worst comes first.
    """
    return list(_raising_values(command)) if "<" in command or "$" in command else []


@lru_cache(maxsize=1 << 14)
def _raising_values(command: str) -> tuple[tuple[str, str, Risk], ...]:
    try:
        return tuple(raising(command, risk_of))
    except (RecursionError, UnicodeError):
        return ()
