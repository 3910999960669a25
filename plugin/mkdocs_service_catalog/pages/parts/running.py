"""Former names, until their users have moved."""

from ..provenance import Citation, Cited, T
from ..service.workloads import Setting, WorkloadsView
from .configuration import Cell, Private, Row

__all__ = ["Cell", "Citation", "Cited", "Private", "Row", "Setting", "T", "WorkloadsView"]
