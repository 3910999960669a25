"""What goes into an incident pack."""

from dataclasses import dataclass

from ..pages.document import Document, Ref
from ..urls import PageLink
from .lookup import Directory, directory_of

__all__ = ["PackDocument", "directory_of"]


@dataclass(frozen=True, kw_only=True)
class PackDocument(Document):
    directory: Directory
    contents: list[Ref]
    upstreams: list[Ref]
    """The services of other owners that it holds too."""
    files: list[PageLink]
    folders: list[str]
    """The pages that have a part in it, in order."""
    owner: str
    """Empty for the pack of the whole platform."""
