import json

import pytest

from mkdocs_service_catalog.checks.review import review
from mkdocs_service_catalog.loading.code_owners import Rules
from mkdocs_service_catalog.model.options import Options
from tests.pages.rendering import Rendered, dead_links, rows
from tests.support import SHARED, text_of

GITHUB = """\
* @acme/all
*.tf @acme/infra # not @acme/other
/apps/ @acme/apps
/apps/web/ @acme/web @acme/apps
/apps/free/
docs/* docs@example.com
/my\\ files/ @acme/spaces
!/apps/web/ @acme/nobody
/apps/[ab]/ @acme/range
"""
GITLAB = """\
* @all
[Apps][2] @acme/apps
/apps/
apps/web/ @acme/web
!/apps/free/
/apps/free/ @late
^[Review]
*.md @@maintainer
[apps]
/apps/db/ @acme/db
"""


@pytest.mark.parametrize(
    ("forge", "path", "handles"),
    [
        ("github", "x.yaml", "@acme/all"),
        ("github", "deep/main.tf", "@acme/infra"),
        ("github", "apps/web/a/b.tf", "@acme/web @acme/apps"),
        ("github", "apps/a/x.yaml", "@acme/apps"),
        ("github", "other/apps/x.yaml", "@acme/all"),
        ("github", "apps/free/x.yaml", ""),
        ("github", "docs/a.md", "docs@example.com"),
        ("github", "docs/deep/a.md", "@acme/all"),
        ("github", "my files/a", "@acme/spaces"),
        ("gitlab", "apps/x.yaml", "@acme/apps @all"),
        ("gitlab", "other/apps/web/x.yaml", "@acme/web @all"),
        ("gitlab", "apps/db/x.yaml", "@acme/db @all"),
        ("gitlab", "apps/free/x.yaml", "@all"),
        ("gitlab", "a.md", "@all"),
    ],
)
def test_each_forge_has_its_own_rules(forge, path, handles):
    match = Rules(GITHUB if forge == "github" else GITLAB, "CODEOWNERS", f"https://{forge}.com/acme/ops").of(path)
    assert (match.handles if match else []) == handles.split()


@pytest.fixture
def owned(project):
    for name in ("web", "db", "mail"):
        project.write(f"apps/{name}/app.yaml", "")
    project.write(".github/CODEOWNERS", "/apps/ @acme/apps\n/apps/web/*.yaml @someone @acme/web\n")
    project.write("CODEOWNERS", "* @never")
    project.write("teams.yaml", {"web": {"name": "Web", "pager": "web-primary", "parent": "all"}, "all": None})
    project.catalog(
        {
            "web": {"source": "apps/web", "uses": ["db"], "alerts": ["WebDown"]},
            "db": {"source": "apps/db", "owner": "data"},
            "mail": {"source": "apps/mail", "uses": ["web"]},
            "gone": {"source": "apps/gone"},
            "off": {"owner": "data", "enabled": False},
        }
    )
    project.commit()
    return project


def test_codeowners_counts_only_where_nothing_else_names_an_owner(owned):
    site = Rendered(owned)
    owners = {slug: each["owner"] for slug, each in site.catalog_json["services"].items()}
    assert owners == {"web": "web", "db": "data", "mail": "@acme/apps", "gone": None, "off": "data"}
    facts = dict(rows(site["services/web"], "Overview"))
    assert facts["Owner"] == "Web from .github/CODEOWNERS:2, which names @someone, @acme/web"
    assert facts["Contact"] == "web-primary of its team"


def test_a_team_has_one_page(owned):
    owned.build("--strict")
    page = owned.page("teams/web")
    assert [row[0] for row in rows(page, "Services")] == ["web"]
    assert rows(page, "Alerts") == [["WebDown", "none here"]]
    assert (rows(page, "Depends on"), rows(page, "Needed by")) == ([["data", "db"]], [["@acme/apps", "mail"]])
    assert rows(page, "What is missing")[0][1::2] == ["runbook purpose", "web.yaml"]
    assert page.find("a", href="../../incident-pack-web.html")
    assert owned.page("teams/all").find("a", string="Web")
    assert [row[0] for row in rows(owned.page("teams/no-owner"), "Services")] == ["gone"]
    assert "service-insights/gone.yaml" in text_of(owned.page("services/gone"))
    assert "off" not in [row[0] for row in rows(owned.page("scorecard"), "By service")]
    assert dead_links(owned.site) == []


