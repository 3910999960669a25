"""Moved."""

from ..apis import ApiRow, api_row, title_of

__all__ = ["ApiRow", "api_row", "title_of"]
