"""Moved."""

from ..routes import hosts_of, slugs_in

__all__ = ["hosts_of", "slugs_in"]
