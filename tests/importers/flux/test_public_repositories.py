import json

import pytest

from tests.support import SHARED

NAMES = ["helm-example", "helm-example.production", "home-ops", "multi-tenancy", "multi-tenancy.production"]


@pytest.mark.shared_data
@pytest.mark.parametrize("name", NAMES)
def test_every_kustomization_edge_chart_and_version(repo, name):
    expected = json.loads((SHARED / "flux" / f"{name}.expected.json").read_text("utf-8"))
    folder = SHARED / "flux" / name.partition(".")[0]
    result = repo.project.run("import", "flux", folder, f"--env=e={expected['entry']}", "-o", repo.catalog)
    assert result.status == 0, result.err
    services = json.loads(repo.catalog.read_text("utf-8"))["services"]
    by_origin = {service["origin"].removeprefix("Kustomization/"): service for service in services.values()}
    assert {origin for origin in by_origin if not origin.startswith("HelmRelease/")} == set(expected["kustomizations"])
    for origin, facts in expected["kustomizations"].items():
        service = by_origin[origin]
        edges = sorted(
            services[slug]["origin"].removeprefix("Kustomization/") for slug in service.get("depends_on", [])
        )
        assert (edges, "not_inspected" not in service) == (facts["depends_on"], facts["built"]), origin
        for helm in facts["helm"]:
            holder = (
                service if len(facts["helm"]) == 1 else by_origin[f"HelmRelease/{helm['namespace']}/{helm['name']}"]
            )
            assert (holder.get("chart"), holder.get("chart_version")) == (helm["chart"], helm["version"]), origin
    repo.project.build("--catalog", repo.catalog)
    if name.startswith("helm-example"):
        assert (services["podinfo"]["origin"], "apps" in services) == ("Kustomization/flux-system/apps", False)
    if name == "home-ops":
        jellyfin = json.loads((repo.project.site / "catalog.json").read_text("utf-8"))["services"]["jellyfin"]
        assert (jellyfin["hostnames"], "jellyfin/jellyfin:" in jellyfin["images"][0]) == (
            ["jellyfin.example.com"],
            True,
        )
        assert {"miroir-config", "envoy-gateway-gateway"} <= set(jellyfin["uses"])
