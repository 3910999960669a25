"""The catalog's facts about custom resources."""

from typing import Annotated

from pydantic import Field, StringConstraints

from .fields import NO_ITEMS, Many, Record, Text
from .places import is_among

SCHEMA_FOLDER = "service-schemas"
"""Beside the catalog. Schemas are too large to review in its diffs."""


class Scoped(Record):
    """Something that a service applies, in some or all of its environments."""

    environments: Many[Text] = NO_ITEMS
    """Where it is applied, such as `prod`, or `prod on north` for one cluster. Defaults to wherever the service is."""

    def is_in(self, environment: str) -> bool:
        return not environment or not self.environments or is_among(environment, self.environments)


class Column(Record):
    """A column of `kubectl get`."""

    name: Text = ""
    """Its heading."""
    path: Text = ""
    """The JSONPath of its value."""


class CrdVersion(Record):
    """A version of a type."""

    name: Text
    """Such as `v1`."""
    served: bool = True
    """False where the API refuses it."""
    storage: bool = False
    """True for the one version that objects are stored in."""
    deprecated: bool = False
    """True where the API warns of it."""
    warning: Text = ""
    """What the API says of the deprecation."""
    status: bool = False
    """True where it has the status subresource."""
    columns: Many[Column] = NO_ITEMS
    """Its printer columns."""


class Crd(Scoped):
    """A CustomResourceDefinition."""

    name: Text = ""
    """Its own name. Defaults to `<plural>.<group>`, as it must be."""
    group: Text
    """The API group."""
    kind: Text
    """Such as `Certificate`."""
    plural: Text = ""
    """Such as `certificates`."""
    short_names: Many[Text] = NO_ITEMS
    """Other names for `kubectl`."""
    scope: Text = ""
    """`Namespaced` or `Cluster`."""
    versions: Many[CrdVersion] = NO_ITEMS
    """Its versions."""
    protected: bool = False
    """True where Flux is told never to prune it."""
    schema_file: Annotated[Text, StringConstraints(pattern=r"^\w[\w.-]*\.json$")] = ""
    """A file in `service-schemas/` beside the catalog, with the OpenAPI schema of each version by name."""
    schema_sha: Text = ""
    """A digest of that file, so that the catalog and its stamp change with it."""


class CustomResource(Scoped):
    """An instance of a type that Kubernetes does not have built in."""

    api_version: Text = Field(alias="apiVersion")
    """Such as `cert-manager.io/v1`."""
    kind: Text
    """Such as `Certificate`."""
    name: Text = ""
    """The object's name."""
    namespace: Text = ""
    """The object's namespace, if it has one."""
    unknown_fields: Many[Text] = NO_ITEMS
    """Its fields that the type's schema lacks, such as `spec.replcas`."""
    from_values: bool = False
    """True where it is read from Helm values by convention, so that the chart may give it another name."""

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    @property
    def version(self) -> str:
        return self.api_version.rpartition("/")[2]


class Operator(Record):
    """What a service acts on."""

    groups: Many[Text] = NO_ITEMS
    """The API groups whose objects it reconciles."""
    deployment: Text = ""
    """The name of its Deployment."""
    service_account: Text = ""
    """The name of its ServiceAccount."""