@pytest.mark.parametrize("refresh", [False, True])
def test_diff_reads_each_revisions_own_codeowners(owned, refresh):
    owned.configure({"refresh": refresh})
    assert json.loads(owned.run("diff", "HEAD", "--format", "json").out)["changed"] == {}
    owned.write(".github/CODEOWNERS", "/apps/ @acme/apps\n")
    assert json.loads(owned.run("diff", "HEAD", "--format", "json").out)["changed"] == {
        "web": ["owner: web → @acme/apps"]
    }


@pytest.mark.parametrize(
    "teams", [{"web": {"chat": "#web"}}, {"teams": {"Web": {"chat": "#web"}}}, [{"name": "web", "chat": "#web"}, "db"]]
)
def test_the_forms_of_the_file(project, teams):
    project.write("teams.yaml", teams)
    assert Rendered(project, {"a": {"owner": "web"}}).catalog_json["services"]["a"]["contact"] == "#web"


def test_a_file_of_another_program_stops_no_build_unless_the_option_names_it(project):
    project.catalog({"a": {"owner": "web"}})
    project.write("teams.yaml", "web:\n  parent: nobody\n  description: [1, 2]\n  members: [ann]\n")
    project.build("--strict")
    said = project.run("check").out
    assert "teams.yaml:3: note unread-file: description of web must be text" in said
    assert "teams.yaml:2: note unknown-team" in said
    project.configure({"teams": "teams.yaml"})
    assert "teams.yaml:3: error wrong-type" in project.run("check").out


def test_a_users_own_teams_page_wins(project):
    project.catalog({"a": {"owner": "web"}})
    project.configure()
    project.write("docs/teams/web.md", "# Ours")
    project.build("--strict")
    assert project.page("services/a").find("a", string="web")["href"] == "../../teams/catalog-web/"


@pytest.mark.shared_data
def test_every_group_and_api_of_a_backstage_catalog(project):
    assert project.run("import", "backstage", SHARED / "backstage", "-o", "service-catalog.json").status == 0
    site = Rendered(project)
    assert sum(folder.startswith("teams/") for folder in site.pages) >= 13
    assert {f"teams/{each['owner']}" for each in site.catalog_json["services"].values()} <= site.pages.keys()
    apis = [folder for folder in site.pages if folder.startswith("apis/")]
    assert len(apis) == 16
    assert all(site[folder].select_one("a[download]") for folder in apis)


def test_an_unquoted_channel_is_noted_and_a_pagers_key_is_masked(project):
    key = "0f3a9c1e7b5d42e8a6c4f2019d8b7e35"
    project.write(
        "teams.yaml", f"web:\n  chat: #help\n  pager: https://events.pagerduty.com/integration/{key}/enqueue\n"
    )
    assert key not in Rendered(project, {"a": {"owner": "web"}}).files["catalog.json"]
    assert "teams.yaml:2: warning cut-text: YAML takes an unquoted #" in project.run("check").out


def test_codeowners_comes_along_from_another_repository(project, tmp_path):
    spec = {"template": {"spec": {"containers": [{"name": "web", "image": "web:1"}]}}}
    project.write(
        "apps/web.yaml", {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}
    )
    project.write("CODEOWNERS", b"# Caf\xe9\r\n/apps/ @acme/web, @acme/all\r\n")
    project.commit()
    for catalog in (project.folder / "service-catalog.json", tmp_path / "elsewhere" / "service-catalog.json"):
        assert project.run("import", "manifests", ".", "--env", "live=apps", "-o", catalog).status == 0
        assert review(Options.beside(catalog)).platform.services["web"].owner == "@acme/web"
