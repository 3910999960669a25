"""Moved."""

from ..custom_types import ServiceTypes, TypeRef, service_types

__all__ = ["ServiceTypes", "TypeRef", "service_types"]
