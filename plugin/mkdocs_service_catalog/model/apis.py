"""What a service offers to call."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from .fields import Code, Prose, Record, Text


class Described(Record):
    """What both formats say of an API."""

    title: Text = ""
    """The display name. Defaults to its name."""
    description: Prose = ""
    """What it is for. Markdown."""
    type: Text = ""
    """`openapi`, `asyncapi`, `grpc` or `graphql`. By default its definition decides."""
    lifecycle: Text = ""
    """Such as `production` or `deprecated`."""


class CatalogApi(Described):
    """An API whose definition is in the catalog."""

    owner: Text = ""
    """Defaults to that of its provider."""
    definition: Code = ""
    """Its whole text."""


class ApiFile(Described):
    """An API that the service provides. A bare path serves too."""

    file: Text
    """Its definition, from the top of the repository or from the insights."""
    name: Text = ""
    """Its name in URLs and in `consumes_apis`. Defaults to the file's, or for `openapi.yaml` to the slug."""

    bare = "file"


class Operation(NamedTuple):
    verb: str
    name: str
    summary: str = ""
    signature: str = ""
    is_deprecated: bool = False

    @property
    def key(self) -> tuple[str, str]:
        """A caller does not see what a path's parameter is named."""
        return self.verb, re.sub(r"\{[^{}]*\}", "{}", self.name)


@dataclass(frozen=True)
class Definition:
    type: str = ""
    title: str = ""
    version: str = ""
    description: str = ""
    operations: tuple[Operation, ...] = ()
    text: str = ""
    """Masked. Empty where it must not be published."""
    suffix: str = ".txt"
    problem: str = ""
    """Why its operations are not known."""
    line: int = 1
    is_split: bool = False
    """Other files may hold some of its operations."""


class Api(Struct):
    described: Described
    definition: Definition
    owner: str = ""
    file: str = ""
    """From the top of the repository."""
    providers: list[str] = []
    consumers: list[str] = []
