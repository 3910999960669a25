"""A field's value is kept in the notes only where its runbook plainly uses it as a name."""

import pytest
from playwright.sync_api import expect

from tests.browser.shop import build
from tests.support import Project

pytestmark = pytest.mark.browser

HIDDEN = [
    "echo -n <name> | base64",
    "echo <name> | docker login -u ci --password-stdin",
    "echo <name> > file",
    "vault login <name>",
    "vault operator unseal <name>",
    "redis-cli AUTH <name>",
    "redis-cli -h cache -a <name> ping",
    "mysql -p<name>",
    "kubectl create secret generic db --from-literal=value=<name>",
    "kubectl create secret generic db --from-literal value=<name>",
    """kubectl patch secret db -p '{"data":{"value":"<name>"}}'""",
    "kubectl set env deploy/cart VALUE=<name>",
    "kubectl config set users.me.value <name>",
    "kubectl exec vault-0 -- vault login <name>",
    "docker exec vault vault login <name>",
    "docker exec -u root vault vault login <name>",
    "docker compose exec -T vault vault login <name>",
    "ssh bastion vault login <name>",
    "ssh -t bastion unlock <name>",
    "sudo vault login <name>",
    "helm upgrade cart ./cart --set db.value=<name>",
    "htpasswd -b users ana <name>",
    "rabbitmqctl change_password ana <name>",
    "curl -u ana:<name> https://shop.example.com",
    "curl https://<name>@shop.example.com",
    "curl https://ana:<name>@shop.example.com",
    "curl https://hooks.example.com/<name>",
    "psql postgres://ana:<name>@db/shop",
    "export VALUE=<name>",
    "cat <<EOF >file\n<name>\nEOF",
    "cat <<< <name>",
    "grep <name> app.log",
    "./rotate.sh <name>",
]
KEPT = [
    "kubectl -n <name> logs -f <name> -c <name> --tail=<name>",
    "kubectl rollout restart deployment/<name>",
    "kubectl get pods -l app=<name>",
    "kubectl set image deploy/cart cart=<name>",
    "kubectl exec -it <name> -- psql -d <name>",
    "helm rollback <name> <name>",
    "docker exec <name> ls",
    "ssh <name> sudo systemctl restart <name>",
    "curl https://<name>:<name>/health",
    "df -h <name>",
    "NODE_NAME='<name>'",
]
FILE = """# Stuck

```sh
kubectl describe statefulset $NAME
kubectl describe pv ${PV}
kubectl logs $POD_FROM_JOB
ping <instance label from alert>
vault login $VALUE
```
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("kept"), None)
    project.catalog({"hidden": {}, "kept": {}})
    for slug, steps in (("hidden", HIDDEN), ("kept", KEPT)):
        runbooks = [{"scenario": f"Case {n}", "steps": ["kubectl get pod <name>", s]} for n, s in enumerate(steps)]
        project.insights(slug, {"operations": runbooks})
    project.write("ops/Stuck.md", FILE)
    project.configure({"runbooks": ["ops"]}, theme={"name": "material", "font": False})
    build(project)
    return project.site


def recorded(page, slug, value):
    """Fills every field and ticks every step. Gives the commands that are shown, and those in storage."""
    script = """(service, value) => {
      for (const input of service.querySelectorAll(".sc-fields input")) {
        input.value = value;
        input.dispatchEvent(new Event("input"));
      }
      for (const box of service.querySelectorAll(".sc-tick input")) box.click();
      const ticks = JSON.parse(localStorage.getItem(`service-catalog.ticks.${service.dataset.slug}`));
      const shown = [...service.querySelectorAll(".sc-command code")].map((code) => code.textContent);
      return [shown, Object.values(ticks).map(({ command }) => command)];
    }"""
    return page.locator(f".sc-runbooks[data-slug$='{slug}' i]").evaluate(script, value)


@pytest.mark.parametrize("path", ["services/{}/index.html", "incident-pack.html"])
def test_a_value_that_one_step_may_take_for_a_secret_is_kept_from_none(page, site, path):
    page.goto((site / path.format("hidden")).as_uri())
    shown, stored = recorded(page, "hidden", "horse")
    assert sum("horse" in command for command in shown) == 2 * len(HIDDEN)
    assert [command for command in stored if "horse" in command] == []
    page.goto((site / path.format("kept")).as_uri())
    shown, stored = recorded(page, "kept", "horse")
    assert stored == shown
    assert sum("horse" in command for command in stored) == 2 * len(KEPT)


def test_a_field_is_offered_the_label_that_it_means(page, site):
    query = "statefulset=db&persistentvolume=pv-1&pod=exporter-1&instance=node-1&name=other"
    page.goto(f"{(site / 'runbooks/Stuck/index.html').as_uri()}?{query}")
    filled = [
        "kubectl describe statefulset db",
        "kubectl describe pv pv-1",
        "kubectl logs $POD_FROM_JOB",
        "ping node-1",
    ]
    expect(page.locator(".sc-command code")).to_have_text([*filled, "vault login $VALUE"])
    assert recorded(page, "stuck", "horse")[1][-1] == "vault login $VALUE"
