"""Moved."""

from ..services import row_of

__all__ = ["row_of"]
