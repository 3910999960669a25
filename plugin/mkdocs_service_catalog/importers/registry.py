"""The importers. Each is loaded only when it runs, so that the command starts fast."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from .request import Request

if TYPE_CHECKING:
    from .imported import Imported


@dataclass(frozen=True)
class Importer:
    function: str
    summary: str
    example: str
    """Its arguments."""
    options: tuple[str, ...] = ()

    def __call__(self, request: Request) -> "Imported":
        from .rules import with_remedies, with_rules

        imported: Imported = resolve_name(f"{__package__}.sources.{self.function}")(request)
        return with_rules(with_remedies(imported, request), request)


_RENDERING = ("--checkout", "--rules", "--pull-charts", "--variable-names-only", "--show-variable", "--timeout")

IMPORTERS = {
    "flux": Importer(
        "flux.catalog:import_flux",
        "import a Flux repository; needs kustomize",
        ". --env staging=clusters/staging --env production=clusters/production",
        ("--env", "--source-root", "--own-source", "--branch", *_RENDERING),
    ),
    "argocd": Importer(
        "argocd.catalog:import_argocd",
        "import an Argo CD repository",
        ". --env production=apps --values production=apps/values-production.yaml",
        ("--env", "--values", "--namespace", "--release", "--own-source", "--branch", *_RENDERING),
    ),
    "manifests": Importer(
        "manifests:import_manifests",
        "import plain YAML, a kustomize folder or a chart",
        ". --env staging=k8s/staging --env production=k8s/production",
        ("--env", "--values", "--namespace", "--release", *_RENDERING),
    ),
    "compose": Importer(
        "compose.catalog:import_compose",
        "import Compose files",
        ". --env production=compose.yaml,compose.production.yaml",
        ("--env", "--profile", "--rules", "--variable-names-only", "--show-variable"),
    ),
    "backstage": Importer("backstage.catalog:import_backstage", "import Backstage's entity files", "catalog-info.yaml"),
}
