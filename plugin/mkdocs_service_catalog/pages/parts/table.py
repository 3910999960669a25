"""Moved."""

from ..services import findable_by, row_of

__all__ = ["findable_by", "row_of"]
