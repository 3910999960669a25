"""Descriptions, objectives and dashboards."""

import json

import yaml

from tests.pages.rendering import Rendered, rows


def deployment(name):
    spec = {"template": {"spec": {"containers": [{"name": name, "image": f"{name}:1"}]}}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def imported(project):
    assert project.run("import", "manifests", ".", "--env", "live=apps").status == 0
    return json.loads((project.folder / "service-catalog.json").read_text())["services"]


def test_a_description_comes_only_from_a_readme_of_its_own(project):
    for path in ("web/app/web", "pair/a", "pair/b", "one/one", "two/two", "setup/setup"):
        project.write(f"apps/{path}.yaml", deployment(path.rpartition("/")[2]))
    project.write(
        "apps/web/README.md", "# Web\n\n[![a b c d](x.svg)](y)\n\nServes the [shop](../x.md) to\n`everyone`.\n\nMore."
    )
    project.write("apps/pair/README.md", "Two services live in this folder.")
    project.write("apps/setup/README.md", "# Setup\n\n## Installing\n\nFirst make the namespace by hand.")
    for folder in ("apps/one", "apps/two", "."):
        project.write(f"{folder}/README.md", "Made from our usual template.")
    found = {slug: each["description"] for slug, each in imported(project).items() if "description" in each}
    assert found == {"web": "Serves the shop to `everyone`."}


def test_objectives_and_dashboards(project):
    sloth = {"service": "web", "slos": [{"name": "up", "objective": 99.9, "alerting": {"name": "WebErrors"}}]}
    objects = [
        deployment("web"),
        {"apiVersion": "sloth.slok.dev/v1", "kind": "PrometheusServiceLevel", "metadata": {"name": "a"}, "spec": sloth},
        {
            "apiVersion": "pyrra.dev/v1alpha1",
            "kind": "ServiceLevelObjective",
            "metadata": {"name": "quick"},
            "spec": {"target": "99", "window": "2w"},
        },
        {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": "graphs", "labels": {"grafana_dashboard": "1"}},
            "data": {"a.json": '{"title": "Web traffic"}'},
        },
    ]
    project.write("apps/web.yaml", yaml.safe_dump_all(objects))
    spec = {"service": "web", "timeWindow": [{"duration": "28d"}], "objectives": [{"target": 0.9995}]}
    project.write(
        "slo/a.yaml", {"apiVersion": "openslo/v1", "kind": "SLO", "metadata": {"name": "fresh"}, "spec": spec}
    )
    imported(project)
    site = Rendered(project)
    assert sorted(rows(site["services/web"], "Objectives")) == [
        ["fresh", "99.95% over 28d", "none named"],
        ["quick", "99% over 2w", "ErrorBudgetBurnSLOMetricAbsent"],
        ["up", "99.9%", "WebErrors"],
    ]
    assert dict(rows(site["services/web"], "Monitoring"))["Dashboards"].startswith("Web traffic")
    assert "alerts/WebErrors" in site.pages
