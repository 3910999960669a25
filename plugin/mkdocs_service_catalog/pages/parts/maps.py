"""Moved."""

from .diagram import neighbourhood

__all__ = ["neighbourhood"]
