import json

from tests.importers.flux.repository import config, ks, variables
from tests.importers.repository import PLANTED, Repository, images, thing, values, workload

RULES = f"""\
variables:
  REGISTRY: all.example
  TIER: gold
  DB_PASSWORD: {PLANTED}
environments:
  - name: prod
    variables: {{REGISTRY: prod.example}}
  - name: prod
    variables:
      ZONE: west
clusters:
  - name: edge
    variables:
      ZONE: east
"""


def from_rules(entry):
    return [caveat["text"].partition(": ")[2] for caveat in entry.get("caveats", []) if "rules" in caveat["text"]]


def test_flux_takes_from_the_closest_rule_only_what_git_leaves_to_the_cluster(project, need):
    need("kustomize")
    env = {"TIER": "${TIER}", "ZONE": "${ZONE:=none}", "DB_PASSWORD": "${DB_PASSWORD}"}
    cluster = [
        config("settings", TIER="silver"),
        thing("Secret", "sealed", "flux-system", stringData={"DB_PASSWORD": "ENC[x]"}),
        ks("open", postBuild=variables("ConfigMap/settings", "Secret/sealed", "ConfigMap/absent")),
        ks("closed", postBuild=variables("ConfigMap/settings")),
    ]
    ingress = thing("Ingress", "open", "shop", "networking.k8s.io/v1", spec={"rules": [{"host": "a.${DOMAIN}"}]})
    files = {
        "clusters/main/all.yaml": cluster,
        "clusters/edge/all.yaml": cluster,
        "apps/open/all.yaml": [workload("open", image="${REGISTRY}/open:1", env=env), ingress],
        "apps/closed/all.yaml": [workload("closed", image="${REGISTRY:=git.example}/closed:1")],
        "rules.yaml": RULES,
    }
    repo = Repository(project)
    services = repo.run(files, "--rules=repo/rules.yaml", prod="clusters/main", edge="clusters/edge")
    entry = services["open"]
    assert (images(entry), images(services["closed"])) == (
        ["prod.example/open:1", "all.example/open:1"],
        ["git.example/closed:1"],
    )
    here = {name: (each["values"]["TIER"], each["values"]["ZONE"]) for name, each in entry["environments"].items()}
    assert here == {"prod": ("silver", "west"), "edge": ("silver", "east")}
    assert (from_rules(entry), from_rules(services["closed"])) == (["`DB_PASSWORD`, `REGISTRY`, `ZONE`."], [])
    cited = {
        ".".join(filter(None, (each.get("under"), key)))
        for each in entry["written"]
        for fact, key in each["keys"].items()
        if each.get("file") == "rules.yaml" and fact.endswith(" ZONE")
    }
    assert cited == {"environments.prod#2.variables.ZONE", "clusters.edge.variables.ZONE"}
    assert [line.split(":")[1] for line in repo.err.splitlines() if "unused-rule" in line] == ["3"]
    proposal = json.loads(repo.catalog.read_text())["rules"]["proposal"]
    assert (proposal["reveals"], proposal["rule"]) == ("hostnames", "{name: prod, variables: {DOMAIN: FILL_IN}}")


def test_compose_takes_from_the_rules_what_its_env_file_lacks(project):
    web = {"image": "${IMAGE}", "environment": ["TIER=${TIER}", "ZONE", "DB_PASSWORD=$DB_PASSWORD"]}
    files = {"compose.yaml": {"services": {"web": web}}, ".env": "TIER=silver\nIMAGE=${REGISTRY}/web:1\n"}
    project.write("catalog-rules.yaml", RULES + "groups: [{path: compose.yaml, layer: shop}]")
    repo = Repository(project, "compose", "compose.yaml")
    entry = repo.run(files)["web"]
    assert (images(entry), values(entry)["TIER"], values(entry)["ZONE"]) == (["prod.example/web:1"], "silver", "west")
    assert (from_rules(entry), entry["layer"]) == (["`DB_PASSWORD`, `REGISTRY`, `ZONE`."], "shop")
    assert [line.split(":")[1] for line in repo.err.splitlines() if "unused-rule" in line] == ["2", "3", "12"]
