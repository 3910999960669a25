"""Addresses as they may be published."""

from ..model.secrets import public_url

__all__ = ["public_url"]
