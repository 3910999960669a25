"""The Applications that an ApplicationSet makes."""

from collections.abc import Iterator
from typing import Any

from ....model.tree import Tree
from ...manifest import Manifest
from ...render.boundary import NotInspected
from ...render.values import merged, values_in
from .generators import MOST_APPLICATIONS, Generators, TooMany, kind_of
from .parameters import Syntax
from .source import patched, unfollowed


def applications_of(manifest: Manifest, syntax: Syntax, generators: Generators) -> tuple[list[Manifest], str]:
    """Also says why there may be more, if there may."""
    found: list[Manifest] = []
    problem = ""
    for generator in manifest.spec.each("generators"):
        try:
            found += _generated(manifest, generator, syntax, generators)
        except NotInspected as error:
            problem = problem or str(error)
        if len(found) > MOST_APPLICATIONS:
            raise TooMany
    # With no Application to carry a caveat, the set itself must.
    return found, problem or generators.doubt or ("" if found else next(_unfollowed(manifest), ""))


def caveats_of_set(manifest: Manifest) -> Iterator[str]:
    """What holds for each of its Applications."""
    yield from dict.fromkeys(_unfollowed(manifest))
    if (policy := manifest.spec.text("syncPolicy", "applicationsSync")) in ("create-only", "create-delete"):
        yield f"Its ApplicationSet is {policy}, so the cluster may hold an earlier form of its Application."
    if manifest.spec.each("ignoreApplicationDifferences"):
        yield "Its ApplicationSet has ignoreApplicationDifferences, so the cluster may hold other values there."


def _unfollowed(manifest: Manifest) -> Iterator[str]:
    return unfollowed(manifest.spec, "spec", holder="ApplicationSet")


def _generated(manifest: Manifest, generator: Tree, syntax: Syntax, generators: Generators) -> Iterator[Manifest]:
    each, spec = generators.run(generator), manifest.spec
    own = _stated(generator.at(kind_of(generator), "template"))
    template = _without_nulls(merged([spec.get("template") if spec.has("template") else {}, own]))
    head = {"apiVersion": manifest.text("apiVersion"), "kind": "Application"}
    for filled, patch in syntax.fill([template, spec.text("templatePatch")], each):
        # Whatever a patch says, Argo CD keeps the project, and puts the Application beside its set.
        kept = {
            "metadata": {"namespace": manifest.namespace},
            "spec": {"project": Tree(filled).text("spec", "project")},
        }
        application = Manifest(merged([patched(filled, values_in("templatePatch", patch.encode())), kept]) | head)
        if not application.name or "{{" in application.name or "<no value>" in application.name:
            raise NotInspected("Its template's name needs a parameter that its generator lacks.", broken=True)
        yield application


def _stated(tree: Tree) -> dict[str, Any]:
    """A generator's own template must repeat the required keys, and leaves them empty to keep those of the set."""
    items = ((key, _stated(tree.at(key)) if tree.has(key) else tree.get(key)) for key in tree.mapping())
    return {key: value for key, value in items if value not in ("", None)}


def _without_nulls(value: Any) -> Any:
    """Argo CD loses these as it fills in a template, so that one in `valuesObject` removes no default."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
