"""What a service offers to others, and what it refers to. Loading joins the two into found dependencies."""

from pydantic import Field

from .fields import Many, Text
from .kubernetes import Scoped


class Offer(Scoped):
    """Something that others can name."""

    kind: Text = "Service"
    """`Service`, `Secret`, `StorageClass`, `CSIDriver`, `IngressClass` or `Controller`, for a GatewayClass."""
    name: Text
    """The object's name."""
    namespace: Text = ""
    """The object's namespace, if it has one and Git says which."""
    prefix: bool = False
    """True where a chart or an operator makes the objects, whose names start with this one."""
    default: bool = False
    """True for the class of whatever names none."""
    workloads: Many[Text] = Field(default_factory=list)
    """The names of the workloads that a Service selects. Defaults to its own name."""


class Need(Scoped):
    """Something that the service names."""

    kind: Text = "address"
    """`address`, `Secret`, `StorageClass` or `CSIDriver`."""
    name: Text = ""
    """A host, or the object's name. A StorageClass without one is the default class."""
    namespace: Text = ""
    """The namespace that it is named from."""
    port: Text = ""
    """An address's port."""
    path: Text = ""
    """The start of a URL's path, which tells apart the services behind one hostname."""
    tentative: bool = False
    """True for what may be no address. It counts only where it leads to a service."""
    evidence: Text = ""
    """Where the manifests say so, as a sentence with names in backticks."""
    file: Text = ""
    """The file that says so, from the top of the repository."""
    key: Text = ""
    """The path of its key in that file."""
