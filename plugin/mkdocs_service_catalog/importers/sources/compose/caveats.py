"""What a Compose service sets that no fact shows, or that was not followed."""

from collections.abc import Iterator

from ....diagnostics import some
from ....model.tree import Tree
from ...caveats import Remark
from ..held_variables import from_rules
from .project import Defined, Project

_NOT_FOLLOWED = {
    "configs": "Its `configs` were not searched for addresses.",
    "extra_hosts": "Its `extra_hosts` were not followed, so a name that it calls may lead elsewhere.",
    "external_links": "Its `external_links` lead to containers outside the project, and were not followed.",
    "volumes_from": "It also has the volumes of its `volumes_from`, which are not listed here.",
    "models": "The variables that Compose adds for its `models` are not listed here.",
    "provider": "A `provider` runs it, and adds variables to the services that wait for it.",
    "pre_start": "The containers of its `pre_start` are not listed here.",
}
_MOST_NAMED = 5


def is_optional(service: Tree, upstream: str) -> bool:
    return service.text("depends_on", upstream, "required").lower() in ("false", "no", "n", "off")


def caveats_of(defined: Defined, project: Project) -> Iterator[str]:
    service = Tree(defined.settings)
    yield from defined.caveats
    yield from from_rules(project.from_rules_in(defined))
    if project.lacks_env_file and (defaults := sorted(defined.used.keys() - defined.variables.keys())):
        names = some((f"`{name}`" for name in defaults), _MOST_NAMED)
        yield f"The project's `.env` is not in Git, and may change what is shown here by default: {names}."
    yield from (sentence for key, sentence in _NOT_FOLLOWED.items() if service.get(key))
    if context := service.text("build", "context"):
        yield Remark("Compose builds its image from " + ("the top folder." if context == "." else f"`{context}`."))
    if profiles := service.texts("profiles"):
        yield Remark(f"It starts only with the profile `{'` or `'.join(profiles)}`.")
    for name in (name for name in service.mapping("depends_on") if is_optional(service, name)):
        yield Remark(f"It waits for `{name}` where that runs, and also starts without it.")
    if service.text("deploy", "mode").startswith("global"):
        yield Remark("In a swarm, it runs once on each node.")
