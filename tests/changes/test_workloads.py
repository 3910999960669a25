"""The comparison of what services run, name and apply."""

import json

import pytest

from tests.changes.test_difference import compare

BOTH = {"live": {}, "trial": {}}


def changed(project, old, new):
    return compare(project, (old, {}), (new, {}))["changed"]


def running(*containers, name="till", kind="Deployment", **keys):
    return {"kind": kind, "name": name, "containers": list(containers or ["cashier:1"]), **keys}


def till(*workloads, **keys):
    return {"till": {"workloads": list(workloads or [running()]), **keys}}


def limited(memory):
    return running({"name": "app", "image": "cashier:1", "limits": {"memory": memory}}, {"name": "proxy"})


def route(hostname, **keys):
    return {"routes": [{"kind": "Ingress", "name": "till", "rules": [{"hostname": hostname}], **keys}]}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (till(), till(running("cashier:2")), ["image cashier: 1 → 2"]),
        (till(), till(running("teller:1")), ["image: cashier:1 → teller:1"]),
        (
            till(running(f"cashier:1@sha256:{'a' * 64}")),
            till(running(f"cashier:1@sha256:{'b' * 64}")),
            ["image cashier: 1@sha256:aaaaaaaaaaaa → 1@sha256:bbbbbbbbbbbb"],
        ),
        (till(running({"tag": "1"})), till(running({"tag": "2"})), ["image tag: 1 → 2"]),
        (
            till(environments=BOTH),
            till(running(environments="live"), running("cashier:2", environments="trial"), environments=BOTH),
            ["image cashier in trial: 1 → 2"],
        ),
        (
            till(environments=BOTH),
            till(running("cashier:2", replicas=3), environments=BOTH),
            ["image cashier in live, trial: 1 → 2", "replicas: not set → 3"],
        ),
        (
            till(*(running(name=f"j{n}", kind="CronJob") for n in range(30))),
            till(*(running("cashier:2", name=f"j{n}", kind="CronJob") for n in range(30))),
            ["image cashier of j0, j1, j2 and 27 more: 1 → 2"],
        ),
        (
            till(),
            till(running(autoscaling={"minimum": 2, "maximum": 4})),
            ["autoscaling: not set → 2 to 4 replicas"],
        ),
        (till(limited("1Gi")), till(limited("2Gi")), ["memory limit of till/app: 1Gi → 2Gi"]),
        (till(running(schedule="@daily")), till(running(schedule="@hourly")), ["schedule: @daily → @hourly"]),
        (
            till(running(volumes=[{"name": "data", "size": "1Gi"}])),
            till(running(volumes=[{"name": "data", "size": "2Gi"}], secrets="keys")),
            ["volume data: 1Gi claim → 2Gi claim", "Secrets: added keys"],
        ),
        (
            till(),
            till(
                running(), running("dump:1", name="b", kind="Job"), variables=[{"containers": "b", "values": {"A": 1}}]
            ),
            ["workloads: added Job b, which runs dump:1"],
        ),
        (
            till(variables=[{"values": {"A": "1", "B": "2"}}]),
            till(variables=[{"values": {"A": "3"}}]),
            ["variable A: 1 → 3", "variables: removed B"],
        ),
        (
            till(routing=route("a.example.com")),
            till(routing=route("b.example.com")),
            ["hostnames: added b.example.com", "hostnames: removed a.example.com"],
        ),
        (
            till(namespace="a", environments=BOTH),
            till(namespace="a", environments=BOTH | {"trial": {"deployed": True, "namespace": "b", "depends_on": "x"}}),
            ["namespace in trial: a → b", "depends on in trial: added x"],
        ),
        (till(environments=BOTH), till(environments=BOTH | {"live": {"suspended": True}}), ["now suspended in live"]),
        (
            till(digests={"ConfigMap/s/a": "1", "Role/s/b": "1", "Role/s/c": "1"}),
            till(digests={"ConfigMap/s/a": "2", "Role/s/b": "1"}),
            ["its manifests changed: ConfigMap/s/a", "its manifests changed: removed Role/s/c"],
        ),
        (
            till(digests={"ConfigMap/s/a": "1", "Deployment/s/till": "1"}),
            till(running("cashier:2"), digests={"ConfigMap/s/a": "2", "Deployment/s/till": "2"}),
            ["image cashier: 1 → 2", "its manifests changed: ConfigMap/s/a"],
        ),
        (till(), {"till": {"not_inspected": "No helm."}}, ["not inspected: not set → No helm."]),
    ],
)
def test_a_change_is_said(project, old, new, said):
    assert changed(project, old, new) == {"till": said}


@pytest.mark.parametrize(
    "new", [{"values": {"PASSWORD": "swordfish"}}, {"sources": {"LOGIN": "Secret keys"}}], ids=["renamed", "moved"]
)
def test_a_value_that_becomes_a_secret_is_not_repeated(project, new):
    said = changed(project, till(variables=[{"values": {"LOGIN": "swordfish"}}]), till(variables=[new]))
    assert "LOGIN" in str(said) and "swordfish" not in str(said)


def pair_of(offered="db", evidence="`DB` is `db:5432`", file="a.yaml", host="db", **keys):
    needs = [{"name": host, "namespace": "s", "evidence": evidence, "file": file}] if host else []
    return {
        "till": {"namespace": "s", "needs": needs, "routing": route("a.example.com", file=file)},
        "db": {"namespace": "s", "offers": [{"name": offered, "namespace": "s"}], **keys},
    }


def test_a_found_edge_is_told_under_the_service_that_changed(project):
    assert changed(project, pair_of(host=""), pair_of()) == {"till": ["uses: added db (DB is db:5432, in a.yaml)"]}
    found = compare(project, (pair_of(), {}), (pair_of("store"), {}))
    assert found["changed"] == {"db": ["used by: removed till (DB is db:5432, in a.yaml)"]}
    assert found["affected_runtime"] == ["till"]
    assert changed(project, pair_of(), pair_of(host="db.example.net"))["till"][1].startswith("outside hosts: added")


def test_a_file_a_sentence_or_a_neighbour_that_moves_is_no_change(project):
    assert changed(project, pair_of(), pair_of(evidence="Other words", file="b.yaml")) == {}
    assert changed(project, {"till": pair_of()["till"]}, pair_of()) == {}


def test_objects_of_no_service_and_a_new_service(project):
    def write(digest, services):
        meta = {"unowned_digests": {"live": {"Namespace//shop": digest}}}
        project.write("service-catalog.json", {"_meta": meta, "services": services})

    services = {"db": {"environments": {"live": {}}}}
    write("1", services)
    project.commit()
    write("2", services)
    comment = project.run("diff", "HEAD", "--format", "markdown").out
    assert "no changes" not in comment
    assert comment.endswith("#### Objects of no service\n\n- manifests changed: `Namespace/shop`\n")
    write("1", services | till(routing=route("a.example.com")))
    found = json.loads(project.run("diff", "HEAD", "--format", "json").out)
    assert found["added_facts"] == {"till": ["image: cashier:1", "hostname: a.example.com"]}
