"""A published chart that is rendered before a change and read from its values after it."""

import json


def test_a_chart_that_is_no_longer_rendered_removes_nothing(project):
    def write(**facts):
        chart = {"chart": "house", "chart_version": "1.0.0", "repo_url": "https://charts.example"}
        project.write("service-catalog.json", json.dumps({"services": {"till": chart | facts}}))

    route = {"kind": "Ingress", "name": "till", "rules": [{"hostname": "till.example.com"}]}
    write(workloads=[{"kind": "Deployment", "name": "till"}], routing={"routes": [route]})
    project.commit()
    write(workloads=[{"from_values": True}])
    report = project.run("diff", "HEAD").out
    assert "rendered on one side only" in report
    assert "removed" not in report
    assert "till.example.com" not in report
