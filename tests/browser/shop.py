"""A site with two environments, which the tests of following a runbook share."""

from contextlib import chdir

from mkdocs_service_catalog.cli import main
from tests.support import Project

QUOTED = "kubectl get events | grep \"over quota\" && echo 'a<b' >out"
FENCE = '{"quota": "a<b && c>d"}'
RUNBOOKS = {
    "cart": [
        "kubectl -n shop get pods",
        "kubectl -n shop logs <pod>",
        "kubectl -n shop scale deploy/cart --replicas=<count>",
        'kubectl-cnpg promote db "db-2"',
        QUOTED,
    ],
    "mail": ["kubectl -n mail get pods", "redis-cli -a Made3UpXq9z ping"],
    "vault": [
        "echo <pwd> <jwt> <auth> <db-dsn> <secret> <secret-2> <userPin> <url> --password <word> <author> <secret-name>"
    ],
    "db": ["psql -c \"ALTER USER app PASSWORD '<new>'\"", "redis-cli -a <x> ping && mysql -p<y> <name>"],
}


def build_shop(folder, url, *features):
    project = Project(folder, None)
    absent = {"environments": {"production": {"deployed": False}}}
    project.catalog(
        {"cart": {"namespace": "shop", "depends_on": ["mail"]}, "mail": absent | {"namespace": "mail"}, "vault": {}}
        | {"db": {}}
    )
    for slug, steps in RUNBOOKS.items():
        purpose = f'It says "quota" & `a<b`.\n\n```json\n{FENCE}\n```'
        project.insights(slug, {"purpose": purpose, "operations": [{"scenario": "Mend", "steps": steps}]})
    project.configure(
        {"environments": {"staging": "shop-staging", "production": "shop-production"}},
        site_url=url,
        theme={"name": "material", "font": False, "features": ["search.highlight", "content.code.copy", *features]},
        markdown_extensions=["pymdownx.superfences"],
    )
    project.write("docs/index.md", "# Home\n\n[Found](services/cart/index.md?h=quo)\n")
    build(project)


def build(project, *arguments):
    """For a site that several tests share, which has neither their working directory nor their captured output."""
    with chdir(project.folder):
        assert main(["build", *arguments]) == 0
