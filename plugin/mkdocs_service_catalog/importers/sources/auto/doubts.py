"""Why a choice that has no close rival may be wrong all the same."""

import posixpath
from collections import Counter

from ....diagnostics import some
from ...checkout import is_aside
from ..names import is_named, is_stage, lists_environments, stage_in, tells_twins, usual
from ..paths import folder_of
from .graph import WORKLOADS, Graph
from .layouts import CLEARLY, Layout
from .roots import Root
from .values import stray_values

_OTHER_DEPLOYERS = {"helmfile.yaml": "Helmfile", "helmfile.yaml.gotmpl": "Helmfile", "fleet.yaml": "Fleet"}


def other_deployer(graph: Graph) -> str:
    for file in graph.survey.checkout.files:
        tool = _OTHER_DEPLOYERS.get(posixpath.basename(file))
        # An object or a chart's template may bear the name too.
        if tool and not is_aside(file) and not graph.kinds(file) and not graph.chart_of(file):
            return f"{tool} deploys it ({file}), and an import does not read its settings."
    return ""


def few_objects(graph: Graph, reach: set[str]) -> str:
    """Something that no importer follows may deploy the rest."""
    seen = graph.weight(reach)
    unseen = graph.weight(name for name in graph.texts.keys() - reach - graph.aside if not graph.chart_of(name))
    if unseen <= CLEARLY**2 * max(seen, CLEARLY):
        return ""
    return f"The best entries lead to only {seen} of the {seen + unseen:,} objects in the repository."


def unrelated(graph: Graph, layout: Layout) -> str:
    """Kustomizations that people apply by hand, one for each part of a cluster, each look like an entry."""
    kinds = WORKLOADS | {"HelmRelease"}
    runs = {
        name: {each for root in roots for node in root.reach for each in graph.objects(node) if each[0] in kinds}
        for name, roots in layout.environments.items()
    }
    counts = Counter(each for here in runs.values() for each in here)

    def is_evident(root: Root) -> bool:
        return is_named(root.path) or any(node.endswith("gotk-sync.yaml") for node in root.reach)

    lone = [
        root.path
        for name, roots in layout.environments.items()
        if len(runs) > 1 and all(counts[each] == 1 for each in runs[name])
        for root in roots
        if not is_evident(root)
    ]
    return f"{some(lone)} may be an environment, or only a part of one." if lone else ""


def few_applications(graph: Graph, reach: set[str], seen: int) -> str:
    """For where no deployer says that the rest is switched off. What bears a name that is seen is only a copy."""
    known = {name for node in reach for _, name in graph.objects(node)}
    rest = (graph.running - reach - graph.aside).difference(*graph.patches.values())
    missed = [file for file in rest if not known.issuperset([name for _, name in graph.objects(file)] or [file])]
    missed += stray_values(graph, reach)
    if len(missed) <= 2 * max(seen, CLEARLY):
        return ""
    places = [folder for folder, _ in Counter(map(folder_of, sorted(missed))).most_common()]
    return f"The best entries lead to less than a third of what may be deployed. The rest is in {some(places)}."


def unfilled_values(graph: Graph, roots: list[Root]) -> str:
    files = sorted(file for file in graph.unfilled - graph.aside if not graph.kinds(file))
    if not files or any(root.values for root in roots) or all(root.form != "chart" for root in roots):
        return ""
    return f"Its values are templates, which an import does not fill in: {some(files)}."


def ill_named(graph: Graph, layout: Layout) -> list[Layout]:
    """What to offer in its place, where only names say what the environments are, and they do not sound like it."""
    return _with_releases(layout) or _with_forms(layout) or _with_small_production(graph, layout)


def _with_releases(layout: Layout) -> list[Layout]:
    """One chart may be installed once for each application."""
    names, files = layout.environments, {root.values[-1]: root.path for root in layout.roots if root.values}
    is_listed = any(lists_environments(part) for file in files for part in file.split("/"))
    if len(names) < 2 or not files or is_listed or any(stage_in(name) or tells_twins(name) for name in names):
        return []
    charts = some(sorted(set(files.values())))
    return [Layout(names, f"Each file of values of {charts} may be an environment, or only one release of it.")]


def _with_forms(layout: Layout) -> list[Layout]:
    """As `prod-tls` beside `prod`."""
    stages = set(filter(is_stage, layout.environments))
    forms = [name for name in layout.environments if name not in stages and stage_in(name) in stages]
    forms = [name for name in forms if not tells_twins(name.replace(stage_in(name), "").strip("-_."))]
    if not forms:
        return []
    doubt = f"{some(forms)} may be deployed, or only be a way to deploy {stage_in(forms[0])}."
    plain = {name: roots for name, roots in layout.environments.items() if name not in forms}
    first, second = (plain, layout.environments) if len(forms) >= len(stages) else (layout.environments, plain)
    return [Layout(first, doubt), Layout(second)]


def _with_small_production(graph: Graph, layout: Layout) -> list[Layout]:
    """One part may call its overlay `production`, where the others name the cluster."""
    environments = layout.environments
    weights = {name: graph.weight({n for root in roots for n in root.reach}) for name, roots in environments.items()}
    fullest = max(weights, key=weights.__getitem__)
    production = next((name for name in environments if usual(name) == "prod"), fullest)
    if is_stage(fullest) or CLEARLY * weights[production] >= weights[fullest]:
        return []
    doubt = f"{production} holds far less than {fullest}, so they may not be environments of one system."
    clusters = {name: roots for name, roots in environments.items() if not is_stage(name)}
    return [Layout(environments, doubt), Layout(clusters)]
