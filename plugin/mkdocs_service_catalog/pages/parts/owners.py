"""Moved."""

from ..teams import name_of, owner_words, pack_names

__all__ = ["name_of", "owner_words", "pack_names"]
