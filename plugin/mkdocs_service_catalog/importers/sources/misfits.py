"""Names the importer that fits, where the one that was asked for finds nothing."""

from ...folders import Refusal
from ..request import Request
from .auto.choices import choices_in

KINDS = "Flux, Argo CD, Kubernetes manifests, Helm charts, Compose files or Backstage entities"


def misfit(request: Request, message: str) -> Refusal:
    commands = [f"\n  {each.request.command(each.importer)}" for each in choices_in(request).best]
    if not commands:
        return Refusal(f"{message} The repository shows no sign of {KINDS}.")
    return Refusal(f"{message} What fits this repository:{''.join(commands)}")
