"""What operators do where a manifest is silent."""

import pytest

from tests.importers.repository import thing, workload


def test_an_init_container_that_keeps_running_is_a_sidecar(plain):
    early = [{"name": "migrate", "image": "m"}, {"name": "proxy", "image": "p", "restartPolicy": "Always"}]
    entry = plain.run({"k8s/web.yaml": workload("web", pod={"initContainers": early})})["web"]
    marks = [(c["name"], *c.keys() & {"init", "sidecar"}) for c in entry["workloads"][0]["containers"]]
    assert marks == [("web",), ("migrate", "init"), ("proxy", "sidecar")]


@pytest.mark.parametrize(
    ("spec", "annotations", "more"),
    [
        ({}, {"autoscaling.keda.sh/paused": "false"}, {}),
        ({"minReplicaCount": 3, "idleReplicaCount": 0}, {}, {"minimum": "3", "idle": "0"}),
        ({}, {"autoscaling.keda.sh/paused-replicas": "0"}, {"paused": "0"}),
        ({}, {"autoscaling.keda.sh/paused": "true"}, {"paused": "true"}),
    ],
)
def test_the_bounds_of_keda(plain, spec, annotations, more):
    spec = spec | {"scaleTargetRef": {"name": "web"}}
    scaler = thing("ScaledObject", "web", "shop", "keda.sh/v1alpha1", annotations=annotations, spec=spec)
    entry = plain.run({"k8s/web.yaml": [workload("web"), scaler]})["web"]
    assert entry["workloads"][0]["autoscaling"] == {"minimum": "0", "maximum": "100"} | more


@pytest.mark.parametrize(
    ("spec", "alerts"),
    [
        ({}, ["ErrorBudgetBurn", "SLOMetricAbsent"]),
        ({"alerting": {"disabled": True, "absentName": "Gone"}}, ["Gone"]),
        ({"alerting": {"absent": False}}, ["ErrorBudgetBurn"]),
        ({"indicator": {"latencyNative": {"latency": "1s"}}}, ["ErrorBudgetBurn"]),
    ],
)
def test_the_alerts_of_pyrra(plain, spec, alerts):
    objective = thing("ServiceLevelObjective", "web", "shop", "pyrra.dev/v1alpha1", spec={"target": "99"} | spec)
    assert plain.run({"k8s/web.yaml": [workload("web"), objective]})["web"]["alerts"] == alerts


def test_a_probe_is_named_by_its_program_and_not_by_a_variable_before_it(plain):
    probe = {"exec": {"command": ["PROXY='' KEY='a b' wget -q localhost"]}}
    entry = plain.run({"k8s/web.yaml": workload("web", livenessProbe=probe)})["web"]
    assert entry["workloads"][0]["containers"][0]["probes"] == {"liveness": "runs wget"}
