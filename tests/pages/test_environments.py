"""What differs between environments, on their page and on each service's."""

import pytest

from mkdocs_service_catalog.model.secrets import MASK
from tests.pages.rendering import Rendered, rows
from tests.support import text_of

BOTH = {"live": {}, "trial": {}}
DENIAL = "Nothing in the catalog differs"


def till(**keys):
    return {"till": {"environments": BOTH, **keys}}


def each(live, trial):
    return [{"environments": name, **keys} for name, keys in (("live", live), ("trial", trial)) if keys is not None]


def runs(name="till", kind="Deployment", container=None, **keys):
    return {"kind": kind, "name": name, "containers": [{"name": "app", "image": "till:1", **(container or {})}], **keys}


def ingress(hostname, backend="till"):
    return {"kind": "Ingress", "name": "till", "rules": [{"hostname": hostname, "backends": [backend]}]}


def digests(live, trial):
    return {"live": {"deployed": True, "digests": live}, "trial": {"deployed": True, "digests": trial}}


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (
            {"variables": each({"values": {"A": "1", "B": "2"}}, {"values": {"A": "1"}, "sources": {"C": "Secret s"}})},
            [["Variable B", "2", "not set"], ["Variable C", "not set", "from Secret s"]],
        ),
        (
            {"workloads": each(*(runs(container={"limits": {"memory": size}}) for size in ("2Gi", "1Gi")))},
            [["Memory limit", "2Gi", "1Gi"]],
        ),
        (
            {"workloads": each(*(runs(kind="CronJob", schedule=when) for when in ("@daily", "@hourly")))},
            [["Schedule", "@daily", "@hourly"]],
        ),
        (
            {
                "workloads": [runs(), *each(runs("sweep", "CronJob"), None)],
                "variables": each({"containers": "sweep/app", "values": {"A": "1"}}, None),
            },
            [["CronJob sweep", "till:1", "(none)"]],
        ),
        (
            {
                "workloads": each(runs("live-till", replicas=3), runs("trial-till", replicas=1)),
                "variables": each(*({"containers": f"{n}-till/app", "values": {"A": n}} for n in BOTH)),
            },
            [["Name", "live-till", "trial-till"], ["Replicas", "3", "1"], ["Variable A", "live", "trial"]],
        ),
        (
            {"routing": {"routes": each(ingress("a.example.com"), ingress("b.example.com"))}},
            [["Hostnames that differ", "a.example.com", "b.example.com"]],
        ),
        (
            {"routing": {"routes": each(ingress("a.example.com"), ingress("a.example.com", "stub"))}},
            [["Ingress till", "rules backends name: till", "rules backends name: stub"]],
        ),
        (
            {"alert_rules": each({"alert": "Slow", "expr": "t > 1"}, {"alert": "Slow", "expr": "t > 9"})},
            [["Alert Slow", "expr: t > 1", "expr: t > 9"]],
        ),
        (
            {"environments": digests({"ConfigMap/s/a": "1", "Role/s/b": "1"}, {"ConfigMap/s/a": "2"})},
            [["Manifest of ConfigMap a", "form 1", "form 2"], ["Manifest of Role b", "applied", "(none)"]],
        ),
    ],
)
def test_both_pages_and_the_markdown_tell_a_difference(project, facts, expected):
    site = Rendered(project, till(**facts))
    assert rows(site["environments"], "Differences") == [["till", "", ""], *expected]
    assert rows(site["services/till"], "Configuration") == expected
    section = site.files["services/till/index.md"].partition("## Configuration")[2].replace("`", "")
    assert all(f"| {' | '.join(row)} |" in section for row in expected)


def test_the_file_that_a_fact_is_in_is_no_difference(project):
    routes = each(*(ingress("a.example.com") | {"file": f"{name}.yaml"} for name in BOTH))
    assert DENIAL in text_of(Rendered(project, till(routing={"routes": routes}))["environments"])


@pytest.mark.parametrize(
    "facts",
    [
        {"environments": BOTH | {"trial": {"deployed": True, "not_inspected": "No helm."}}, "workloads": [runs()]},
        {"workloads": each(runs(replicas=2), runs(from_values=True))},
        {"variables": [{"values": {"TOKEN": MASK}}]},
    ],
    ids=["not inspected", "read from values", "masked by hand"],
)
def test_what_is_not_compared_is_not_denied(project, facts):
    site = Rendered(project, till(**facts))
    text = text_of(site["environments"])
    assert DENIAL not in text and "1 service could be compared only in part" in text
    assert [row[0][:12] for row in rows(site["services/till"], "Configuration")] == ["Not compared"]


@pytest.mark.parametrize(
    ("trial", "catalogs", "label"),
    [
        ("kiwi.harbour.9", 1, None),
        ("plum.meadow.4", 1, "Variable SEED"),
        ("plum.meadow.4", 2, "Not compared: private values"),
    ],
)
def test_private_values_compare_only_within_a_catalog(project, trial, catalogs, label):
    for name, value in (("live", "kiwi.harbour.9"), ("trial", trial)):
        container = {"name": "app", "image": "till:1", "env": [{"name": "SEED", "value": f"{value}!x"}]}
        spec = {"template": {"spec": {"containers": [container]}}}
        metadata = {"name": "till", "namespace": "shop"}
        project.write(
            f"{name}/a.yaml", {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}
        )
    imports = [["--env=live=live", "--env=trial=trial"]] if catalogs == 1 else [[f"--env={n}={n}"] for n in BOTH]
    for number, flags in enumerate(imports):
        assert project.run("import", "manifests", ".", *flags, f"--output=c{number}.json").status == 0
    project.configure({"catalog": [f"c{number}.json" for number in range(catalogs)]})
    project.build()
    assert [row[0] for row in rows(project.page("services/till"), "Configuration")] == ([label] if label else [])
    assert (DENIAL in text_of(project.page("environments"))) == (label is None)


def test_what_is_long_is_folded(project):
    site = Rendered(project, till(variables=each(*({"values": {f"V{n}": name for n in range(70)}} for name in BOTH))))
    summary = site["environments"].select_one("details:not([open]) summary")
    assert text_of(summary) == "till · 70 differences Variable V0, Variable V1, Variable V10, …"
    page = site["services/till"]
    assert (len(rows(page, "Configuration")), len(rows(page, "More differences"))) == (8, 62)


def test_a_version_that_is_not_known_differs_from_none(project):
    project.catalog(till(workloads=each(runs(), runs(container={"image": ""}))))
    project.build()
    row = project.page("environments").select_one(".sc-versions tbody tr")
    assert ("not known" in text_of(row), row.get("class")) == (True, None)
